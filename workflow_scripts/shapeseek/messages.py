"""Messages for the terminal and for logs. The library sends them through `logging`."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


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
    logger = logging.getLogger("shapeseek")
    logger.setLevel(logging.INFO)
    logger.addHandler(_HANDLER)


def with_progress(items: Iterable[Item], total: int, doing: str) -> Iterable[Item]:
    """The items, with a bar that shows the time left if messages are shown and they take over a second."""
    if total == 0 or not logging.getLogger("shapeseek").isEnabledFor(logging.INFO):
        return items
    from tqdm import tqdm

    pause = 0.2 if sys.stderr.isatty() else 10
    return tqdm(items, doing, total, leave=False, unit="file", delay=1, mininterval=pause, smoothing=0.02)
