"""Pairs of shapes that are easily taken for each other, but are not the same."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from shapeseek.comparison.candidates import LIMITS, SIZE_LIMIT, traits
from shapeseek.comparison.relations import DIFFERENT
from shapeseek.core.arrays import Array
from shapeseek.duplicates.holdings import Holdings, grouped
from shapeseek.duplicates.results import NearMiss
from shapeseek.duplicates.wording import differences
from shapeseek.geometry.measures import scales

_REACH = 2  # the measures of a near miss differ by at most this many times what tessellation could explain
_NEIGHBOURS = 6


def near_misses(holdings: Holdings, leaders: Array, heads: Array) -> list[NearMiss]:
    """Each shape with the one whose measures are nearest, if their surfaces nearly agree too. The nearest come first.

    `leaders` and `heads` are as for `Holdings.groups`. Two shapes of one group are no near miss.
    """
    inquiry, shapes, found = holdings.inquiry, grouped(range(len(leaders)), leaders), []
    pairs = _nearest_pairs(holdings, np.unique(leaders), heads)
    while unasked := {second: [first] for first, second in pairs if inquiry.answer("near", first, second) is None}:
        inquiry.ask("near", unasked)
    for first, second in pairs:
        answer = inquiry.answer("near", first, second)
        if verdict := answer.verdict() if answer else None:
            one, other = (replace(holdings.best(shapes[item]), advice=None) for item in (first, second))
            deviation = float(f"{verdict.deviation * scales(inquiry.measures[first]):.3g}")
            words = differences(one.size, other.size, deviation) if verdict.relation == DIFFERENT else ["mirror image"]
            found.append(NearMiss((one, replace(other, relation=verdict.relation)), deviation, words))
    return sorted(found, key=lambda miss: miss.deviation / miss.members[0].size.dimensions[0])


def _nearest_pairs(holdings: Holdings, items: Array, heads: Array) -> list[tuple[int, int]]:
    """The pairs in which one item is the other's nearest by measures, except for a file and its own parts."""
    measures = holdings.inquiry.measures[items]
    points = np.column_stack([traits(measures) / LIMITS, np.log(measures["radius"] * scales(measures)) / SIZE_LIMIT])
    nearest = KDTree(points).query(points, list(range(1, min(_NEIGHBOURS, len(items)) + 1)))[1]
    is_near = np.abs(points[nearest] - points[:, None]).max(axis=2) <= _REACH
    is_near &= heads[items[nearest]] != heads[items, None]
    pairs = set()
    for item, others, kept in zip(items.tolist(), items[nearest], is_near, strict=True):
        for other in others[kept].tolist():
            first, second = (holdings.entries[row][0] for row in (item, other))
            if first.digest != second.digest or (first.part_number and second.part_number):
                pairs.add((min(item, other), max(item, other)))
                break
    return sorted(pairs)
