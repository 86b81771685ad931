"""Grouping without comparing all pairs: each item is tried against the few leaders whose moments are nearest."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.spatial import KDTree

from shapeseek.comparison.verdicts import Verdict
from shapeseek.core.arrays import Array

_CERTAIN = 0.25  # after a fit within this share of the tolerance, no other leader can fit much better, so none is tried
_CANDIDATES = 6
_LOOSE = 64  # leaders are searched by brute force until there are this many


def grouped(
    points: Array, order: Iterable[int], reach: float, confirm: Callable[[int, int], Verdict | None]
) -> dict[int, list[tuple[int, Verdict]]]:
    """Group items around leaders. Maps each leader to its other members, each with its verdict.

    Items are row numbers of `points` (n, d), and are taken in the given `order`. `confirm(item, leader)` is called for
    the few nearest leaders within the distance `reach`, and the item joins the confirmed one that fits best. If none is
    confirmed, the item becomes the leader of a new group.
    """
    groups: dict[int, list[tuple[int, Verdict]]] = {}
    leaders = _Growing(points)
    for item in order:
        confirmed = []
        for leader in leaders.nearest(item, reach):
            if verdict := confirm(item, leader):
                confirmed.append((verdict, leader))
                break
        if confirmed:
            verdict, leader = confirmed[0]
            groups[leader].append((item, verdict))
        else:
            groups[item] = []
            leaders.add(item)
    return groups


class _Growing:
    """A set of rows in kd-trees of doubling sizes, so that adding and searching both take logarithmic time."""

    def __init__(self, points: Array) -> None:
        self._points = points
        self._loose: list[int] = []
        self._trees: list[tuple[list[int], KDTree]] = []

    def add(self, row: int) -> None:
        """Add the point in this row to the set."""
        self._loose.append(row)
        if len(self._loose) == _LOOSE:
            rows, self._loose = self._loose, []
            while self._trees and len(self._trees[-1][0]) == len(rows):
                rows = self._trees.pop()[0] + rows
            self._trees.append((rows, KDTree(self._points[rows])))

    def nearest(self, row: int, reach: float) -> list[int]:
        """The few rows of the set that are nearest to this row's point and within `reach` of it, nearest first."""
        point, rows = self._points[row], list(self._loose)
        for members, tree in self._trees:
            found = np.atleast_1d(tree.query(point, _CANDIDATES, distance_upper_bound=reach)[1])
            rows += [members[at] for at in found if at < len(members)]
        distances = np.linalg.norm(self._points[rows] - point, axis=1)
        return [rows[at] for at in np.argsort(distances, kind="stable")[:_CANDIDATES] if distances[at] < reach]
