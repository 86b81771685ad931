"""Counting the faces of a very large file in little memory, so that a file over the limit is refused before parsing."""

import re
from pathlib import Path

from shapeseek.meshes import limits

_CHUNK = 2**24
_LEAST_BYTES_A_FACE = 4
_DECLARED = {
    ".ply": rb"element (?:face|vertex)[ \t]+(\d{1,19})",
    ".off": rb"OFF\s*(?:#[^\n]*\s*)*\d+[ \t]+(\d{1,19})",
}
_MARKS = {".obj": b"\nf ", ".xyz": b"\n"}


def check_declared_faces(path: Path, suffix: str, size: int) -> None:
    """Raise `ShapeError` if a file of `size` bytes has more faces or points than the limit.

    This covers binary STL, PLY, OFF, OBJ and XYZ. A text STL file reaches the limit on bytes before that on faces, and
    the readers of the other formats check the count themselves.
    """
    if size < _LEAST_BYTES_A_FACE * limits.MOST_FACES:
        return
    with path.open("rb") as file:
        opening = file.read(65536)
        if suffix == ".stl" and opening[83] < ord("\t"):
            limits.check_faces((size - 84) // 50)
        elif suffix in _DECLARED:
            limits.check_faces(max(map(int, re.findall(_DECLARED[suffix], opening)), default=0), "faces or points")
        elif suffix in _MARKS:
            count = opening.count(_MARKS[suffix])
            while chunk := file.read(_CHUNK):
                count += chunk.count(_MARKS[suffix])
                limits.check_faces(count, "faces or points")
