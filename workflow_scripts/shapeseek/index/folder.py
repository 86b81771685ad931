"""An index on disk: a folder with a manifest, the descriptions of its files, and the two parts that answer queries.

A part is a folder that is written once, whole, before the manifest names it. So a reader needs no lock, and whatever
stops a writer leaves the last good index. docs/formats.md describes every file.
"""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.datasets.files import INDEX_MARK
from shapeseek.core.errors import FileError
from shapeseek.storage.atomic import is_temporary, replacing, write_text

FORMAT, FORMAT_VERSION = "shapeseek index", 1
DESCRIPTIONS, SHAPES = "descriptions.sqlite", "shapes"
_LOCK = "writer.lock"
_PART = re.compile(r"(model|catalogue)-[0-9a-f]{16}")
_CHECKED_ON_OPENING = 2**26  # bytes; a larger file is checked by its size then, and in full by each update

Manifest = dict[str, Any]
Part = dict[str, Any]  # its "folder", and for each of its "files" the size and CRC-32


def is_index(path: Path) -> bool:
    return (path / INDEX_MARK).is_file()


def read_manifest(path: Path) -> Manifest:
    if not is_index(path):
        cause = "not a shapeseek index; `shapeseek index FOLDER -o INDEX` makes one"
        raise FileError(path, cause if path.exists() else "no such index")
    try:
        manifest = json.loads((path / INDEX_MARK).read_bytes())
        if manifest["format"] != FORMAT:
            raise ValueError("another format")
        if manifest["format_version"] > FORMAT_VERSION:
            raise FileError(path, "written by a later version of shapeseek; upgrade to read it")
        if manifest.pop("checksum") != _checksum(manifest):
            raise ValueError("its checksum does not match")
        if not all(_PART.fullmatch(part["folder"]) for part in manifest["parts"].values()):
            raise ValueError("a part lies outside the index")
    except (ValueError, LookupError, TypeError) as error:
        cause = f"damaged ({error}); delete this one file, and run `shapeseek index` with all its options again"
        raise FileError(path / INDEX_MARK, cause) from error
    return dict(manifest)


def write_manifest(path: Path, fields: Manifest) -> None:
    manifest = fields | {"format": FORMAT, "format_version": FORMAT_VERSION}
    write_text(path / INDEX_MARK, json.dumps(manifest | {"checksum": _checksum(manifest)}, indent=1, sort_keys=True))


def check_place(path: Path) -> None:
    """Refuse to write over anything but an index, an empty folder, or what a stopped writer left."""
    if path.is_dir():
        names = {name for name in os.listdir(path) if not is_temporary(name)}  # noqa: PTH208 - only names are needed
        if INDEX_MARK in names or not {name for name in names if not _PART.fullmatch(name)} - {_LOCK, DESCRIPTIONS}:
            return
    if os.path.lexists(path):
        raise FileError(path, "it exists and is not a shapeseek index, so it is left as it is")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Be the only writer. The system frees the lock of a process that dies."""
    from filelock import FileLock, Timeout

    check_place(path)
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / _LOCK, timeout=0).acquire()
    except Timeout as error:
        raise FileError(path, "another process is writing this index; try again when it has finished") from error
    with lock:
        yield


def tidy(path: Path, manifest: Manifest) -> None:
    """Remove earlier parts, and what stopped writers left."""
    current = {part["folder"] for part in manifest["parts"].values()}
    for item in path.iterdir():
        if _PART.fullmatch(item.name) and item.name not in current:
            shutil.rmtree(item, ignore_errors=True)  # Windows keeps what a reader has open, until the next time
    for item in [*path.glob(".*"), *path.glob("*/.*")]:
        if is_temporary(item.name):
            item.unlink(missing_ok=True)


def save_arrays(folder: Path, arrays: Mapping[str, Array]) -> None:
    for name, array in arrays.items():
        with replacing(folder / f"{name}.npy") as temporary:
            np.save(temporary, array, allow_pickle=False)


def sealed(folder: Path) -> Part:
    files = [file for file in sorted(folder.iterdir()) if not is_temporary(file.name)]
    return {"folder": folder.name, "files": {file.name: [file.stat().st_size, _crc(file)] for file in files}}


def check_part(path: Path, part: Part, in_full: bool = False) -> None:
    for name, (size, crc) in part["files"].items():
        file = path / part["folder"] / Path(name).name
        is_whole = file.is_file() and file.stat().st_size == size
        if not is_whole or ((in_full or size <= _CHECKED_ON_OPENING) and _crc(file) != crc):
            raise FileError(file, "damaged or missing; run `shapeseek index` again to mend the index")


def load_arrays(path: Path, part: Part) -> dict[str, Array]:
    """Mapped, not read."""
    files = (path / part["folder"] / Path(name).name for name in part["files"] if name.endswith(".npy"))
    return {file.stem: np.asarray(np.load(file, mmap_mode="r", allow_pickle=False)) for file in files}


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while chunk := stream.read(2**20):
            crc = zlib.crc32(chunk, crc)
    return crc


def _checksum(manifest: Manifest) -> int:
    return zlib.crc32(json.dumps(manifest, sort_keys=True).encode())
