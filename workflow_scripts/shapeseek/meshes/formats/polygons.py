"""From the polygons of a file to triangles that cover the same surface."""

import numpy as np
from mapbox_earcut import triangulate_float64

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.core.errors import ShapeError

_FIRST_DIAGONAL, _SECOND_DIAGONAL, _UNDECIDED = range(3)
_LEAST_BEND = 0.02  # the sine of an angle; rounded coordinates bend a planar quad by less


def ranges(starts: Array, sizes: Array) -> Array:
    """The concatenation of `arange(start, start + size)` for each pair."""
    ends = np.cumsum(sizes)
    return np.arange(sizes.sum()) + np.repeat(starts - (ends - sizes), sizes)


def vertex_numbers(corners: Array, vertex_count: int) -> Array:
    """The corners as int64. Raises `ShapeError` unless each is a whole number from 0 to `vertex_count` − 1."""
    valid = (corners >= 0) & (corners < vertex_count)
    if corners.dtype.kind == "f":
        valid &= corners == np.floor(corners)
    if not valid.all():
        raise ShapeError(f"a face names a vertex that is not there (the file has {vertex_count} vertices)")
    return corners.astype(np.int64, copy=False)


def triangulate(vertices: Array, corners: Array, sizes: Array) -> Array:
    """int64 (F, 3): triangles that cover the polygons of a mesh with these `vertices` (V, 3).

    `corners` holds the vertex numbers of all polygons, one polygon after another, and `sizes` says how many each has.
    Convex polygons become fans, and concave ones are cut by ear clipping. A quad that is not planar is cut along the
    diagonal that does not fold it over, or else along the shorter one. Points and lines are left out.
    """
    corners = vertex_numbers(corners, len(vertices))
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    starts = np.cumsum(sizes) - sizes
    triangles = [np.empty((0, 3), np.int64)]
    for size in np.unique(sizes[sizes >= 3]):
        polygons = corners[starts[sizes == size, None] + np.arange(size)]
        triangles += [polygons] if size == 3 else (_cut_quads if size == 4 else _cut)(vertices, polygons)
    return np.concatenate(triangles)


def strip_triangles(corners: Array, vertex_count: int) -> Array:
    """int64 (F, 3): the triangles of strips, wound alike. In `corners`, −1 ends one strip and starts the next."""
    is_break, places = corners == -1, np.arange(len(corners))
    numbers = vertex_numbers(np.where(is_break, 0, corners), vertex_count)
    firsts = np.flatnonzero(~(is_break[:-2] | is_break[1:-1] | is_break[2:]))
    strip_starts = np.maximum.accumulate(np.where(is_break, places + 1, 0))
    is_odd = (firsts - strip_starts[firsts]) % 2
    return numbers[np.column_stack([firsts + is_odd, firsts + 1 - is_odd, firsts + 2])]


def _cut_quads(vertices: Array, quads: Array) -> list[Array]:
    choices = _diagonals(np.ascontiguousarray(vertices, np.float64), np.ascontiguousarray(quads))
    return [
        quads[choices == _FIRST_DIAGONAL][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
        quads[choices == _SECOND_DIAGONAL][:, [1, 2, 3, 1, 3, 0]].reshape(-1, 3),
        *_cut(vertices, quads[choices == _UNDECIDED]),
    ]


@kernel
def _normal(vertices: Array, a: int, b: int, c: int) -> tuple[float, float, float]:
    ux, uy, uz = vertices[b, 0] - vertices[a, 0], vertices[b, 1] - vertices[a, 1], vertices[b, 2] - vertices[a, 2]
    vx, vy, vz = vertices[c, 0] - vertices[a, 0], vertices[c, 1] - vertices[a, 1], vertices[c, 2] - vertices[a, 2]
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


@kernel
def _crease(vertices: Array, a: int, b: int, c: int, d: int) -> tuple[float, float]:
    """The cosine between the normals of a quad's halves on either side of the diagonal a–c, and its squared length.

    The cosine is −1 if a half has no area, so that such a diagonal counts as folding the quad.
    """
    (px, py, pz), (qx, qy, qz) = _normal(vertices, a, b, c), _normal(vertices, a, c, d)
    first, second = np.sqrt(px * px + py * py + pz * pz), np.sqrt(qx * qx + qy * qy + qz * qz)
    length = 0.0
    for axis in range(3):
        length += (vertices[c, axis] - vertices[a, axis]) ** 2
    if min(first, second) > 1e-9 * (first + second):
        return (px * qx + py * qy + pz * qz) / first / second, length
    return -1.0, length


@kernel
def _diagonals(vertices: Array, quads: Array) -> Array:
    """(quads,): the diagonal that cuts each quad. A planar quad that is not a fan is left undecided."""
    choices = np.empty(len(quads), np.int8)
    for quad in range(len(quads)):
        a, b, c, d = quads[quad, 0], quads[quad, 1], quads[quad, 2], quads[quad, 3]
        (first, first_length), (second, second_length) = _crease(vertices, a, b, c, d), _crease(vertices, b, c, d, a)
        if 1 - min(first**2, second**2) <= _LEAST_BEND**2:
            choices[quad] = _FIRST_DIAGONAL if first > 0 else _UNDECIDED
        elif (first > 0) != (second > 0):
            choices[quad] = _FIRST_DIAGONAL if first > 0 else _SECOND_DIAGONAL
        else:
            choices[quad] = _SECOND_DIAGONAL if second_length < (1 - 1e-6) * first_length else _FIRST_DIAGONAL
    return choices


def _cut(vertices: Array, polygons: Array) -> list[Array]:
    size = polygons.shape[1]
    spokes = vertices[polygons] - vertices[polygons[:, :1]]
    blades = np.cross(spokes[:, 1:-1], spokes[:, 2:])
    normals = blades.sum(axis=1)
    # A fan covers its polygon if all its triangles (the blades) face the same way. A blade without area does not pass,
    # because cleaning would drop it and leave a crack.
    facing = np.einsum("pbi,pi->pb", blades, normals)
    fan_fits = (facing > 1e-9 * facing.sum(axis=1, keepdims=True)).all(axis=1)
    fan = np.column_stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)])
    triangles = [polygons[fan_fits][:, fan].reshape(-1, 3)]
    ring = np.array([size], np.uint32)
    for polygon, points, normal in zip(polygons[~fan_fits], spokes[~fan_fits], normals[~fan_fits], strict=True):
        axis = np.abs(normal).argmax()
        plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
        triangles.append(polygon[triangulate_float64(np.ascontiguousarray(points[:, plane]), ring)].reshape(-1, 3))
    return triangles
