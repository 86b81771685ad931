"""Cheap digests of a folder's files, by name, size and time, so that a changed file reruns its shard alone."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from shapeseek.datasets.files import checked_survey
from shapeseek.meshes.suffixes import SUFFIXES
from shapeseek.storage.atomic import write_text


def file_state(path: Path | str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path for each of 100,000 files takes longer than this
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}"


def folder_state(folder: Path, others: Iterable[str]) -> dict[str, str]:
    """The state of each shape file, and of these other files, by their relative paths."""
    files = checked_survey(folder, SUFFIXES).files | {name: name for name in others}
    return {name: file_state(f"{folder}/{path}") for name, path in files.items()}


def record_arrival(marker: Path, folder: Path, others: Iterable[str]) -> None:
    """Note the files as they were downloaded or generated."""
    write_text(marker, json.dumps(folder_state(folder, others)))
