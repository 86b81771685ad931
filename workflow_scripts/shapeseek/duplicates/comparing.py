"""Grouping the files that hold the same part, and then the parts that are scaled, mirrored or decimated copies."""

import logging
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapeseek.comparison.surface import Surface
from shapeseek.comparison.verdicts import Verdict, relate
from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.core.messages import with_progress
from shapeseek.core.units import UNITS
from shapeseek.duplicates.grouping import grouped
from shapeseek.geometry.measures import ROUNDING, scales, size_ratios
from shapeseek.meshes.reading import read_shape

# How far apart the moments of two copies can be: if one is tessellated more coarsely, and if it is decimated.
_REACH, _RELATED_REACH = 0.08, 0.2
_KEPT_FACES = 4_000_000  # the size of the cache of surfaces, counted as in `Comparer._weight`
_log = logging.getLogger(__name__)


class Comparer:
    """Groups files by comparing their surfaces, which are read only when their measures are close.

    Files are identified by their positions in `files`. Each group has a *leader* (its representative), the file that
    its other members were compared with. `comparisons` counts the pairs whose surfaces were compared.
    """

    def __init__(self, files: Sequence[Path], measures: Array, tolerance: float) -> None:
        """`measures` has one `MEASURES` record for each file, and `tolerance` is a fraction of a shape's diameter."""
        self._files, self._measures, self._tolerance = files, measures, tolerance
        self._surfaces: OrderedDict[int, Surface] = OrderedDict()
        self._facet_counts: dict[int, int] = {}
        self._kept_faces = 0
        self._unreadable: set[int] = set()
        # The file with the finest tessellation comes first and leads its group, as it is nearest to the true surface.
        self._order = np.lexsort((measures["unit"] == UNITS["m"], -measures["vertices"], -measures["faces"])).tolist()
        # The last column puts point clouds far from all meshes, so that the two are never compared.
        self._points = np.column_stack([measures["proportions"], measures["faces"] == 0])
        self.comparisons = 0

    def parts(self) -> dict[int, list[int]]:
        """Group the files that hold the same part at the same size. Maps each leader to its group's other files."""
        found: dict[int, list[int]] = {item: [] for item in self._order}
        radii, factors = self._measures["radius"], scales(self._measures)
        # The first pass joins exact copies, so that they stay together even among many parts that are all within the
        # tolerance of each other. The last pass ignores units and compares the files' own numbers, to find copies of
        # which only one declares its unit.
        passes = [
            (radii * factors, ROUNDING),
            (radii * factors, _REACH),
            *[(radii, _REACH)] * bool((factors != 1).any()),
        ]
        for sizes, reach in passes:
            order = with_progress([item for item in self._order if item in found], len(found), "comparing")
            groups = grouped(np.column_stack([self._points, np.log(sizes)]), order, reach, self._same_part)
            for leader, members in groups.items():
                found[leader] += [item for member, _ in members for item in (member, *found.pop(member))]
        return found

    def families(self, leaders: set[int]) -> dict[int, list[tuple[int, Verdict]]]:
        """Group the parts, given by their `leaders`, that are scaled, mirrored or decimated copies of each other.

        Maps the leader of each family to its other members, each with its relation to that leader.
        """
        order = with_progress([item for item in self._order if item in leaders], len(leaders), "relating")
        return grouped(self._points, order, _RELATED_REACH, self._relation)

    def size(self, item: int, leader: int) -> float:
        """How many times as large as `leader` the shape `item` is."""
        return float(size_ratios(self._measures[item], self._measures[leader]))

    def _same_part(self, item: int, leader: int) -> Verdict | None:
        size = self.size(item, leader)
        pair = self._pair(item, leader, abs(size - 1))
        return pair and relate(pair[1], pair[0], tolerance=self._tolerance, related=False)

    def _relation(self, item: int, leader: int) -> Verdict | None:
        pair = self._pair(item, leader, 0)
        return pair and relate(pair[1], pair[0], tolerance=self._tolerance)

    def _pair(self, item: int, leader: int, size_difference: float) -> tuple[Surface, Surface] | None:
        """The surfaces of two files, or None if one is unreadable or a comparison is not needed.

        It is not needed if the measures differ although both have the same number of facets. Different tessellations
        cannot explain the difference then, so the shapes differ.
        """
        one, other = self._measures[item], self._measures[leader]
        difference = max(size_difference, np.abs(one["proportions"] - other["proportions"])[:6].max())
        reach = np.exp(other["proportions"][5])
        if difference > 4 * self._tolerance * reach and self._facet_count(item) == self._facet_count(leader):
            return None
        first, second = self._surface(item), self._surface(leader)
        self.comparisons += 1
        return (first, second) if first and second else None

    def _facet_count(self, item: int) -> int:
        if item not in self._facet_counts:
            self._facet_counts[item] = surface.facets.count if (surface := self._surface(item)) else 0
        return self._facet_counts[item]

    def _surface(self, item: int) -> Surface | None:
        if item not in self._surfaces and item not in self._unreadable:
            try:
                self._surfaces[item] = Surface(read_shape(self._files[item]))
            except FileError as error:
                _log.warning("not compared: %s", error)
                self._unreadable.add(item)
            else:
                self._kept_faces += self._weight(item)
        if item in self._unreadable:
            return None
        self._surfaces.move_to_end(item)
        while self._kept_faces > _KEPT_FACES and len(self._surfaces) > 2:
            self._kept_faces -= self._weight(self._surfaces.popitem(last=False)[0])
        return self._surfaces[item]

    def _weight(self, item: int) -> int:
        """The share of the cache that a surface takes: its faces and vertices, and 2,000 for its sample points."""
        return int(self._measures["faces"][item] + self._measures["vertices"][item]) + 2000
