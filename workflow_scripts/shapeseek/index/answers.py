"""What a query returns."""

from dataclasses import dataclass, field

from shapeseek.geometry.measures import Size
from shapeseek.index.closeness import Closeness


@dataclass(frozen=True)
class Match:
    """One shape of the index that is like the query."""

    path: str  # relative to the indexed folder, or the name that a program gave
    distance: float  # the method's own, which orders the matches
    closeness: Closeness
    size: Size
    copies: tuple[str, ...]  # the other files that hold this shape
    label: str | None
    id: int  # the shape's number, until the index is next changed


@dataclass(frozen=True)
class Answer:
    """The matches of one query, nearest first, or else the `error` that kept it from being read."""

    query: str
    matches: list[Match] = field(default_factory=list)
    size: Size | None = None
    error: str | None = None
    picture: bytes | None = field(default=None, repr=False, compare=False)  # a PNG of the query, if one was wanted

    @property
    def nothing_close(self) -> bool:
        """Whether every match is weak."""
        return self.error is None and all(match.closeness == "weak" for match in self.matches)

    def record(self) -> dict[str, object]:
        """The answer as the command line and the server give it in JSON."""
        matches = [vars(match) | {"size": vars(match.size)} for match in self.matches]
        if self.error:
            return {"query": self.query, "error": self.error, "matches": matches}
        return {"query": self.query, "size": vars(self.size), "nothing_close": self.nothing_close, "matches": matches}
