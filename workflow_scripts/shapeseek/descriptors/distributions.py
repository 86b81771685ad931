"""Histograms over pairs of surface points: D2 (Osada et al. 2002) and AAD (Ohbuchi et al. 2005).

Both sum to 1, and are invariant to rotation, translation, scale and the direction of normals.
"""

import numpy as np
from scipy.spatial.distance import pdist

from shapeseek.core.arrays import Array
from shapeseek.meshes.pose import centred
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape

_DISTANCE_BINS, _ANGLE_BINS = 64, 4


def d2(shape: Shape, *, points: int) -> Array:
    """(64,): the histogram of the distances between all pairs of `points` points of a mesh or a cloud.

    The bins cover 0 to three times the mean distance, and the last one also takes any longer distances.
    """
    shape = centred(shape)
    if shape.is_cloud:
        positions = np.random.default_rng(0).permutation(shape.vertices)[:points]
    else:
        positions, _ = surface_points(shape, points)
    distances = pdist(positions)
    return _shares(_bins(distances / (3 * distances.mean()), _DISTANCE_BINS), _DISTANCE_BINS)


def aad(shape: Shape, *, points: int) -> Array:
    """(256,): the joint histogram of distance and angle over all pairs of `points` points of a mesh.

    It has 64 bins of distance, half of them below the mean. Each is split into 4 bins of the absolute cosine between
    the two normals.
    """
    shape.require_surface("AAD")
    positions, normals = surface_points(centred(shape), points)
    distances = pdist(positions)
    fractions = np.interp(distances, [distances.min(), distances.mean(), distances.max()], [0, 0.5, 1])
    # Many parts have faces at 60°, whose cosine is exactly on the border of two bins. The small term moves it off.
    cosines = np.abs(1 - pdist(normals, "sqeuclidean") / 2) + 1e-6
    cells = _bins(fractions, _DISTANCE_BINS) * _ANGLE_BINS + _bins(cosines, _ANGLE_BINS)
    return _shares(cells, _DISTANCE_BINS * _ANGLE_BINS)


def _bins(fractions: Array, count: int) -> Array:
    return np.minimum((fractions * count).astype(np.int64), count - 1)


def _shares(cells: Array, count: int) -> Array:
    return np.bincount(cells, minlength=count) / len(cells)
