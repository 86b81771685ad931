"""What a query returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import get_args

from shapeseek.comparison.relations import DIFFERENT, SAME
from shapeseek.geometry.measures import Size
from shapeseek.index.closeness import Closeness
from shapeseek.index.entry import Entry
from shapeseek.index.model import Hit


@dataclass(frozen=True)
class Use:
    """A file that holds a shape as one of its parts."""

    path: str
    part: str  # the part's name in that file
    count: int  # how many times the file places it

    def __str__(self) -> str:
        return f"{self.path} ({self.part}) ×{self.count}"


@dataclass(frozen=True)
class Match:
    """One shape of the index that is like the query."""

    path: str  # relative to the indexed folder, or the name that a program gave
    distance: float  # the method's own, which orders the matches
    closeness: Closeness
    size: Size
    copies: tuple[str, ...]  # the other files that hold this shape and nothing else
    label: str | None
    id: int  # the shape's number, until the index is next changed
    relation: str | None = None  # to the query; None unless it was verified
    part: str | None = None  # its name within `path`, unless it is that whole file
    used_in: tuple[Use, ...] = ()

    @classmethod
    def of(cls, entries: Sequence[Entry], size: Size, hit: Hit, relation: str | None) -> "Match":
        """From the entries that hold the shape. The first of them names it."""
        first, copies = entries[0], tuple(entry.name for entry in entries[1:] if not entry.part_number)
        uses = tuple(Use(entry.name, entry.part_name, entry.count) for entry in entries if entry.part_number)
        label, part = first.label or None, first.part_name if first.part_number else None
        return cls(first.name, hit.distance, hit.closeness, size, copies, label, hit.row, relation, part, uses)

    @property
    def title(self) -> str:
        """Its path, with the name of the part if it is one."""
        return self.path if self.part is None else f"{self.path} ({self.part})"

    @property
    def verdict(self) -> str:
        """One word or a few for how it compares with the query: its relation if it is a copy, else its closeness."""
        return self.closeness if self.relation in (None, SAME, DIFFERENT) else str(self.relation)

    def record(self) -> dict[str, object]:
        """The match as it is given in JSON."""
        return vars(self) | {"size": vars(self.size), "used_in": [vars(use) for use in self.used_in]}


@dataclass(frozen=True)
class Answer:
    """The matches of one query, nearest first, or else the `error` that kept it from being read."""

    query: str
    matches: list[Match] = field(default_factory=list)
    size: Size | None = None
    error: str | None = None
    picture: bytes | None = field(default=None, repr=False, compare=False)  # a PNG of the query, if one was wanted
    unverified: tuple[str, ...] = ()  # the files that may hold a copy of the query, but are out of reach

    @property
    def nothing_close(self) -> bool:
        """Whether every match is weak."""
        return self.error is None and all(match.closeness == "weak" for match in self.matches)

    def record(self) -> dict[str, object]:
        """The answer as the command line and the server give it in JSON."""
        matches = [match.record() for match in self.matches]
        if self.error:
            return {"query": self.query, "error": self.error, "matches": matches}
        fields = {"query": self.query, "size": vars(self.size), "nothing_close": self.nothing_close, "matches": matches}
        return fields | {"unverified": self.unverified}


def ordered(hits: Sequence[Hit], relations: Mapping[int, str], count: int) -> list[Hit]:
    """The verified copies of the query, and then the other hits in their order, with grades that never improve.

    A copy is no farther than the hit after it. The same shape is at distance 0, as is one that is only scaled.
    """
    distances = {hit.row: hit.distance for hit in hits}
    copies = [row for row, relation in relations.items() if relation != DIFFERENT]
    others = [hit for hit in hits if relations.get(hit.row, DIFFERENT) == DIFFERENT]
    most = min(hit.distance for hit in others) if others else max(distances.values(), default=0.0)
    found = [Hit(row, 0.0, "same") for row in copies if relations[row] == SAME]
    related = [
        Hit(row, 0.0 if relations[row] == "scaled" else min(distances.get(row, most), most), "close")
        for row in copies
        if relations[row] != SAME
    ]
    found += sorted(related, key=lambda hit: hit.distance)
    worst = accumulate((hit.closeness for hit in others), lambda *pair: max(pair, key=get_args(Closeness).index))
    return [*found, *(hit._replace(closeness=grade) for hit, grade in zip(others, worst, strict=True))][:count]
