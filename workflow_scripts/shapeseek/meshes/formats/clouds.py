"""Point clouds as XYZ text and as NumPy's NPY. Columns after the third, such as normals and colours, are ignored."""

import re
from pathlib import Path
from tokenize import TokenError

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.text import scan, text_start
from shapeseek.meshes.limits import check_faces
from shapeseek.meshes.shape import Shape

_MOST_COLUMNS = 10
_MOST_HEADINGS = 3
# A comma between digits is a decimal comma if a semicolon, a blank or a tab separates the numbers of that line.
_DECIMAL_COMMA = re.compile(rb"^[ \t]*[-+]?\d+(?:,\d+)?(?:[eE][-+]?\d+)?[; \t]+[-+\d]", re.MULTILINE)


def parse_xyz(data: bytes) -> Shape:
    """The point cloud of an XYZ file: one point on each line, after at most three lines of headings.

    Blanks, tabs, commas or semicolons separate the numbers, and decimal commas are recognised.
    """
    opening = data[text_start(data) :][:65536]
    is_decimal = re.search(rb"\d,\d", opening) and _DECIMAL_COMMA.search(opening)
    lines = scan(data.translate(bytes.maketrans(b",;", b". " if is_decimal else b"  ")), text_start(data))
    rows = np.arange(len(lines))
    first = rows[: _MOST_HEADINGS + 1]
    is_point = np.isfinite(lines.values[lines.starts[first]]) & (lines.widths(first) > 1)
    if not is_point.any():
        raise ShapeError("not a point cloud: its lines do not start with x, y and z")
    rows = rows[is_point.argmax() :]
    points = lines.points(rows)
    lines.refuse(rows, lines.widths(rows) != lines.widths(rows[:1]), "a line has other columns than the first")
    return Shape.cloud(points)


def read_npy(path: Path) -> Shape:
    """The point cloud of an NPY file. `points_of` says which arrays are accepted."""
    try:
        array = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError, OverflowError, SyntaxError, TypeError, TokenError) as error:
        raise ShapeError(f"not an array of numbers, or cut short ({error})") from error
    return Shape.cloud(points_of(array))


def points_of(array: Array) -> Array:
    """float64 (n, 3): the points in an array of numbers that has a row of 3 to 10 columns for each point.

    An array of shape (1, n, columns) is accepted too, and so is one of shape (3, n) with n above 10.
    """
    table = array[0] if array.ndim == 3 and len(array) == 1 else array
    if table.ndim == 2 and len(table) == 3 and table.shape[1] > _MOST_COLUMNS:
        table = table.T
    if table.ndim != 2 or not 3 <= table.shape[1] <= _MOST_COLUMNS or table.dtype.kind not in "fiu":
        raise ShapeError(f"not a point cloud: it is {array.dtype} of shape {array.shape}, not numbers of shape (n, 3)")
    check_faces(len(table), "points")
    with np.errstate(invalid="ignore"):
        return np.array(table[:, :3], np.float64, order="C")
