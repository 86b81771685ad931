"""Messages for the terminal and for logs. The library sends them through `logging`."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
_LOGGER = logging.getLogger("shapeseek")
_PAUSE = 5  # the least number of seconds between two lines of progress in a log


def printable(text: str) -> str:
    """The text with its control characters escaped, so that a file's name cannot send commands to the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def counted(count: int, noun: str) -> str:
    """A count and its noun, which gets an "s" unless the count is 1: "1 file", "1,200 files"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


_HANDLER = _Handler()


def log_to_stderr() -> None:
    """Print the library's messages, from the level INFO up, to standard error. A second call changes nothing."""
    _LOGGER.setLevel(logging.INFO)
    _LOGGER.addHandler(_HANDLER)


def with_progress(items: Iterable[Item], total: int, doing: str) -> Iterable[Item]:
    """Iterate over `total` items, and report the progress and the time left under the heading `doing`.

    A terminal gets a progress bar, and any other standard error gets a line every few seconds. Nothing is reported
    unless messages of the level INFO are enabled.
    """
    if total == 0 or not _LOGGER.isEnabledFor(logging.INFO):
        return items
    from tqdm import tqdm

    if sys.stderr.isatty():
        return tqdm(items, doing, total, leave=False, unit="file", delay=1, smoothing=0.02)

    def logged() -> Iterator[Item]:
        start = shown = time.monotonic()
        for done, item in enumerate(items, 1):
            yield item
            if (now := time.monotonic()) - shown >= _PAUSE and done < total:
                shown, left = now, tqdm.format_interval((now - start) / done * (total - done))
                _LOGGER.info("%s: %d of %d files, %s left", doing, done, total, left)

    return logged()
