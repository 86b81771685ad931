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

INDEX_MARK = "shapeseek-index.json"  # a folder with this file is an index, and is not searched for shapes
_BROKEN_LINK = "a link that leads nowhere"


@dataclass(frozen=True)
class FolderScan:
    """The files that were found in a folder tree, and the places that could not be searched.

    Both are keyed by name. A name is a relative path with forward slashes, in which bytes that are not valid Unicode
    are escaped.
    """

    files: dict[str, str] = field(default_factory=dict)  # each name's relative path, as the file system spells it
    unreachable: dict[str, str] = field(default_factory=dict)  # folders and links that cannot be followed, and why


def is_ignored(name: str) -> bool:
    """Whether a file or folder of this name should be ignored: it is hidden, or macOS has added it to an archive."""
    return name.startswith(".") or name == "__MACOSX"


def scan_folder(folder: Path, suffixes: tuple[str, ...], exclude: Sequence[str] = ()) -> FolderScan:
    """Find the files under `folder` that have one of these lower-case suffixes, sorted by name.

    Hidden files, indexes within the folder and paths that match a glob pattern in `exclude` are skipped. Symbolic links
    are followed, unless they lead to a folder above `folder` or to one already seen, so each folder counts once.
    """
    found, patterns = FolderScan(), [_folded(pattern).replace("\\", "/") for pattern in exclude]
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
            if is_ignored(item.name) or (patterns and _is_excluded(_folded(path), patterns)):
                continue
            if item.is_dir(follow_symlinks=False):
                pending.append(f"{path}/")
            elif item.is_symlink() and os.path.isdir(item):  # noqa: PTH112 - the methods raise on a link to itself
                # Links are visited last, so that a folder that is also reached directly keeps its own name.
                pending.appendleft(f"{path}/")
            elif item.name.lower().endswith(suffixes):
                found.files[_name(path)] = path
            elif item.is_symlink() and not os.path.exists(item):  # noqa: PTH110
                found.unreachable[_name(path)] = _BROKEN_LINK
    return FolderScan(dict(sorted(found.files.items())), found.unreachable)


def shape_files(folder: Path, suffixes: tuple[str, ...] = DATASET_SUFFIXES) -> dict[str, Path]:
    """The path of each shape file under `folder`, by its name and sorted. It raises as `checked_scan` does."""
    return {name: folder / path for name, path in checked_scan(folder, suffixes).files.items()}


def checked_scan(folder: Path, suffixes: tuple[str, ...]) -> FolderScan:
    """As `scan_folder`, but raises `FileError` if a subfolder cannot be read or no file is found.

    A broken link is not an error.
    """
    found = scan_folder(folder, suffixes)
    for name, reason in found.unreachable.items():
        if reason != _BROKEN_LINK:
            raise FileError(folder / name, reason)
    if not found.files:
        raise FileError(folder, f"this folder holds no shape file ({', '.join(suffixes)})")
    return found


def shard_of(name: str, shards: int) -> int:
    """The shard, from 0 to `shards` − 1, that a file belongs to.

    It depends only on the file's relative path, so adding or removing a file changes no other shard.
    """
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4], "big") % shards


def _identity(folder: Path) -> object:
    status = folder.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else folder.resolve()


def _name(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _is_excluded(path: str, patterns: list[str]) -> bool:
    """Whether a pattern matches the path or its last few segments. One that starts with / or ./ must match it all."""
    segments = path.split("/")
    for pattern in patterns:
        is_rooted = pattern.startswith(("/", "./"))
        plain = pattern.removeprefix("./").removeprefix("**/").strip("/")
        tails = [path] if is_rooted else ["/".join(segments[first:]) for first in range(len(segments))]
        if any(tail == plain or fnmatchcase(tail, plain) for tail in tails):
            return True
    return False
