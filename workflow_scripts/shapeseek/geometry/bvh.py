"""Exact distances from points to triangles, through a bounding volume hierarchy (BVH) of axis-aligned boxes.

A point cloud is stored as triangles whose three corners coincide. `misfits` measures distances not to the triangles
themselves, but to the *bands* around them in which the curved surface that they approximate may lie.
"""

from typing import NamedTuple

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel

# The columns of a band, after the three of its unit normal. The true surface may lie up to ABOVE along the normal, and
# up to BELOW against it. It may lie up to HIDDEN away on the side to which another mesh shows it to bulge. For a point
# that is excused, it may lie up to DOUBT away on either side. The true face may reach ASIDE beyond the triangle's
# edges, since a curved rim is drawn with chords. IS_SLIVER is 1 if the normal is not to be trusted.
ABOVE, BELOW, HIDDEN, DOUBT, ASIDE, IS_SLIVER, BAND_COLUMNS = range(3, 10)
# The columns of a misfit, after the three of the unit direction in which it is measured. The point may move from LEAST
# to MOST along that direction and fit, so it fits now if 0 lies between them. EXCESS is its distance from the band.
LEAST, MOST, EXCESS = 3, 4, 5
_FACING = np.cos(np.radians(50))  # two facets of one surface, at the same place, differ in direction by less than this
_PARALLEL = np.cos(np.radians(17))  # the same for a facet that draws a whole arc alone
_LEAF = 4
_FAR = 1e30


class Bvh(NamedTuple):
    """A complete binary tree of boxes, whose leaves hold equal shares of the triangles.

    The root is node 1, and node n has the children 2n and 2n + 1.
    """

    corners: Array  # (F, 3, 3), in the tree's order
    order: Array  # (F,): the number that each of those triangles had when the tree was built
    boxes: Array  # (nodes, 7): the lowest corner, the highest, and the largest slack within


def build_bvh(corners: Array, slack: Array | None = None) -> Bvh:
    """Build the tree over triangles with these `corners` (F, 3, 3). `slack` (F,) is how far their bands reach."""
    leaves = 1 << max(0, (len(corners) - 1) // _LEAF).bit_length()
    order = _order(np.ascontiguousarray(corners.sum(axis=1).T), leaves)
    corners, slack = corners[order], np.zeros(len(order)) if slack is None else slack[order]
    return Bvh(corners, order, _boxes(corners, slack, leaves))


@vector_kernel
def nearest(points: Array, tree: Bvh) -> tuple[Array, Array]:
    """For `points` (n, 3), the nearest points (n, 3) on the triangles, and their triangles' tree indices (n,)."""
    feet, faces, stack = np.empty_like(points), np.empty(len(points), np.int64), np.empty(64, np.int64)
    last = 0
    for i in range(len(points)):
        faces[i] = last = _nearest(points[i], tree, last, 0.0, stack)[0]
        feet[i, 0], feet[i, 1], feet[i, 2] = _foot(points[i], tree.corners, last)
    return feet, faces


@vector_kernel
def farthest(points: Array, tree: Bvh, floor: float) -> float:
    """The largest distance from any of the `points` (n, 3) to the triangles, or `floor` if that is larger."""
    stack, last, largest = np.empty(64, np.int64), 0, floor**2
    for i in range(len(points)):
        last, square = _nearest(points[i], tree, last, largest, stack)
        largest = max(largest, square)
    return np.sqrt(largest)


@vector_kernel
def misfits(
    points: Array, own: Array, marks: Array, tree: Bvh, bands: Array, small: float, largest: float, most: int
) -> Array:
    """(n, 6): how each of the `points` (n, 3) of one mesh misses the bands of another.

    `own` (n, 9) are the bands of the points' own faces, in the other mesh's frame, and `bands` (F, 9) are the other's,
    in the order of its `tree`. A point is held only against triangles that face its way. Its first two `marks`
    say whether it lies on the true surface, so that its own band does not count, and whether it is excused.

    An excess below `small` is good enough that no better triangle is sought. No excess is above `largest`, and one that
    reaches it has no direction. Once `most` points have more than a small excess, the rest are left with none.
    """
    corners, boxes = tree.corners, tree.boxes
    leaves, found, stack, last = len(boxes) // 2, np.zeros((len(points), 6)), np.empty(64, np.int64), 0
    for i in range(len(points)):
        point, band, row = points[i], own[i], found[i]
        mark = marks[i, 0], marks[i, 1]
        reach = band[ASIDE] + (0.0 if mark[0] else max(band[ABOVE], band[BELOW], band[HIDDEN], band[DOUBT]))
        row[EXCESS], stack[0], top = largest, 1, 1
        # The points come face by face, so the triangle that was found last often suits this one too.
        _hold_against(point, band, mark, corners, bands, last, row)
        while top and row[EXCESS] > small:
            top -= 1
            node = stack[top]
            if _box_square(point, boxes, node) > (row[EXCESS] + reach + boxes[node, 6]) ** 2:
                continue
            if node < leaves:
                top = _push_children(point, boxes, node, stack, top)
                continue
            for face in range((node - leaves) * len(bands) // leaves, (node - leaves + 1) * len(bands) // leaves):
                if _hold_against(point, band, mark, corners, bands, face, row):
                    last = face
        most -= row[EXCESS] > small
        if most == 0:
            break
    return found


@vector_kernel
def _hold_against(
    point: Array, own: Array, mark: tuple[bool, bool], corners: Array, bands: Array, face: int, row: Array
) -> bool:
    """If the point misses this triangle's band by less than `row` says, write its misfit there and return True."""
    nx, ny, nz = bands[face, 0], bands[face, 1], bands[face, 2]
    cosine, is_sliver = own[0] * nx + own[1] * ny + own[2] * nz, own[IS_SLIVER] + bands[face, IS_SLIVER] > 0
    if abs(cosine) < _FACING and not is_sliver:
        return False
    is_on_surface, is_excused = mark
    doubt, own_doubt = bands[face, DOUBT] * is_excused, own[DOUBT] * is_excused
    above, below = max(bands[face, ABOVE], doubt), max(bands[face, BELOW], doubt)
    own_above, own_below = max(own[ABOVE], own_doubt), max(own[BELOW], own_doubt)
    if cosine < 0:
        own_above, own_below = own_below, own_above
    high, low, own_high, own_low = above, below, own_above, own_below
    if abs(cosine) > _PARALLEL or is_sliver:
        high, low = max(high, bands[face, HIDDEN] * (own_above > 0)), max(low, bands[face, HIDDEN] * (own_below > 0))
        own_high, own_low = max(own_high, own[HIDDEN] * (above > 0)), max(own_low, own[HIDDEN] * (below > 0))
    if not is_on_surface:
        high, low = high + own_low, low + own_high
    x, y, z = _foot(point, corners, face)
    x, y, z = point[0] - x, point[1] - y, point[2] - z
    height = x * nx + y * ny + z * nz
    x, y, z = x - height * nx, y - height * ny, z - height * nz
    beside, aside = np.sqrt(x * x + y * y + z * z), own[ASIDE] + bands[face, ASIDE]
    off, beyond = max(height - high, -low - height, 0.0), max(beside - aside, 0.0)
    excess = np.sqrt(off * off + beyond * beyond)
    if excess >= row[EXCESS]:
        return False
    if beyond > off:
        row[0], row[1], row[2], row[LEAST], row[MOST] = x / beside, y / beside, z / beside, -aside - beside, -beyond
    else:
        row[0], row[1], row[2], row[LEAST], row[MOST] = nx, ny, nz, -low - height, high - height
    row[EXCESS] = excess
    return True


@vector_kernel
def _nearest(point: Array, tree: Bvh, guess: int, enough: float, stack: Array) -> tuple[int, float]:
    """The nearest triangle and its squared distance, or the first one found within the squared distance `enough`."""
    corners, boxes = tree.corners, tree.boxes
    leaves, found, best, top = len(boxes) // 2, guess, _square(point, corners, guess), 1
    stack[0] = 1
    while top and best > enough:
        top -= 1
        node = stack[top]
        if _box_square(point, boxes, node) > best:
            continue
        if node < leaves:
            top = _push_children(point, boxes, node, stack, top)
            continue
        for face in range((node - leaves) * len(corners) // leaves, (node - leaves + 1) * len(corners) // leaves):
            square = _square(point, corners, face)
            if square < best:
                best, found = square, face
    return found, best


@vector_kernel
def _push_children(point: Array, boxes: Array, node: int, stack: Array, top: int) -> int:
    """Put a node's children on the stack, with the nearer one on top, and return the stack's new height."""
    second = _box_square(point, boxes, 2 * node + 1) < _box_square(point, boxes, 2 * node)
    stack[top], stack[top + 1] = 2 * node + 1 - second, 2 * node + second
    return top + 2


@vector_kernel
def _square(point: Array, corners: Array, face: int) -> float:
    x, y, z = _foot(point, corners, face)
    return (x - point[0]) ** 2 + (y - point[1]) ** 2 + (z - point[2]) ** 2


@vector_kernel
def _box_square(point: Array, boxes: Array, node: int) -> float:
    total = 0.0
    for axis in range(3):
        total += max(boxes[node, axis] - point[axis], point[axis] - boxes[node, 3 + axis], 0.0) ** 2
    return total


@vector_kernel
def _foot(point: Array, corners: Array, face: int) -> tuple[float, float, float]:
    """The nearest point of a triangle: the projection on its plane if that is within it, else the best on an edge."""
    uu = uv = vv = pu = pv = 0.0
    for axis in range(3):
        origin = corners[face, 0, axis]
        u, v, p = corners[face, 1, axis] - origin, corners[face, 2, axis] - origin, point[axis] - origin
        uu, uv, vv, pu, pv = uu + u * u, uv + u * v, vv + v * v, pu + p * u, pv + p * v
    determinant, s, t = uu * vv - uv * uv, pu * vv - pv * uv, pv * uu - pu * uv
    if s >= 0 and t >= 0 and s + t <= determinant and determinant > 1e-13 * uu * vv:
        s, t = s / determinant, t / determinant
    else:
        a, b = min(max(pu / (uu + 1e-100), 0.0), 1.0), min(max(pv / (vv + 1e-100), 0.0), 1.0)
        c = min(max((pv - pu + uu - uv) / (abs(uu - 2 * uv + vv) + 1e-100), 0.0), 1.0)
        s, t, least = 0.0, 0.0, _FAR
        for one, two in ((a, 0.0), (0.0, b), (1 - c, c)):
            excess = one * (one * uu + 2 * (two * uv - pu)) + two * (two * vv - 2 * pv)
            if excess < least:
                s, t, least = one, two, excess
    r = 1 - s - t
    return (
        r * corners[face, 0, 0] + s * corners[face, 1, 0] + t * corners[face, 2, 0],
        r * corners[face, 0, 1] + s * corners[face, 1, 1] + t * corners[face, 2, 1],
        r * corners[face, 0, 2] + s * corners[face, 1, 2] + t * corners[face, 2, 2],
    )


@vector_kernel
def _order(centres: Array, leaves: int) -> Array:
    """(F,): the tree's order of the triangles, from their centres (3, F).

    Each node's triangles are split at the median of the axis along which their centres spread most.
    """
    count = centres.shape[1]
    order, nodes = np.arange(count), 1
    while nodes < leaves:
        for node in range(nodes):
            first, stop = node * count // nodes, (node + 1) * count // nodes
            keys, widest = centres[0], -1.0
            for axis in range(3):
                low, high = _FAR, -_FAR
                for i in range(first, stop, 1 + (stop - first) // 64):
                    low, high = min(low, centres[axis, order[i]]), max(high, centres[axis, order[i]])
                if high - low > widest:
                    keys, widest = centres[axis], high - low
            _select(keys, order, first, stop - 1, (2 * node + 1) * count // (2 * nodes))
        nodes *= 2
    return order


@vector_kernel
def _select(keys: Array, order: Array, low: int, high: int, middle: int) -> None:
    """Partition `order` around the position `middle` by `keys`, in place (Hoare's quickselect).

    numba's `argpartition` is not used, because it allocates and takes quadratic time on equal keys.
    """
    while low < high:
        pivot, i, j = keys[order[middle]], low, high
        while i <= j:
            while keys[order[i]] < pivot:
                i += 1
            while keys[order[j]] > pivot:
                j -= 1
            if i <= j:
                order[i], order[j] = order[j], order[i]
                i, j = i + 1, j - 1
        low, high = (i if j < middle else low), (j if middle < i else high)


@vector_kernel
def _boxes(corners: Array, slack: Array, leaves: int) -> Array:
    boxes = np.full((2 * leaves, 7), -_FAR)
    boxes[:, :3] = _FAR
    for leaf in range(leaves):
        box = boxes[leaves + leaf]
        for face in range(leaf * len(slack) // leaves, (leaf + 1) * len(slack) // leaves):
            box[6] = max(box[6], slack[face])
            for corner in range(3):
                for axis in range(3):
                    box[axis] = min(box[axis], corners[face, corner, axis])
                    box[3 + axis] = max(box[3 + axis], corners[face, corner, axis])
    for node in range(leaves - 1, 0, -1):
        for column in range(7):
            left, right = boxes[2 * node, column], boxes[2 * node + 1, column]
            boxes[node, column] = min(left, right) if column < 3 else max(left, right)
    return boxes
