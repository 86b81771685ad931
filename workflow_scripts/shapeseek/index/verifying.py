"""Verifying the matches of a query, by comparing it with those shapes that their measures cannot rule out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from shapeseek.comparison.candidates import candidates
from shapeseek.comparison.relations import DIFFERENT, SAME
from shapeseek.comparison.verdict_store import VERDICTS, Finding, Key, VerdictStore
from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.index.catalogue import Catalogue
from shapeseek.index.manifest import DESCRIPTIONS
from shapeseek.index.sources import ShapeSource
from shapeseek.meshes.shape import Shape

if TYPE_CHECKING:
    from shapeseek.comparison.surface import Surface

_MOST_FOR_SAME = 200  # candidates; the right one comes early unless the shapes differ only in the finest details
_KEPT_SURFACES = 6
_LIKELIEST, _BEST_MATCHES = 1, 2  # how many candidates, and how many matches, may be a scaled or mirrored copy


@dataclass
class Verification:
    """What is known of how the index's rows relate to one query, which has these `measures`.

    A query is either a `shape` from outside, or the indexed shape in `row`.
    """

    measures: Array
    shape: Shape | None = None
    row: int | None = None
    relations: dict[int, str] = field(default_factory=dict)  # by row
    unreachable: dict[int, None] = field(default_factory=dict)  # the rows that were to be compared, in order
    surfaces: "dict[int | None, Surface]" = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"surfaces": {}}  # they take longer to send from a worker than to prepare again

    @classmethod
    def of(cls, shape: Shape, measures: Array) -> "Verification":
        """For a shape from outside. It gets the unit of its measures, which may be one that the user has given."""
        return cls(measures, _with_unit(shape, measures))

    @property
    def same_row(self) -> int | None:
        """The row that holds the query's shape, if one is known to."""
        return next((row for row, relation in self.relations.items() if relation == SAME), None)


@dataclass
class Verifier:
    """It compares queries with the shapes of the index at `path`, whose collection is in `root`."""

    path: Path
    root: Path
    catalogue: Catalogue
    measures: Array  # (n,) records

    def find_same(self, query: Verification) -> None:
        """Look for the row that holds a query from outside."""
        for row in candidates(self.measures, query.measures, related=False)[:_MOST_FOR_SAME].tolist():
            if (finding := self._compared(query, row, related=False)) and finding.words == SAME:
                query.relations[row] = SAME
                return

    def find_stand_in(self, query: Verification) -> int | None:
        """A row whose code can serve as that of a query from outside: its own shape, or its mesh at another size."""
        self.find_same(query)
        if query.same_row is not None:
            return query.same_row
        for row in candidates(self.measures, query.measures, related=True)[:1].tolist():
            is_twin = self.measures["faces"][row] == query.measures["faces"]
            if is_twin and (finding := self._compared(query, row, related=True)):
                query.relations[row] = finding.words or DIFFERENT
                return row if finding.words == "scaled" else None
        return None

    def find_related(self, query: Verification, matches: Iterable[int], allowed: Array | None) -> None:
        """Look for scaled, mirrored and decimated copies, among the likeliest rows and the first of the `matches`.

        The matches that their measures rule out are noted as different. `allowed` (n,) says which rows may be shown.
        """
        rows = candidates(self.measures, query.measures, related=True)
        rows = rows if allowed is None else rows[allowed[rows]]
        possible, others = set(rows.tolist()), [row for row in matches if row not in query.relations]
        query.relations |= {row: DIFFERENT for row in others if row not in possible}
        likeliest = [row for row in rows[: _LIKELIEST + 1].tolist() if row not in query.relations][:_LIKELIEST]
        waiting = list(dict.fromkeys([*likeliest, *(row for row in others[:_BEST_MATCHES] if row in possible)]))
        untried = [row for row in others if row in possible and row not in waiting]
        with VerdictStore(self.path / VERDICTS) as store:
            while waiting:
                if finding := self._compared(query, row := waiting.pop(0), related=True, store=store):
                    query.relations[row] = finding.words or DIFFERENT
                if finding and finding.words:  # where there is one copy there may be more, so one more match is tried
                    waiting, untried = waiting + untried[:1], untried[1:]

    def shape_of(self, row: int) -> Shape | None:
        """The shape in a row, from the first of its entries that can be read, or else None."""
        sources = [ShapeSource(entry, self.root, (self.path / DESCRIPTIONS,)) for entry in self.catalogue.of_row(row)]
        faces = self.measures["faces"][row]
        kept = (shape for source in sources if (shape := source.kept()) and len(shape.faces) == faces)
        found = next(kept, None) or next(filter(None, map(_shape_or_none, sources)), None)
        return found and _with_unit(found, self.measures[row])

    def _compared(
        self, query: Verification, row: int, related: bool, store: VerdictStore | None = None
    ) -> Finding | None:
        """What the comparison says, or None if a shape is out of reach. Findings about indexed queries are kept."""
        key = None
        if store and query.row is not None:
            first, second = (self.catalogue.of_row(at)[0].content for at in (query.row, row))
            key = Key.of("related", first, second, (query.measures["unit"], self.measures["unit"][row]), 0)
            if finding := store.get(key):
                return finding
        if not ((other := self._surface(query, row)) and (own := self._surface(query, query.row))):
            query.unreachable[row] = None
            return None
        from shapeseek.comparison.verdicts import relate

        finding = Finding.of(relate(own, other, related=related))
        if store and key:
            store.add(key, finding)
        return finding

    def _surface(self, query: Verification, row: int | None) -> "Surface | None":
        """The surface of a row, or for None that of a query from outside. The first few are prepared only once."""
        if row in query.surfaces:
            return query.surfaces[row]
        if not (shape := query.shape if row is None else self.shape_of(row)):
            return None
        from shapeseek.comparison.surface import Surface  # the compiled kernels load only if there is a candidate

        surface = Surface(shape)
        if len(query.surfaces) < _KEPT_SURFACES:
            query.surfaces[row] = surface
        return surface


def _with_unit(shape: Shape, measures: Array) -> Shape:
    return shape if shape.unit or np.isnan(measures["unit"]) else replace(shape, unit=float(measures["unit"]))


def _shape_or_none(source: Callable[[], Shape]) -> Shape | None:
    try:
        return source()
    except FileError:
        return None
