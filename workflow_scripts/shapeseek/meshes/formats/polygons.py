"""From the polygons of a file to triangles that cover the same surface."""

import numpy as np
from mapbox_earcut import triangulate_float64

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError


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
    Convex polygons become fans, and concave ones are cut by ear clipping. Points and lines are left out.
    """
    corners = vertex_numbers(corners, len(vertices))
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    starts = np.cumsum(sizes) - sizes
    triangles = [np.empty((0, 3), np.int64)]
    for size in np.unique(sizes[sizes >= 3]):
        polygons = corners[starts[sizes == size, None] + np.arange(size)]
        triangles += [polygons] if size == 3 else _cut(vertices, polygons)
    return np.concatenate(triangles)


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
