"""Point clouds from arrays of numbers and from NumPy's NPY. Columns after the third, such as colours, are ignored."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.limits import check_faces
from shapeseek.meshes.shape import Shape

_MOST_COLUMNS = 10


def cloud_of(points: Array) -> Shape:
    """The cloud of `points`, float64 (n, 3), less those that are not finite: a camera's pixels without depth."""
    if np.isfinite(points).all():
        return Shape.cloud(points)
    measured = points[np.isfinite(points).all(axis=1)]
    if len(measured) == 0:
        raise ShapeError("no geometry: every point has a coordinate that is not finite")
    return Shape.cloud(measured)


def read_npy(path: Path) -> Shape:
    """The point cloud of an NPY file. `points_of` says which arrays are accepted."""
    try:
        array = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError, OverflowError, SyntaxError, TypeError, TokenError) as error:
        raise ShapeError(f"not an array of numbers, or cut short ({error})") from error
    return cloud_of(points_of(array))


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
