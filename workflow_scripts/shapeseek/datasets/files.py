"""Finding the shape files in a folder tree."""

import hashlib
import os
import unicodedata
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from shapeseek.core.errors import FileError
from shapeseek.meshes.suffixes import DATASET_SUFFIXES

INDEX_MARK = "shapeseek-index.json"  # a folder with this file is an index, and no part of a collection
_BROKEN_LINK = "a link that leads nowhere"


@dataclass(frozen=True)
class Survey:
    """Names are relative paths with slashes. Bytes in them that are no Unicode are escaped."""

    files: dict[str, str] = field(default_factory=dict)  # the path of each name, as the system spells it
    unreachable: dict[str, str] = field(default_factory=dict)  # folders and links that cannot be followed, and why


def is_litter(name: str) -> bool:
    """Hidden files, and what macOS adds to archives."""
    return name.startswith(".") or name == "__MACOSX"


def survey(folder: Path, suffixes: tuple[str, ...], exclude: Sequence[str] = ()) -> Survey:
    """Links are followed unless they lead to a folder above or to one already seen, so each folder counts once."""
    found, patterns = Survey(), [_folded(pattern).replace("\\", "/") for pattern in exclude]
    real = folder.resolve()
    seen = {_identity(above) for above in real.parents}
    pending = deque([""])
    while pending:
        prefix = pending.pop()
        try:
            if (identity := _identity(folder / prefix)) in seen:
                continue
            with os.scandir(folder / prefix) as listing:
                items = sorted(listing, key=lambda item: item.name)
        except OSError as error:
            if not prefix:
                raise FileError(folder, error.strerror or str(error)) from error
            found.unreachable[_name(prefix[:-1])] = error.strerror or str(error)
            continue
        seen.add(identity)
        for item in [] if prefix and any(item.name == INDEX_MARK for item in items) else items:
            path = prefix + item.name
            if is_litter(item.name) or (patterns and _is_excluded(_folded(path), patterns)):
                continue
            if item.is_dir(follow_symlinks=False):
                pending.append(f"{path}/")
            elif item.is_symlink() and os.path.isdir(item):  # noqa: PTH112 - the methods raise on a link to itself
                pending.appendleft(f"{path}/")  # last, so that a folder goes by its own name if it has one here
            elif item.name.lower().endswith(suffixes):
                found.files[_name(path)] = path
            elif item.is_symlink() and not os.path.exists(item):  # noqa: PTH110
                found.unreachable[_name(path)] = _BROKEN_LINK
    return Survey(dict(sorted(found.files.items())), found.unreachable)


def shape_files(folder: Path, suffixes: tuple[str, ...] = DATASET_SUFFIXES) -> dict[str, Path]:
    """The files by their names, sorted."""
    return {name: folder / path for name, path in checked_survey(folder, suffixes).files.items()}


def checked_survey(folder: Path, suffixes: tuple[str, ...]) -> Survey:
    """A folder that cannot be read is an error, and so is finding no file."""
    found = survey(folder, suffixes)
    for name, reason in found.unreachable.items():
        if reason != _BROKEN_LINK:
            raise FileError(folder / name, reason)
    if not found.files:
        raise FileError(folder, f"this folder holds no shape file ({', '.join(suffixes)})")
    return found


def shard_of(name: str, shards: int) -> int:
    """By the file's relative path alone, so that a new or removed file disturbs no other shard."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4], "big") % shards


def _identity(folder: Path) -> object:
    status = folder.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else folder.resolve()


def _name(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _is_excluded(path: str, patterns: list[str]) -> bool:
    """A pattern matches the whole path or any tail of it, and only the whole if it starts with / or ./ ."""
    parts = path.split("/")
    for pattern in patterns:
        is_rooted = pattern.startswith(("/", "./"))
        plain = pattern.removeprefix("./").removeprefix("**/").strip("/")
        tails = [path] if is_rooted else ["/".join(parts[first:]) for first in range(len(parts))]
        if any(tail == plain or fnmatchcase(tail, plain) for tail in tails):
            return True
    return False
