"""Finding the shape files in a folder tree."""

import hashlib
import os
from pathlib import Path

from shapeseek.errors import FileError
from shapeseek.meshes.suffixes import SUFFIXES


def is_litter(name: str) -> bool:
    """Hidden files, and what macOS adds to archives."""
    return name.startswith(".") or name == "__MACOSX"


def shape_files(folder: Path) -> dict[str, Path]:
    """The files by their relative paths, sorted. Links are followed, unless they lead back to a folder above."""
    found: dict[str, Path] = {}

    def visit(current: Path, prefix: str, above: frozenset[Path]) -> None:
        real = current.resolve()
        if real in above:
            return
        with os.scandir(current) as items:
            for item in items:
                if is_litter(item.name):
                    continue
                if os.path.isdir(item):  # noqa: PTH112 - unlike the methods, it is False for a link to itself
                    visit(current / item.name, f"{prefix}{item.name}/", above | {real})
                elif item.name.lower().endswith(SUFFIXES):
                    found[(prefix + item.name).encode(errors="backslashreplace").decode()] = current / item.name

    try:
        visit(folder, "", frozenset())
    except OSError as error:
        raise FileError(error.filename or folder, error.strerror or str(error)) from error
    if not found:
        raise FileError(folder, f"this folder holds no shape file ({', '.join(SUFFIXES)})")
    return dict(sorted(found.items()))


def shard_of(name: str, shards: int) -> int:
    """By the file's relative path alone, so that a new or removed file disturbs no other shard."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4], "big") % shards
