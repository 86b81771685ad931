"""Messages for the terminal and for logs. The library sends them through `logging`."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
_LOGGER = logging.getLogger("shapeseek")
_PAUSE = 5  # seconds


def printable(text: str) -> str:
    """With control characters escaped, so that a file's name cannot drive the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


_HANDLER = _Handler()


def log_to_stderr() -> None:
    _LOGGER.setLevel(logging.INFO)
    _LOGGER.addHandler(_HANDLER)


def with_progress(items: Iterable[Item], total: int, doing: str) -> Iterable[Item]:
    """The items, with the time left if messages are shown: as a bar on a terminal, and else as a line now and then."""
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
