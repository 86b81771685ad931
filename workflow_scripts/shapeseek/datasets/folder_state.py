"""Cheap fingerprints of a folder's files, by size and modification time, so that a change reruns only its own shard."""

import json
from collections.abc import Iterable
from pathlib import Path

from shapeseek.datasets.files import checked_scan
from shapeseek.meshes.suffixes import SUFFIXES
from shapeseek.storage.atomic import write_text
from shapeseek.storage.file_state import file_state


def folder_state(folder: Path, others: Iterable[str]) -> dict[str, str]:
    """The `file_state` of each shape file in the folder, and of the files named in `others`, by relative path."""
    files = checked_scan(folder, SUFFIXES).files | {name: name for name in others}
    return {name: file_state(f"{folder}/{path}") for name, path in files.items()}


def write_marker(marker: Path, folder: Path, others: Iterable[str]) -> None:
    """Save the folder's state to `marker` as JSON, to record the files as they were downloaded or generated."""
    write_text(marker, json.dumps(folder_state(folder, others)))
