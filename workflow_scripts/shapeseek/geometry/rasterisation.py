"""Scan conversion: the grid nodes, lines, cells and pixels that triangles meet.

Coordinates are in cells, with the nodes at the integers. `vertices` is (V, 3), `faces` is (F, 3), and the grid has
`size` nodes along each axis. Every kernel walks a triangle row by row, so the time for a long, thin triangle grows with
its length and not with the area of its bounding box.
"""

import math
from typing import TypeAlias

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel, vector_kernel

Vector: TypeAlias = tuple[float, float, float]

FAR = 1e9  # the squared distance of a node that has met no surface


@vector_kernel
def _corner(vertices: Array, vertex: int, u: int, v: int, w: int) -> Vector:
    return vertices[vertex, u], vertices[vertex, v], vertices[vertex, w]


@vector_kernel
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@vector_kernel
def _along(a: Vector, step: float, b: Vector) -> Vector:
    return a[0] + step * b[0], a[1] + step * b[1], a[2] + step * b[2]


@vector_kernel
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@vector_kernel
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@vector_kernel
def _corners(vertices: Array, faces: Array, face: int, depth_axis: int) -> tuple[Vector, Vector, Vector]:
    """The corners as (row, column, depth), sorted by row."""
    u, v = (depth_axis + 1) % 3, (depth_axis + 2) % 3
    a = _corner(vertices, faces[face, 0], u, v, depth_axis)
    b = _corner(vertices, faces[face, 1], u, v, depth_axis)
    c = _corner(vertices, faces[face, 2], u, v, depth_axis)
    if a[0] > b[0]:
        a, b = b, a
    if b[0] > c[0]:
        b, c = c, b
    if a[0] > b[0]:
        a, b = b, a
    return a, b, c


@vector_kernel
def _facing_axis(vertices: Array, faces: Array, face: int) -> int:
    a, b, c = _corners(vertices, faces, face, 2)
    x, y, z = _cross(_minus(b, a), _minus(c, a))
    return 0 if abs(x) >= max(abs(y), abs(z)) else 1 if abs(y) >= abs(z) else 2


@vector_kernel
def _slopes(a: Vector, b: Vector, c: Vector) -> Vector:
    """Columns per row along the edges ac, ab and bc."""
    tiny = 1e-12
    return (
        (c[1] - a[1]) / max(c[0] - a[0], tiny),
        (b[1] - a[1]) / max(b[0] - a[0], tiny),
        (c[1] - b[1]) / max(c[0] - b[0], tiny),
    )


@vector_kernel
def _span(a: Vector, b: Vector, slopes: Vector, row: float) -> tuple[float, float]:
    """The columns at which a row enters and leaves the triangle."""
    long = a[1] + (row - a[0]) * slopes[0]
    short = a[1] + (row - a[0]) * slopes[1] if row < b[0] else b[1] + (row - b[0]) * slopes[2]
    return min(long, short), max(long, short)


@vector_kernel
def _nodes(low: float, high: float, size: int) -> tuple[int, int]:
    """The bounds, for `range`, of the grid's nodes within [low, high]."""
    return max(0, math.ceil(low)), min(size, math.floor(high) + 1)


@vector_kernel
def _band(a: Vector, b: Vector, c: Vector, slopes: Vector, row: int, reach: float, size: int) -> tuple[int, int]:
    """The columns of a row that lie within `reach`, along both axes, of the triangle's projection."""
    top, bottom = max(row - reach, a[0]), min(row + reach, c[0])
    low, high = _span(a, b, slopes, top)
    other_low, other_high = _span(a, b, slopes, bottom)
    low, high = min(low, other_low), max(high, other_high)
    for corner in (a, b, c):
        if top <= corner[0] <= bottom:
            low, high = min(low, corner[1]), max(high, corner[1])
    return _nodes(low - reach, high + reach, size)


@vector_kernel
def _plane(a: Vector, b: Vector, c: Vector) -> Vector:
    """(p, q, r) with depth = p·row + q·column + r. The triangle must not be seen edge-on."""
    normal = _cross(_minus(b, a), _minus(c, a))
    across = math.copysign(max(abs(normal[2]), 1e-30), normal[2])
    p, q = -normal[0] / across, -normal[1] / across
    return p, q, a[2] - p * a[0] - q * a[1]


@vector_kernel
def _strides(depth_axis: int, size: int) -> tuple[int, int, int]:
    strides = (size * size, size, 1)
    return strides[(depth_axis + 1) % 3], strides[(depth_axis + 2) % 3], strides[depth_axis]


@vector_kernel
def _to_segment(offset: Vector, edge: Vector, inverse_square: float) -> Vector:
    """From the nearest point of an edge to a point at `offset` from the edge's start."""
    return _along(offset, -min(max(_dot(offset, edge) * inverse_square, 0.0), 1.0), edge)


@vector_kernel
def nearest_on_faces(vertices: Array, faces: Array, reach: float, size: int, squares: Array, offsets: Array) -> None:
    """For each node near the surface, find the nearest point of the faces around it.

    A face is tried for a node if it may meet the cube of half-side `reach` around that node. The results are written in
    place. `squares` (size³,) must start at `FAR`, and receives the squared distances. `offsets` (size³, 3) receives the
    vectors from the nodes to their nearest points.
    """
    for face in range(len(faces)):
        axis = _facing_axis(vertices, faces, face)
        a, b, c = _corners(vertices, faces, face, axis)
        slopes, (p, q, r), strides = _slopes(a, b, c), _plane(a, b, c), _strides(axis, size)
        thickness = reach * (1 + abs(p) + abs(q))
        nearest, farthest = min(a[2], b[2], c[2]) - reach, max(a[2], b[2], c[2]) + reach
        ab, bc, ca = _minus(b, a), _minus(c, b), _minus(a, c)
        normal = _cross(ab, bc)
        inward = _cross(normal, ab), _cross(normal, bc), _cross(normal, ca)
        inverse = 1 / max(_dot(ab, ab), 1e-30), 1 / max(_dot(bc, bc), 1e-30), 1 / max(_dot(ca, ca), 1e-30)
        inverse_normal = 1 / max(_dot(normal, normal), 1e-60)
        for row in range(*_nodes(a[0] - reach, c[0] + reach, size)):
            for column in range(*_band(a, b, c, slopes, row, reach, size)):
                depth = p * row + q * column + r
                for level in range(*_nodes(max(depth - thickness, nearest), min(depth + thickness, farthest), size)):
                    node = row * strides[0] + column * strides[1] + level * strides[2]
                    point = (float(row), float(column), float(level))
                    from_a = _minus(point, a)
                    height = _dot(from_a, normal)
                    if height * height * inverse_normal >= squares[node]:
                        continue
                    from_b, from_c = _minus(point, b), _minus(point, c)
                    if min(_dot(from_a, inward[0]), _dot(from_b, inward[1]), _dot(from_c, inward[2])) > 0:
                        away = _along((0.0, 0.0, 0.0), height * inverse_normal, normal)
                    else:
                        away = _to_segment(from_a, ab, inverse[0])
                        for other in (_to_segment(from_b, bc, inverse[1]), _to_segment(from_c, ca, inverse[2])):
                            if _dot(other, other) < _dot(away, away):
                                away = other
                    if _dot(away, away) < squares[node]:
                        squares[node] = _dot(away, away)
                        offsets[node, (axis + 1) % 3] = -away[0]
                        offsets[node, (axis + 2) % 3] = -away[1]
                        offsets[node, axis] = -away[2]


@vector_kernel
def nearest_points(points: Array, reach: float, size: int, squares: Array, offsets: Array) -> None:
    """As `nearest_on_faces`, for a point cloud."""
    for index in range(len(points)):
        x, y, z = _corner(points, index, 0, 1, 2)
        for i in range(*_nodes(x - reach, x + reach, size)):
            for j in range(*_nodes(y - reach, y + reach, size)):
                for k in range(*_nodes(z - reach, z + reach, size)):
                    node, offset = (i * size + j) * size + k, (x - i, y - j, z - k)
                    if _dot(offset, offset) < squares[node]:
                        squares[node] = _dot(offset, offset)
                        offsets[node, 0], offsets[node, 1], offsets[node, 2] = offset


@vector_kernel
def _separates(direction: Vector, a: Vector, b: Vector, c: Vector) -> bool:
    """Whether the triangle and the unit cube about the origin have disjoint projections on this direction."""
    radius = (abs(direction[0]) + abs(direction[1]) + abs(direction[2])) / 2
    first, second, third = _dot(direction, a), _dot(direction, b), _dot(direction, c)
    return min(first, second, third) > radius or max(first, second, third) < -radius


@vector_kernel
def _touches_unit_cube(a: Vector, b: Vector, c: Vector) -> bool:
    """The separating-axis test, for only those directions that the walk in `touched_cells` has not already covered."""
    for x, y, z in (_minus(b, a), _minus(c, b), _minus(a, c)):
        if _separates((0.0, -z, y), a, b, c) or _separates((z, 0.0, -x), a, b, c):
            return False
    return True


@vector_kernel
def touched_cells(vertices: Array, faces: Array, size: int) -> Array:
    """bool (size, size, size): the cells, centred on the nodes, that a face touches."""
    cells = np.zeros(size**3, np.bool_)
    for face in range(len(faces)):
        axis = _facing_axis(vertices, faces, face)
        a, b, c = _corners(vertices, faces, face, axis)
        slopes, (p, q, r), strides = _slopes(a, b, c), _plane(a, b, c), _strides(axis, size)
        thickness = (1 + abs(p) + abs(q)) / 2
        nearest, farthest = min(a[2], b[2], c[2]) - 0.5, max(a[2], b[2], c[2]) + 0.5
        for row in range(*_nodes(a[0] - 0.5, c[0] + 0.5, size)):
            for column in range(*_band(a, b, c, slopes, row, 0.5, size)):
                depth = p * row + q * column + r
                for level in range(*_nodes(max(depth - thickness, nearest), min(depth + thickness, farthest), size)):
                    cell = row * strides[0] + column * strides[1] + level * strides[2]
                    if not cells[cell]:
                        centre = (float(row), float(column), float(level))
                        cells[cell] = _touches_unit_cube(_minus(a, centre), _minus(b, centre), _minus(c, centre))
    return cells.reshape(size, size, size)


@kernel
def line_crossings(vertices: Array, faces: Array, axis: int, size: int) -> tuple[Array, Array, Array]:
    """Where the faces cross the grid's lines along one axis, as the arrays (starts, depths, face numbers).

    A line has the number row·size + column, where row and column are its coordinates on the two axes that follow `axis`
    cyclically. Its crossings are the entries `starts[line]:starts[line + 1]` of the other two arrays, in no particular
    order. A depth is a coordinate along `axis`.
    """
    starts = np.zeros(size * size + 2, np.int64)
    depths, owners = np.empty(0), np.empty(0, np.int32)
    for counting in (True, False):
        for face in range(len(faces)):
            a, b, c = _corners(vertices, faces, face, axis)
            first, stop = _nodes(a[0], c[0], size)
            if first >= stop:
                continue
            slopes, (p, q, r) = _slopes(a, b, c), _plane(a, b, c)
            nearest, farthest = min(a[2], b[2], c[2]), max(a[2], b[2], c[2])
            for row in range(first, stop):
                low, high = _span(a, b, slopes, row)
                for column in range(*_nodes(low, high, size)):
                    line = row * size + column
                    if counting:
                        starts[line + 2] += 1
                    else:
                        depths[starts[line + 1]] = min(max(p * row + q * column + r, nearest), farthest)
                        owners[starts[line + 1]] = face
                        starts[line + 1] += 1
        if counting:
            for line in range(1, len(starts)):
                starts[line] += starts[line - 1]
            depths, owners = np.empty(starts[-1]), np.empty(starts[-1], np.int32)
    return starts[:-1], depths, owners


@vector_kernel
def covered_pixels(vertices: Array, faces: Array, axis: int, size: int) -> int:
    """How many of the size² nodes lie in the silhouette along an axis. No coordinate may be -1 or less."""
    image = np.zeros((size, size), np.uint8)
    # For each vertex, the next row of nodes in the high 16 bits, and the next column in the low 16 bits.
    gaps = np.empty(len(vertices), np.int32)
    u, v = (axis + 1) % 3, (axis + 2) % 3
    for vertex in range(len(vertices)):
        gaps[vertex] = math.ceil(vertices[vertex, u]) << 16 | math.ceil(vertices[vertex, v])
    for face in range(len(faces)):
        # Most faces of a fine mesh lie between two rows or two columns. They cover no node, and are skipped early.
        first_gap = gaps[faces[face, 0]]
        crossed = (first_gap ^ gaps[faces[face, 1]]) | (first_gap ^ gaps[faces[face, 2]])
        if crossed >> 16 == 0 or crossed & 0xFFFF == 0:
            continue
        a, b, c = _corners(vertices, faces, face, axis)
        first, stop = _nodes(a[0], c[0], size)
        if first < stop:
            slopes = _slopes(a, b, c)
            for row in range(first, stop):
                low, high = _span(a, b, slopes, row)
                left, right = _nodes(low, high, size)
                for column in range(np.uint64(left), np.uint64(max(left, right))):  # unsigned: becomes a memset
                    image[row, column] = 1
    return int(np.count_nonzero(image))


@vector_kernel
def visible_faces(vertices: Array, faces: Array, size: int) -> Array:
    """int32 (size, size), indexed by x and y: the face with the greatest z at each node, or -1."""
    image, heights = np.full((size, size), -1, np.int32), np.full((size, size), -FAR)
    for face in range(len(faces)):
        a, b, c = _corners(vertices, faces, face, 2)
        slopes, (p, q, r) = _slopes(a, b, c), _plane(a, b, c)
        top = max(a[2], b[2], c[2])
        for row in range(*_nodes(a[0], c[0], size)):
            low, high = _span(a, b, slopes, row)
            for column in range(*_nodes(low, high, size)):
                height = min(p * row + q * column + r, top)
                if height > heights[row, column]:
                    heights[row, column], image[row, column] = height, face
    return image
