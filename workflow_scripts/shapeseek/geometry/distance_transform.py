"""A separable distance transform that keeps the surface's position within each cell.

The surface points are sorted into narrow columns that run along z, and the columns at one x form a slice. Three sweeps,
along z, y and x, give each node its nearest point within a column, then within a slice, and then among all slices. A
sweep can choose the wrong point only within one column or slice, so the error is at most the diagonal of a column. All
inner loops run along z, so that they can use SIMD.
"""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel

# In cells. A column's diagonal is then 0.85, so the error stays under one cell even with the gaps between the points.
_COLUMN_WIDTH = 0.6
_FAR = np.float32(1e9)


def distance_transform(points: Array, squares: Array) -> Array:
    """float32 (n, n, n): the distance from each node of a grid to the nearest of `points`, in cells.

    `points` is float32 (P, 3), in grid coordinates. `squares`, float32 (n, n, n), holds squared distances that are
    already known. Where one of those is smaller, its root is returned instead.
    """
    size = len(squares)
    bins = int(size / _COLUMN_WIDTH) + 1
    across, along = (points[:, :2] / _COLUMN_WIDTH).astype(np.int32).T
    ordered, starts = _grouped(points, across * bins + along, bins * bins)
    occupied = np.flatnonzero(np.diff(starts[: bins * bins + 1 : bins]))
    # These are allocated outside the kernel, because NumPy requests huge pages and numba's own arrays do not get them.
    xs, rest = np.empty((2, size, len(occupied), size), np.float32)
    _sweep_slices(ordered, starts, occupied, bins, xs, rest)
    distances = np.empty_like(squares)
    _sweep_across(xs, rest, squares, distances)
    return distances


@vector_kernel
def _grouped(points: Array, columns: Array, count: int) -> tuple[Array, Array]:
    """A counting sort: the points of column c are `points[starts[c]:starts[c + 1]]`."""
    starts = np.zeros(count + 2, np.int64)
    for column in columns:
        starts[column + 2] += 1
    starts = np.cumsum(starts)
    ordered = np.empty_like(points)
    for index, column in enumerate(columns):
        for axis in range(3):
            ordered[starts[column + 1], axis] = points[index, axis]
        starts[column + 1] += 1
    return ordered, starts


@vector_kernel
def _sweep_column(points: Array, begin: int, end: int, row: int, xs: Array, ys: Array, rest: Array) -> None:
    for k in range(rest.shape[1]):
        rest[row, k] = _FAR
    for index in range(begin, end):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        for k in range(rest.shape[1]):
            gap = np.float32(np.int32(k)) - z
            old, old_x, old_y = rest[row, k], xs[row, k], ys[row, k]
            rest[row, k] = min(gap * gap, old)
            xs[row, k] = x if gap * gap < old else old_x
            ys[row, k] = y if gap * gap < old else old_y


@vector_kernel
def _sweep_slices(points: Array, starts: Array, occupied: Array, bins: int, slice_x: Array, slice_rest: Array) -> None:
    """Fill in, for each y, occupied slice and z: the x of the slice's best point, and its squared distance in y, z."""
    size = len(slice_x)
    xs, ys = np.zeros((bins, size), np.float32), np.zeros((bins, size), np.float32)
    rest = np.empty((bins, size), np.float32)
    best, winners = np.empty((size, size), np.float32), np.zeros((size, size), np.uint32)
    for number, index in enumerate(occupied):
        count = 0
        for column in range(index * bins, (index + 1) * bins):
            if starts[column] < starts[column + 1]:
                _sweep_column(points, starts[column], starts[column + 1], count, xs, ys, rest)
                count += 1
        _envelope(ys[:count], rest[:count], best, winners)
        for j in range(size):
            for k in range(size):
                slice_rest[j, number, k] = best[j, k]
            for k in range(size):
                slice_x[j, number, k] = xs[winners[j, k], k]


@vector_kernel
def _sweep_across(xs: Array, rest: Array, squares: Array, distances: Array) -> None:
    size = len(squares)
    best, winners = np.empty((size, size), np.float32), np.zeros((size, size), np.uint32)
    for j in range(size):
        _envelope(xs[j], rest[j], best, winners)
        for i in range(size):
            for k in range(size):
                distances[i, j, k] = np.sqrt(min(best[i, k], squares[i, j, k]))


@vector_kernel
def _envelope(centres: Array, rest: Array, best: Array, winners: Array) -> None:
    """best[t, k] = the least (t − centres[c, k])² + rest[c, k] over the rows c, and winners[t, k] = that c.

    The centres increase with c, so the winning row never decreases as t increases. Between two positions that are
    already solved, only the rows between their two winners need to be tried.
    """
    size, count = len(best), len(centres)
    rows, marks = np.arange(count), np.zeros(count + 1, np.int32)
    for t in range(0, size + 15, 16):
        _try_rows(centres, rest, rows, count, min(t, size - 1), best, winners)
    for gap, step in ((16, 4), (4, 1)):
        for left in range(0, size - 1, gap):
            right = min(left + gap, size - 1)
            previous = (np.uint32(count), np.uint32(count))
            for k in range(size):
                pair = (winners[left, k], winners[right, k])
                if pair != previous:
                    marks[min(pair)] += 1
                    marks[max(pair) + 1] -= 1
                    previous = pair
            kept = depth = 0
            for row in range(count):
                depth += marks[row]
                rows[kept] = row
                kept += depth > 0
            marks[:] = 0
            for t in range(left + step, right, step):
                _try_rows(centres, rest, rows, kept, t, best, winners)


@vector_kernel
def _try_rows(centres: Array, rest: Array, rows: Array, count: int, t: int, best: Array, winners: Array) -> None:
    position = np.float32(t)
    for k in range(best.shape[1]):
        best[t, k] = _FAR
    for index in range(0, count, 2):  # two at a time saves half the stores
        first, second = rows[index], rows[min(index + 1, count - 1)]
        for k in range(best.shape[1]):
            gap, other_gap = centres[first, k] - position, centres[second, k] - position
            square, other = gap * gap + rest[first, k], other_gap * other_gap + rest[second, k]
            winner = np.uint32(first) if square <= other else np.uint32(second)
            square, old, old_winner = min(square, other), best[t, k], winners[t, k]
            best[t, k] = min(square, old)
            winners[t, k] = winner if square < old else old_winner
