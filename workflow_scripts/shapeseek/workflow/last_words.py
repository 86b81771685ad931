"""Repeating a failed job's message at the very end of a run, where Snakemake's own output cannot bury it."""

import atexit
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from shapeseek.core.digest import digest

_FOLDER = Path(".snakemake/mistakes")
_MOST_SHOWN = 5


def forget() -> None:
    """When a run starts: drop the messages of earlier runs."""
    shutil.rmtree(_FOLDER, ignore_errors=True)


def leave(message: str) -> None:
    """In a job that fails: keep its message. Jobs that fail for the same reason share one."""
    with suppress(OSError):  # a full disk may be the very cause
        _FOLDER.mkdir(parents=True, exist_ok=True)
        (_FOLDER / digest(message)).write_text(message, "utf-8", "backslashreplace")


def show_at_exit() -> None:
    """When a run has failed: print the messages after all that Snakemake still prints."""
    files = sorted(_FOLDER.glob("*"), key=lambda file: file.stat().st_mtime)[-_MOST_SHOWN:]
    for file in reversed(files):  # the function that was registered last runs first
        atexit.register(print, f"\n{file.read_text('utf-8')}", file=sys.stderr)
