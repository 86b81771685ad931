"""SPRH: the histogram of relations between pairs of oriented points (Wahl et al. 2003)."""

import math

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel
from shapeseek.meshes.pose import centred
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape

_BINS = 5
_CELLS = _BINS**4
_ONE, _TINY, _FLAT = np.float32(1), np.float32(1e-12), np.float32(1e-5)
_FIVE, _HALF = np.float32(_BINS), np.float32(0.5)
# α is binned by its cosine, because an arctangent would stop the loop from being vectorised.
_COS_18, _COS_36, _COS_54, _COS_72, _COS_108 = (np.float32(math.cos(math.radians(a))) for a in (18, 36, 54, 72, 108))


def sprh(shape: Shape, *, points: int, signed: bool) -> Array:
    """(625,), summing to 1: five bins each of the angles α, β, γ and the distance δ, with δ varying fastest.

    Invariant to rotation, translation and scale and, unless `signed`, to the direction of normals.
    """
    shape.require_surface("SPRH")
    return pair_histogram(*surface_points(centred(shape), points), signed)


def pair_histogram(positions: Array, normals: Array, signed: bool) -> Array:
    """(625,): the histogram of `sprh` over all pairs of these points (n, 3) with unit normals (n, 3)."""
    counts = _count_pairs(np.ascontiguousarray(np.hstack([positions, normals]).T, np.float32), signed)
    return counts / max(1, counts.sum())


@vector_kernel
def _count_pairs(oriented: Array, signed: bool) -> Array:
    count = oriented.shape[1]
    xs, ys, zs = oriented[0], oriented[1], oriented[2]
    farthest = np.full(count, _TINY)
    for i in range(count):
        x, y, z = xs[i], ys[i], zs[i]
        for j in range(i):
            farthest[j] = max(farthest[j], (xs[j] - x) ** 2 + (ys[j] - y) ** 2 + (zs[j] - z) ** 2)
    bins_per_length = _FIVE / np.sqrt(farthest.max())
    cells = np.empty(count, np.uint32)
    counts = np.zeros((4, _CELLS + 1), np.int64)  # four copies, as neighbouring pairs tend to hit the same cell
    for i in range(count):
        _bin_pairs(oriented, i, bins_per_length, signed, cells)
        for j in range(i):
            counts[j & 3, cells[j]] += 1
    return (counts[0] + counts[1] + counts[2] + counts[3])[:_CELLS]


@vector_kernel
def _bin_pairs(oriented: Array, i: int, bins_per_length: float, signed: bool, cells: Array) -> None:
    """Write the histogram cell of each pair (j, i) with j < i to `cells[j]`, or `_CELLS` if it has no local frame."""
    x, y, z, nx, ny, nz = oriented[0, i], oriented[1, i], oriented[2, i], oriented[3, i], oriented[4, i], oriented[5, i]
    for j in range(i):
        ex, ey, ez = oriented[0, j] - x, oriented[1, j] - y, oriented[2, j] - z
        mx, my, mz = oriented[3, j], oriented[4, j], oriented[5, j]
        square = ex * ex + ey * ey + ez * ez
        inverse = _ONE / np.sqrt(max(square, _TINY))
        own, other = (nx * ex + ny * ey + nz * ez) * inverse, (mx * ex + my * ey + mz * ez) * inverse
        # The source is the point whose normal is more nearly perpendicular to the line between them.
        is_source = abs(own) <= abs(other)
        gamma, target_along = (own if is_source else -other), (other if is_source else -own)
        sine_squared = _ONE - gamma * gamma
        inverse_sine = _ONE / np.sqrt(max(sine_squared, _TINY))
        beta = (ex * (ny * mz - nz * my) + ey * (nz * mx - nx * mz) + ez * (nx * my - ny * mx)) * inverse * inverse_sine
        u_t = nx * mx + ny * my + nz * mz
        w_t = (target_along - gamma * u_t) * inverse_sine
        radius = np.sqrt(u_t * u_t + w_t * w_t)
        radius = radius if radius > _FLAT else -_ONE  # α is undefined there, and rounding must not choose it
        if signed:
            turns = np.int32(u_t < _COS_36 * radius) + np.int32((u_t < _COS_108 * radius) & (radius > 0))
            alpha_bin = 2 - turns if w_t < -_FLAT else 2 + turns
            beta, gamma = (beta + _ONE) * _HALF, (gamma + _ONE) * _HALF
        else:
            alpha_bin = np.int32(abs(u_t) < _COS_18 * radius) + np.int32(abs(u_t) < _COS_36 * radius)
            alpha_bin += np.int32(abs(u_t) < _COS_54 * radius) + np.int32(abs(u_t) < _COS_72 * radius)
        cell = (alpha_bin * _BINS + _bin(abs(beta) * _FIVE)) * _BINS + _bin(abs(gamma) * _FIVE)
        cell = cell * _BINS + _bin(square * inverse * bins_per_length)
        cells[j] = cell if (square > _TINY) & (sine_squared > _FLAT) else _CELLS


@vector_kernel
def _bin(position: np.float32) -> np.int32:
    return np.int32(np.minimum(position, _FIVE - _HALF))
