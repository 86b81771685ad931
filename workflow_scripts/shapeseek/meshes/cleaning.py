"""Cleaning a shape, in float64. Tolerances are fractions of the longest side of its bounding box."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.shape import Shape

WELD_TOLERANCE = 1e-6  # about ten rounding steps of float32, which most formats store
LEAST_AREA = 1e-14  # a face with no more area than this is degenerate
_SIZE_RANGE = (1e-60, 1e60)  # within this range, squared areas neither overflow nor underflow in float64


def clean(shape: Shape) -> Shape:
    """Merge vertices that coincide, and drop unused vertices and degenerate or repeated faces.

    The vertices and faces that remain keep their order. A face repeats another if it has the same corners in any order,
    so a double-sided surface counts once. Raises `ShapeError` if no geometry is left, a coordinate is not finite, or
    the size is extreme.
    """
    if len(shape.vertices) == 0:
        raise ShapeError("no geometry")
    if not np.isfinite(shape.vertices).all():
        raise ShapeError("a coordinate is not finite")
    if shape.is_cloud:
        first = _weld(_unit_box(shape).vertices, WELD_TOLERANCE)
        return Shape.cloud(shape.vertices[first == np.arange(len(first))])
    a, b, c = shape.faces.T
    # Faces without area are dropped first. One that lies far from the rest would enlarge the bounding box, and with it
    # the tolerance.
    shape = _keep(shape, (a != b) & (b != c) & (c != a))
    shape = _keep(shape, _unit_box(shape).areas > 0)
    unit = _unit_box(shape).vertices
    faces = _weld(unit, WELD_TOLERANCE)[shape.faces]
    shape = _keep(Shape(shape.vertices, faces), Shape(unit, faces).areas > LEAST_AREA)
    return _keep(shape, _first_proper(shape.faces))


def welded_faces(shape: Shape) -> Array:
    """(F, 3): the faces, in which each vertex is replaced by the first that coincides with it."""
    return _weld(_unit_box(shape).vertices, WELD_TOLERANCE)[shape.faces]


def _keep(shape: Shape, kept: Array) -> Shape:
    if not kept.any():
        raise ShapeError("no geometry: every face is degenerate")
    return shape.with_faces(shape.faces if kept.all() else shape.faces.compress(kept, axis=0))


def _unit_box(shape: Shape) -> Shape:
    low, high = shape.bounds()
    size = float((high / 2 - low / 2).max()) * 2  # halved, so that it cannot overflow in NumPy
    if size == 0:
        raise ShapeError("no geometry: all its points coincide")
    if not _SIZE_RANGE[0] < size < _SIZE_RANGE[1]:
        raise ShapeError(f"its size, {size:.3g}, is outside the range {_SIZE_RANGE[0]} to {_SIZE_RANGE[1]}")
    return shape.fitted(1.0, 1.0)


@kernel
def _empty_table(count: int) -> Array:
    size = 4
    while size < 2 * count:
        size *= 2
    return np.full(size, -1, np.int32)


@kernel
def _slot(a: int, b: int, c: int, size: int) -> int:
    mixed = (a * 0x2545F4914F6CDD1D + b) * 0x5851F42D4C957F2D + c
    return ((mixed ^ (mixed >> 31)) * 0x2545F4914F6CDD1D >> 32) & (size - 1)


@kernel
def _earlier_twin(points: Array, table: Array, point: int, tolerance: float, cell: float) -> int:
    x, y, z = points[point, 0], points[point, 1], points[point, 2]
    for a in range(int((x - tolerance) / cell), int((x + tolerance) / cell) + 1):
        for b in range(int((y - tolerance) / cell), int((y + tolerance) / cell) + 1):
            for c in range(int((z - tolerance) / cell), int((z + tolerance) / cell) + 1):
                slot = _slot(a, b, c, len(table))
                while table[slot] >= 0:
                    other = table[slot]
                    apart = max(abs(points[other, 0] - x), abs(points[other, 1] - y), abs(points[other, 2] - z))
                    if apart <= tolerance:
                        return other
                    slot = (slot + 1) & (len(table) - 1)
    return point


@kernel
def _weld(points: Array, tolerance: float) -> Array:
    """(n,): for each point, the index of an earlier point within the tolerance, or else its own index.

    All coordinates must be positive.
    """
    cell = 16.3 * tolerance  # an odd factor, so that round coordinates do not fall on the hash grid's cell borders
    table = _empty_table(len(points))
    first = np.empty(len(points), np.int64)
    for i in range(len(points)):
        first[i] = _earlier_twin(points, table, i, tolerance, cell)
        if first[i] == i:
            slot = _slot(int(points[i, 0] / cell), int(points[i, 1] / cell), int(points[i, 2] / cell), len(table))
            while table[slot] >= 0:
                slot = (slot + 1) & (len(table) - 1)
            table[slot] = i
    return first


@kernel
def _sorted_corners(faces: Array, face: int) -> tuple[int, int, int]:
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    low, high = min(a, b, c), max(a, b, c)
    return low, a + b + c - low - high, high


@kernel
def _first_proper(faces: Array) -> Array:
    """Which faces have three different corners, and are the first with these corners."""
    table = _empty_table(len(faces))
    keep = np.zeros(len(faces), np.bool_)
    for face in range(len(faces)):
        a, b, c = _sorted_corners(faces, face)
        if a < b < c:
            slot = _slot(a, b, c, len(table))
            while table[slot] >= 0 and _sorted_corners(faces, table[slot]) != (a, b, c):
                slot = (slot + 1) & (len(table) - 1)
            if table[slot] < 0:
                table[slot] = face
                keep[face] = True
    return keep
