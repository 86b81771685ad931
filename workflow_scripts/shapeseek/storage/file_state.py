"""Telling whether a file has changed: quickly by its size and times, or surely by its content."""

import hashlib
import os
from pathlib import Path


def file_state(path: Path | str, *, change_time: bool = False) -> str:
    """A text that differs once the file has been written again, or "absent". Indexes and markers store it.

    It holds the size and the modification time. With `change_time` it also holds the time of the last change to the
    file's entry, which notices a file that `cp -p` has replaced, but also one that was only moved or given a link.
    """
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path for each of 100,000 files takes longer than this
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}" + f" {status.st_ctime_ns}" * change_time


def file_sha256(path: Path) -> str:
    """The SHA-256 of a file's content, as hexadecimal digits."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
