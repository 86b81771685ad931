"""The triangles that two meshes have in common. Revisions from one program share most, and those need no probing."""

from typing import NamedTuple

import numpy as np
from pykdtree.kdtree import KDTree

from shapeseek.comparison.changes.points import dots
from shapeseek.core.arrays import Array

_SQUARELY = 0.8  # a triangle has moved along its normal if that is this share of the way that its corners have gone


class Twins(NamedTuple):
    """The n pairs of triangles that coincide, and those that have only moved a little."""

    is_twin: tuple[Array, Array]  # for each mesh, bool (F,)
    apart: Array  # (n,): the largest distance between the corners of each pair
    is_displaced: tuple[Array, Array]  # for each mesh, bool (F,): as in the wall of a hole that has been widened


def find_twins(a: Array, b: Array, normals: Array, rounding: float, reach: float) -> Twins:
    """The triangles of two meshes, given as their corners (F, 3, 3), that are the same to within `rounding`.

    A triangle is displaced if it has moved by up to `reach` along its normal. The `normals` (F, 3) are those of `a`.
    """
    found = KDTree(a.sum(axis=1)).query(b.sum(axis=1), distance_upper_bound=3 * (rounding + reach))[1]
    of_b = np.flatnonzero(found < len(a))
    of_a, apart = found[of_b], np.zeros(len(of_b))
    for corner in range(3):
        offsets = a[of_a] - b[of_b, corner, None]
        apart = np.maximum(apart, np.sqrt(dots(offsets, offsets).min(axis=1)))
    heights = np.abs(dots((a[of_a] - b[of_b]).mean(axis=1), normals[of_a]))

    def marked(pairs: Array) -> tuple[Array, Array]:
        marks = np.zeros(len(a), bool), np.zeros(len(b), bool)
        marks[0][of_a[pairs]] = marks[1][of_b[pairs]] = True
        return marks

    is_same = apart <= rounding
    return Twins(marked(is_same), apart[is_same], marked(~is_same & (heights >= _SQUARELY * apart)))
