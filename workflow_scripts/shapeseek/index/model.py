"""Ranking an index's rows for a query."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.index.closeness import Closeness, closeness, sketches
from shapeseek.index.coders.interface import Fitted
from shapeseek.index.folder import Part, load_arrays
from shapeseek.index.grades import SHELLS
from shapeseek.geometry.measures import is_same_mesh, is_same_size, lengths, size_ratios
from shapeseek.search.distances import code_distances
from shapeseek.search.neighbours import CosineSearch

BLUEPRINT = "blueprint.json"
_RERANKED = 200  # the shortlist that re-ranking orders, beyond the matches asked for
_BLOCK_ENTRIES = 2**22


@dataclass(frozen=True)
class Probe:
    """A query. One of the other kind than most of the collection, cloud or mesh, has only its shells as its `code`."""

    measures: Array
    code: Array
    sketch: Array | None
    row: int | None = None  # if it is a member


class Model:
    def __init__(self, path: Path, part: Part) -> None:
        folder, self.arrays = path / part["folder"], load_arrays(path, part)
        self.blueprint = json.loads((folder / BLUEPRINT).read_bytes())
        self.fitted = Fitted(self.blueprint, self.arrays, folder)
        self.measures, self.codes = self.arrays["measures"], self.arrays["codes"]

    def __len__(self) -> int:
        return len(self.codes)

    def is_usual(self, measures: Array) -> bool:
        return bool((measures["faces"] == 0) == self.blueprint["clouds"])

    def needs(self, measures: Array) -> list[str]:
        """The descriptors that a query takes."""
        names = [item["descriptor"] for item in self.blueprint["ingredients"]] + [self.blueprint["yardstick"]]
        return list(dict.fromkeys(names)) if self.is_usual(measures) else [SHELLS]

    def member(self, row: int) -> Probe:
        if self.is_usual(self.measures[row]):
            return Probe(self.measures[row], self.codes[row], self.arrays["sketches"][row], row)
        return Probe(self.measures[row], self.arrays["shells"][row], None, row)

    def recognised(self, measures: Array) -> Probe | None:
        """The probe of a mesh that the index holds in some format, pose and scale. It needs no describing."""
        twins = self._twins(measures)
        if len(twins) == 0:
            return None
        probe = self.member(int(twins[0]))
        return replace(probe, measures=measures, row=probe.row if is_same_size(probe.measures, measures) else None)

    def outsider(self, measures: Array, descriptors: dict[str, Array]) -> Probe:
        if not self.is_usual(measures):
            return Probe(measures, descriptors[SHELLS], None)
        inputs = [descriptors[item["descriptor"]][None] for item in self.blueprint["ingredients"]]
        sketch = sketches(descriptors[self.blueprint["yardstick"]][None], self.arrays["sketching"])[0]
        return Probe(measures, self.fitted.coder.encode(self.fitted, inputs)[0], sketch)

    def search(self, probe: Probe, count: int, size_within: float | None) -> list[tuple[int, float, Closeness]]:
        """Rows, nearest first. The query's own mesh leads, at distance 0, nearest in size first."""
        allowed, twins = None, self._twins(probe.measures)
        if size_within is not None:
            length = float(lengths(probe.measures))
            allowed = np.abs(self.arrays["lengths"] - length) <= (size_within + 1e-6) * length
            twins = twins[allowed[twins]]
        found = [(int(row), 0.0, "same") for row in sorted(twins, key=lambda row: row != probe.row)]
        rows, distances = self._nearest(probe, count, allowed)
        if probe.sketch is None:
            grades = closeness(SHELLS, probe.code, self.arrays["shells"][rows])
        else:
            grades = closeness(self.blueprint["yardstick"], probe.sketch, self.arrays["sketches"][rows])
        others = zip(rows.tolist(), distances.tolist(), grades, strict=True)
        return (found + [match for match in others if match[0] not in twins])[:count]  # type: ignore[return-value]

    def _twins(self, measures: Array) -> Array:
        rows = np.flatnonzero(self.arrays["vertices"] == measures["vertices"])
        rows = rows[is_same_mesh(self.measures[rows], measures)]
        return rows[np.argsort(np.abs(np.log(size_ratios(self.measures[rows], measures))), kind="stable")]

    def _nearest(self, probe: Probe, count: int, allowed: Array | None) -> tuple[Array, Array]:
        if probe.sketch is None:
            rows, _ = self._shells.nearest(probe.code, count + _RERANKED, allowed)
            distances = self._distances(probe.code[None], self.arrays["shells"][:, None], rows, "cosine")
        elif self.blueprint["coder"] == "adaptive":
            rows, _ = self.fitted.coder.database(self.fitted).search.nearest(probe.code[0], count + _RERANKED, allowed)
            distances = self._distances(probe.code, self.codes, rows, self.blueprint["distance"])
        elif self.blueprint["distance"] == "two-stage":
            rows = self._shortlist(probe.code[0], count, allowed)
            distances = self._distances(probe.code[:, 3:], self.codes[:, :, 3:], rows, "cosine")
        else:
            rows = np.arange(len(self)) if allowed is None else np.flatnonzero(allowed)
            distances = self._distances(probe.code, self.codes, rows, self.blueprint["distance"])
        if len(rows) > count:
            kept = distances <= np.partition(distances, count - 1)[count - 1]
            rows, distances = rows[kept], distances[kept]
        # Two-number codes tie often. The yardstick then decides.
        likeness = (
            np.zeros(len(rows)) if probe.sketch is None else self.arrays["sketches"][rows] @ np.float32(probe.sketch)
        )
        best = np.lexsort((-likeness, distances))[:count]
        return rows[best], distances[best]

    def _shortlist(self, code: Array, count: int, allowed: Array | None) -> Array:
        from shapeseek.search.two_stage import TwoStageIndex  # SciPy is slow to import

        rows = self.fitted.kept("two-stage", lambda: TwoStageIndex(self.codes[:, 0])).shortlist(code)
        rows = rows if allowed is None else rows[allowed[rows]]
        return rows if len(rows) >= count else np.arange(len(self)) if allowed is None else np.flatnonzero(allowed)

    @staticmethod
    def _distances(code: Array, codes: Array, rows: Array, distance: str) -> Array:
        step = max(1, _BLOCK_ENTRIES // code.size)
        blocks = (codes[rows[first : first + step]] for first in range(0, len(rows), step))
        return np.concatenate([np.empty(0), *(code_distances(code[None], block, distance)[0] for block in blocks)])

    @cached_property
    def _shells(self) -> CosineSearch:
        return CosineSearch(self.arrays["shells"], self.arrays["shells_compressed"])
