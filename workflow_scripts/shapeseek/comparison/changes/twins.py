"""The triangles that two meshes have in common. Revisions from one program share most, and those need no probing."""

from typing import NamedTuple

import numpy as np
from pykdtree.kdtree import KDTree

from shapeseek.comparison.changes.points import dots
from shapeseek.core.arrays import Array


class Twins(NamedTuple):
    """The n pairs of triangles that coincide."""

    is_twin: tuple[Array, Array]  # for each mesh, bool (F,)
    apart: Array  # (n,): the largest distance between the corners of each pair


def find_twins(a: Array, b: Array, rounding: float) -> Twins:
    """The triangles of two meshes, given as their corners (F, 3, 3), that are the same to within `rounding`."""
    found = KDTree(a.sum(axis=1)).query(b.sum(axis=1), distance_upper_bound=3 * rounding)[1]
    of_b = np.flatnonzero(found < len(a))
    of_a, apart = found[of_b], np.zeros(len(of_b))
    for corner in range(3):
        offsets = a[of_a] - b[of_b, corner, None]
        apart = np.maximum(apart, np.sqrt(dots(offsets, offsets).min(axis=1)))
    is_same, is_twin = apart <= rounding, (np.zeros(len(a), bool), np.zeros(len(b), bool))
    is_twin[0][of_a[is_same]] = is_twin[1][of_b[is_same]] = True
    return Twins(is_twin, apart[is_same])
