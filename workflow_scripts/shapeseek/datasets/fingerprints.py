"""Cheap digests of a folder's files, by name, size and time, so that a changed file reruns its shard alone."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from shapeseek.datasets.files import shape_files
from shapeseek.storage.atomic import write_text


def file_state(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}"


def folder_state(folder: Path, others: Iterable[str]) -> dict[str, str]:
    """The state of each shape file, and of these other files, by their relative paths."""
    files = shape_files(folder) | {name: folder / name for name in others}
    return {name: file_state(path) for name, path in files.items()}


def record_arrival(marker: Path, folder: Path, others: Iterable[str]) -> None:
    """Note the files as they were downloaded or generated."""
    write_text(marker, json.dumps(folder_state(folder, others)))


def changes_digest(states: dict[str, str], on_arrival: dict[str, str]) -> str:
    """Of how files differ from their arrival. It is the same before a download and after it."""
    changed = sorted(states.items() ^ on_arrival.items())
    return hashlib.sha256(json.dumps(changed).encode()).hexdigest()[:12]
