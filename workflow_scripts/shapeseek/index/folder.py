"""Being the one writer of an index's folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from shapeseek.comparison.verdict_store import VERDICTS
from shapeseek.core.errors import FileError
from shapeseek.index.manifest import DESCRIPTIONS, NAMES, SECTION_FOLDER, SHAPES, Manifest, is_index
from shapeseek.storage.atomic import is_temporary

_LOCK = "writer.lock"


def check_place(path: Path) -> None:
    """Refuse to write over anything but an index, an empty folder, or an index whose manifest is gone."""
    if path.is_dir():
        names = {name for name in os.listdir(path) if not is_temporary(name)}  # noqa: PTH208 - only names are needed
        ours = {_LOCK, DESCRIPTIONS}
        if ours & names:  # without one of these, a folder that is named like ours is somebody else's
            ours |= {SHAPES, NAMES, VERDICTS, *filter(SECTION_FOLDER.fullmatch, names)}
        if is_index(path) or names <= ours:
            return
    if os.path.lexists(path):
        raise FileError(path, "it exists and is not a shapeseek index, so it is left as it is")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Hold the index's lock. The system frees the lock of a process that dies."""
    check_place(path)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path / _LOCK, timeout=0).acquire()
    except Timeout as error:
        raise FileError(path, "another process is writing this index; try again when it has finished") from error
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror or error}") from error
    with lock:
        yield


def tidy(path: Path, manifest: Manifest) -> None:
    """Remove the sections that are no longer current, and the temporary files of writers that were stopped."""
    current = {section.folder for section in manifest.sections.values()}
    for item in path.iterdir():
        if SECTION_FOLDER.fullmatch(item.name) and item.name not in current:
            shutil.rmtree(item, ignore_errors=True)  # Windows keeps what a reader has open, until the next time
    for item in [*path.glob(".*"), *path.glob("*/.*")]:
        if is_temporary(item.name):
            item.unlink(missing_ok=True)
