"""The other files in which a STEP assembly keeps its parts. They count as the content of the assembly."""

import os
import re
import unicodedata
from pathlib import Path, PurePosixPath, PureWindowsPath

from shapeseek.meshes.limits import MOST_BYTES

STEP_SUFFIXES = (".step", ".stp")
_REFERENCE = re.compile(rb"(?:DOCUMENT(?:_FILE)?|EXTERNAL_IDENTIFICATION_ASSIGNMENT)\s*\(((?:'[^']*'|[^';])*+);")
_STRING = re.compile(rb"'((?:[^']|'')*+)'")
# ISO 10303-21 writes other letters than ASCII's as UTF-16, as one byte of Latin-1, or as a letter plus 128.
_ESCAPE = re.compile(r"\\X2\\((?:[0-9A-F]{4})+)\\X0\\|\\X\\([0-9A-F]{2})|\\S\\([ -~])|\\(\\)")


def linked_files(path: Path, root: Path) -> list[Path]:
    """The STEP files within `root` that a STEP file links to, directly or through others. They need not exist."""
    found, waiting = {path.resolve(): None}, [path]
    while waiting:
        file = waiting.pop()
        for name in _link_names(file):
            if (target := resolve_link(name, file.parent, root)) and target not in found:
                found[target] = None
                waiting += [target] if target.is_file() and target.stat().st_size <= MOST_BYTES else []
    return list(found)[1:]


def resolve_link(name: str, folder: Path, root: Path) -> Path | None:
    """The file that a link from `folder` means, which need not exist. It is None if it would lie outside `root`.

    Links are often written on Windows, and with the folders of their author's machine. So letter case does not matter,
    and if the link leads to no file within `root`, its leading folders are dropped one by one.
    """
    written, root = PureWindowsPath(name.strip()), root.resolve()
    steps = written.parts[1:] if written.anchor else written.parts
    choices = [PurePosixPath(*steps[first:]) for first in range(len(steps))]
    if written.root and not written.drive:
        choices.insert(0, PurePosixPath("/", *steps))
    # A path that plainly leaves the root is dropped before anything is looked up on the disk.
    places = [Path(os.path.normpath(folder.resolve() / choice)) for choice in choices]
    places = [_in_any_case(place, root).resolve() for place in places if place.is_relative_to(root)]
    inside = [place for place in places if place.is_relative_to(root)]
    return next(filter(Path.is_file, inside), inside[0] if inside else None)


def _in_any_case(place: Path, root: Path) -> Path:
    if place == root or place.exists():
        return place
    parent = _in_any_case(place.parent, root)
    names = sorted(os.listdir(parent)) if parent.is_dir() else []  # noqa: PTH208 - only the names are needed
    return parent / next((name for name in names if _folded(name) == _folded(place.name)), place.name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _link_names(path: Path) -> list[str]:
    data = path.read_bytes()
    if b"DOCUMENT" not in data:
        return []
    strings = [text for reference in _REFERENCE.findall(data) for text in _STRING.findall(reference)]
    names = (_decoded(text) for text in dict.fromkeys(strings))
    return [name for name in names if name.strip().lower().endswith(STEP_SUFFIXES) and "\0" not in name]


def _decoded(text: bytes) -> str:
    def letters(match: re.Match[str]) -> str:
        wide, latin, shifted, backslash = match.groups()
        if wide:
            return bytes.fromhex(wide).decode("utf-16-be", "replace")
        return backslash or chr(int(latin, 16) if latin else ord(shifted) + 128)

    return _ESCAPE.sub(letters, text.translate(None, b"\r\n").replace(b"''", b"'").decode(errors="replace"))
