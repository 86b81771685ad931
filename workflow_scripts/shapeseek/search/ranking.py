"""Ranking stored codes for a query. Score tables and indexes both measure their distances here."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.search.distances import code_distances
from shapeseek.search.neighbours import CosineSearch

if TYPE_CHECKING:
    from shapeseek.search.two_stage import TwoStageIndex

TWO_STAGE = "two-stage"
_SPARE_CANDIDATES = 200  # proposed by the plain cosine, beyond the number of matches that are wanted
_BLOCK_ENTRIES = 2**22


class Ranking(NamedTuple):
    """The best matches of one query, nearest first."""

    rows: Array  # (k,)
    distances: Array  # (k,)


class CodeSearch:
    """Codes (n, levels, d) under one distance: "two-stage", or any that `code_distances` takes.

    With a `proposer`, which searches the codes' first level by cosine, `nearest` measures only the rows it proposes.
    """

    def __init__(self, codes: Array, distance: str, proposer: CosineSearch | None = None) -> None:
        self.codes, self.distance, self.proposer = codes, distance, proposer

    def distances(self, queries: Array, rows: Array | None = None) -> Array:
        """float64 (q, len(rows)): the distances from codes (q, levels, d) to some rows, by default to all."""
        if self.distance == TWO_STAGE:
            return self.two_stage.distances(queries[:, 0], np.arange(len(self.codes)) if rows is None else rows)
        return code_distances(queries, self.codes if rows is None else self.codes[rows], self.distance)

    def nearest(
        self, code: Array, count: int, allowed: Array | None = None, tie_break: Callable[[Array], Array] | None = None
    ) -> Ranking:
        """The `count` best rows for one code (levels, d), among those that the mask `allowed` (n,) marks.

        Two-number codes tie often. `tie_break` takes rows and gives each a number, of which the lowest comes first.
        """
        rows, step = self._candidates(code, count, allowed), max(1, _BLOCK_ENTRIES // code.size)
        blocks = (self.distances(code[None], rows[first : first + step])[0] for first in range(0, len(rows), step))
        distances = np.concatenate([np.empty(0), *blocks])
        if len(rows) > count:
            kept = distances <= np.partition(distances, count - 1)[count - 1]
            rows, distances = rows[kept], distances[kept]
        best = np.lexsort((tie_break(rows) if tie_break else np.zeros(len(rows)), distances))[:count]
        return Ranking(rows[best], distances[best])

    @cached_property
    def two_stage(self) -> "TwoStageIndex":
        """The shortlists of the distance "two-stage"."""
        from shapeseek.search.two_stage import TwoStageIndex  # SciPy is slow to import

        return TwoStageIndex(self.codes[:, 0])

    def _candidates(self, code: Array, count: int, allowed: Array | None) -> Array:
        if self.proposer:
            return self.proposer.nearest(code[0], count + _SPARE_CANDIDATES, allowed)[0]
        if self.distance == TWO_STAGE:
            rows = self.two_stage.shortlist(code[0])
            if len(rows := rows if allowed is None else rows[allowed[rows]]) >= count:
                return rows
        return np.arange(len(self.codes)) if allowed is None else np.flatnonzero(allowed)
