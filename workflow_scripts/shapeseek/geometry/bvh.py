"""Exact distances from points to triangles, through a bounding volume hierarchy (BVH) of axis-aligned boxes.

Each triangle has a *slack*: how far it may lie from the curved surface that it approximates. A point cloud is stored as
triangles whose three corners coincide.
"""

from typing import NamedTuple

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel

_LEAF = 4
_FAR = 1e30


class Bvh(NamedTuple):
    """A complete binary tree of boxes, whose leaves hold equal shares of the triangles.

    The root is node 1, and node n has the children 2n and 2n + 1.
    """

    corners: Array  # (F, 3, 3), in the tree's order
    slack: Array  # (F,)
    boxes: Array  # (nodes, 7): the lowest corner, the highest, and the largest slack within


def build_bvh(corners: Array, slack: Array) -> Bvh:
    """Build the tree over triangles with these `corners` (F, 3, 3) and `slack` (F,). It reorders the triangles."""
    leaves = 1 << max(0, (len(corners) - 1) // _LEAF).bit_length()
    order = _order(np.ascontiguousarray(corners.sum(axis=1).T), leaves)
    corners, slack = corners[order], slack[order]
    return Bvh(corners, slack, _boxes(corners, slack, leaves))


@vector_kernel
def nearest(points: Array, tree: Bvh) -> tuple[Array, Array]:
    """For `points` (n, 3), the nearest points (n, 3) on the triangles, and their triangles' tree indices (n,)."""
    feet, faces, stack = np.empty_like(points), np.empty(len(points), np.int64), np.empty(64, np.int64)
    for i in range(len(points)):
        faces[i] = _search(points[i], tree, -1.0, 0.0, stack)
        feet[i, 0], feet[i, 1], feet[i, 2] = _foot(points[i], tree.corners, faces[i])
    return feet, faces


@vector_kernel
def first_outlier(
    points: Array, placed: Array, own: Bvh, other: Bvh, tolerance: float, give: float, scale: float
) -> int:
    """The index of the first point of one surface that is too far from another surface, or -1 if there is none.

    `points` (n, 3) are in the frame of their `own` surface, and `placed` (n, 3) are the same points in the frame of the
    `other`. A point is near enough if it is within `tolerance` of a triangle of the other surface, plus `give` times
    that triangle's slack.

    `scale` is either 0 or the factor from the own surface's units to the other's. If it is not 0, a point that fails
    gets a second try, with the tolerance widened by `give` times the slack of its own surface at that point.
    """
    stack, last = np.empty(64, np.int64), 0
    for i in range(len(points)):
        # The points come face by face, so the triangle that was found last is often near enough for this one too.
        x, y, z = _foot(placed[i], other.corners, last)
        if (x - placed[i, 0]) ** 2 + (y - placed[i, 1]) ** 2 + (z - placed[i, 2]) ** 2 <= tolerance**2:
            continue
        found = _search(placed[i], other, tolerance, give, stack)
        if found >= 0:
            last = found
        else:
            face = _search(points[i], own, 0.0, give, stack) if scale * give > 0 else -1
            if face < 0 or _search(placed[i], other, tolerance + give * scale * own.slack[face], give, stack) < 0:
                return i
    return -1


@vector_kernel
def _search(point: Array, tree: Bvh, tolerance: float, give: float, stack: Array) -> int:
    """The number of a triangle near the point, or -1. The sign of `tolerance` selects one of three searches.

    If it is negative, the result is the nearest triangle. If it is positive, the result is any triangle that is within
    `tolerance` plus `give` times its slack. If it is zero, the result is the triangle with the most slack among those
    that are within `give` times their slack.
    """
    corners, slack, boxes = tree
    leaves, best, found, top = len(boxes) // 2, _FAR if tolerance < 0 else 0.0, -1, 1
    stack[0] = 1
    while top:
        top -= 1
        node = stack[top]
        if _box_square(point, boxes, node) > (best if tolerance < 0 else (tolerance + give * boxes[node, 6]) ** 2):
            continue
        if node < leaves:
            second = _box_square(point, boxes, 2 * node + 1) < _box_square(point, boxes, 2 * node)
            stack[top], stack[top + 1] = 2 * node + 1 - second, 2 * node + second
            top += 2
            continue
        for face in range((node - leaves) * len(slack) // leaves, (node - leaves + 1) * len(slack) // leaves):
            x, y, z = _foot(point, corners, face)
            square = (x - point[0]) ** 2 + (y - point[1]) ** 2 + (z - point[2]) ** 2
            if tolerance < 0:
                if square < best:
                    best, found = square, face
            elif square <= (tolerance + give * slack[face]) ** 2:
                if tolerance > 0:
                    return face
                if slack[face] > best:
                    best, found = slack[face], face
    return found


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
