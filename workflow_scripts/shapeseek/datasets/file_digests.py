"""Checking unpacked files against a list of their digests, for an archive whose own checksum is not known."""

import hashlib
from pathlib import Path

from shapeseek.core.arguments import user_path
from shapeseek.core.errors import FileError, reading
from shapeseek.storage.file_state import file_sha256

_BUILT_IN = Path(__file__).with_name("digests")


def check_files(folder: Path, listing: str) -> None:
    """Raise `ValueError` unless the folder has every listed file with the listed content. It may have further files.

    `listing` is the name of a built-in list, or the path of one. Each line is as `sha256sum` writes it, although the
    digest may be cut short.
    """
    path = built_in if (built_in := _BUILT_IN / f"{listing}.sha256").is_file() else user_path(listing)
    with reading(path):
        lines = [line.split(maxsplit=1) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    if not lines or any(len(line) < 2 for line in lines):
        raise FileError(path, "each line must hold a SHA-256 digest and a file's path")
    faults = []
    for digest, name in lines:
        file = folder / (name := name.removeprefix("*"))  # sha256sum puts a star before a file that it read as binary
        if not file.is_file() or not _has_digest(file, digest.lower()):
            faults.append(f"{name} {'has another content' if file.exists() else 'is missing'}")
    if faults:
        raise ValueError(f"{len(faults):,} of its {len(lines):,} known files are not as expected ({faults[0]})")


def _has_digest(file: Path, digest: str) -> bool:
    """A list may come from a copy of the data set whose line endings a version control system has changed to Unix's."""
    if file_sha256(file).startswith(digest):
        return True
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest().startswith(digest)
