"""The largest deviation on a set of triangles."""

from collections.abc import Callable

import numpy as np

from shapeseek.comparison.changes.points import locate
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import build_bvh

_SEEDS, _LEAST_SEEDS = 16, 2  # for all groups together, and for each
_TRIES, _ROUNDS = 8, 8


def peaks(
    height_of: Callable[[Array], Array], corners: Array, labels: Array, points: Array, faces: Array, heights: Array
) -> Array:
    """The largest height in each group of triangles, given their `corners` (F, 3, 3) and group `labels` (F,).

    The search starts from `points` (n, 3), which lie in these `faces` (n,) and have these `heights` (n,). The peak is
    often no vertex, as halfway down a new hole, so the highest few points of each group climb by ever shorter random
    steps.
    """
    order, largest = np.lexsort((-heights, labels[faces])), np.zeros(labels.max() + 1)
    groups = labels[faces[order]]
    is_seed = np.arange(len(order)) - np.searchsorted(groups, groups) < max(_LEAST_SEEDS, _SEEDS // len(largest))
    points, heights, groups = points[order[is_seed]], heights[order[is_seed]], groups[is_seed]
    tree, generator, rows = build_bvh(corners), np.random.default_rng(0), np.arange(len(points))
    for share in 0.25 * 0.55 ** np.arange(_ROUNDS):
        tries = points[:, None] + generator.normal(0, share * heights[:, None, None], (len(points), _TRIES, 3))
        offsets, landings = locate(tries.reshape(-1, 3), tree)
        tries -= offsets.reshape(tries.shape)
        found = height_of(tries.reshape(-1, 3)).reshape(-1, _TRIES) * (
            labels[landings].reshape(-1, _TRIES) == groups[:, None]
        )
        best = found.argmax(axis=1)
        points = np.where((found[rows, best] > heights)[:, None], tries[rows, best], points)
        heights = np.maximum(heights, found[rows, best])
    np.maximum.at(largest, groups, heights)
    return largest
