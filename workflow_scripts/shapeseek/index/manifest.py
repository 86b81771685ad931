"""The manifest of an index: the one file that says which of its other files are current.

It names the index's sections. A section is a folder that is written once, whole, before the manifest names it. So a
reader needs no lock, and whatever stops a writer leaves the last good index. docs/formats.md describes every file.
"""

import json
import re
import zlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from shapeseek.core.errors import FileError
from shapeseek.core.version import __version__
from shapeseek.datasets.files import INDEX_MARK
from shapeseek.descriptors.definition import DescriptorSpec
from shapeseek.index.settings import IndexSettings
from shapeseek.storage.atomic import is_temporary, write_text

FORMAT, FORMAT_VERSION = "shapeseek index", 2
DESCRIPTIONS, SHAPES = "descriptions.sqlite", "shapes"  # the contents of an index that are no sections
NAMES = "names.json"  # for shapes that a program gave: a second copy of each one's name, file and label
SECTION_FOLDER = re.compile(r"[a-z]+-[0-9a-f]{16}")  # its kind, and a digest of all that it was made from
_CHECKED_ON_OPENING = 2**26  # bytes; opening checks only the size of a larger file, and each update checks it in full


class Section(Struct, frozen=True):
    """One folder of an index."""

    folder: str
    files: dict[str, tuple[int, int]]  # the size and the CRC-32 of each
    descriptor: DescriptorSpec | None = None  # for a section of vectors: what they were made from
    shapes: str = ""  # for the model: a digest of the shapes and labels that it was fitted to

    @classmethod
    def of(cls, folder: Path, descriptor: DescriptorSpec | None = None) -> "Section":
        """The record of a folder that has just been written."""
        files = [file for file in sorted(folder.iterdir()) if not is_temporary(file.name)]
        return cls(folder.name, {file.name: (file.stat().st_size, _crc(file)) for file in files}, descriptor)

    def check(self, index: Path, in_full: bool = False) -> None:
        """Raise `FileError` for a file of the section that is damaged or missing."""
        for name, (size, crc) in self.files.items():
            file = index / self.folder / Path(name).name
            is_whole = file.is_file() and file.stat().st_size == size
            if not is_whole or ((in_full or size <= _CHECKED_ON_OPENING) and _crc(file) != crc):
                raise FileError(file, f"damaged or missing; to mend the index, {how_to_rebuild(index)}")


class Manifest(Struct, frozen=True):
    """What an index is. One without sections was begun and never finished."""

    settings: IndexSettings
    sections: dict[str, Section]  # by their kinds
    folder: str | None  # the collection, or None for shapes that a program named one by one
    folder_from_index: str | None  # the same as a relative path, so that both may move together
    of_clouds: bool = False  # most of its shapes are point clouds
    shapeseek: str = __version__
    format: str = FORMAT
    format_version: int = FORMAT_VERSION


def is_index(path: Path) -> bool:
    """Whether the folder has a manifest, sound or not."""
    return (path / INDEX_MARK).is_file()


def how_to_rebuild(path: Path) -> str:
    """Advice for an index that is unfinished or damaged. One that holds shapes from a program has no folder to read."""
    if (path / SHAPES).is_dir():
        return f"call Index.build([], {str(path)!r}) with its options, which keeps the shapes that are saved in it"
    return "run `shapeseek index` (or Index.build) again with its options"


def read_manifest(path: Path) -> Manifest:
    """The manifest of the index at `path`. That of format 1 is converted in memory."""
    if not is_index(path):
        cause = "not a shapeseek index; `shapeseek index FOLDER -o INDEX` makes one"
        cause = f"its manifest is missing; {how_to_rebuild(path)}" if (path / DESCRIPTIONS).is_file() else cause
        raise FileError(path, cause if path.exists() else "no such index")
    try:
        fields = json.loads((path / INDEX_MARK).read_bytes())
        if fields["format"] != FORMAT:
            raise ValueError("another format")
        if fields["format_version"] > FORMAT_VERSION:
            raise FileError(path, "written by a later version of shapeseek; upgrade to read it")
        if fields.pop("checksum") != _checksum(fields):
            raise ValueError("its checksum does not match")
        if fields["format_version"] == 1:
            from shapeseek.index.format1 import manifest_fields

            fields = manifest_fields(fields)
        manifest = msgspec.convert(fields, Manifest)
        if not all(SECTION_FOLDER.fullmatch(section.folder) for section in manifest.sections.values()):
            raise ValueError("a section lies outside the index")
    except (ValueError, LookupError, TypeError) as error:
        cause = f"damaged ({error}); delete this one file, and {how_to_rebuild(path)}"
        raise FileError(path / INDEX_MARK, cause) from error
    return manifest


def write_manifest(path: Path, manifest: Manifest) -> None:
    """Make the manifest's sections the current ones, in one step."""
    fields = msgspec.to_builtins(manifest)
    write_text(path / INDEX_MARK, json.dumps(fields | {"checksum": _checksum(fields)}, indent=1, sort_keys=True))


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while chunk := stream.read(2**20):
            crc = zlib.crc32(chunk, crc)
    return crc


def _checksum(fields: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(fields, sort_keys=True).encode())
