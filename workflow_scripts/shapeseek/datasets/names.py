"""Matching the names that users write to the shapes of a data set."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from shapeseek.core.errors import FileError


class Names:
    """A look-up from the names that a user may write for a shape to the shape's relative path.

    A shape can be named by one of its aliases, by its path, or by the last segments of its path, with or without the
    suffix. Letter case matters only where it tells two shapes apart.
    """

    def __init__(self, shapes: Iterable[tuple[str, ...]]) -> None:
        """Each tuple is a shape's relative path, and then its aliases."""
        self._exact: dict[str, str] = {}
        self._tails: dict[str, set[str]] = defaultdict(set)
        self._folded: dict[str, set[str]] = defaultdict(set)
        for path, *aliases in shapes:
            self._exact |= {_plain(name): path for name in (path, *aliases)}
            segments = _plain(path).split("/")
            for first in range(len(segments)):
                tail = "/".join(segments[first:])
                for name in (tail, tail.removesuffix(PurePosixPath(tail).suffix)):
                    self._tails[name].add(path)
                    self._folded[name.casefold()].add(path)

    def __contains__(self, name: str) -> bool:
        return bool(self._matches(name))

    def find(self, name: str, source: Path) -> str:
        """The relative path of the shape that `name` means.

        If it matches no shape or several, this raises `FileError` for `source`, the file in which the name was written.
        """
        matches = sorted(self._matches(name))
        if len(matches) != 1:
            problem = f"could be {matches[0]} or {matches[1]}" if matches else "is no shape of the data set"
            raise FileError(source, f"{name!r} {problem}")
        return matches[0]

    def _matches(self, name: str) -> set[str]:
        segments = _plain(name).split("/")
        for first in range(len(segments)):  # the name may start with folders above the data set's own
            tail = "/".join(segments[first:])
            if tail in self._exact:
                return {self._exact[tail]}
            if tail in self._tails and first == 0:
                return self._tails[tail]
        return self._folded.get(_plain(name).casefold(), set())


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().replace("\\", "/"))
