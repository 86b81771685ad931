"""The parts of one file, and which of them an index has already."""

from dataclasses import dataclass

from shapeseek.core.arguments import StrPath, choice, user_path
from shapeseek.core.errors import ShapeError, reading
from shapeseek.core.units import UNITS
from shapeseek.geometry.measures import Size, with_units
from shapeseek.index.contents import link_root
from shapeseek.index.searching import Index
from shapeseek.index.verifying import Verification


@dataclass(frozen=True)
class FilePart:
    """One distinct part of a file. If it cannot be read, it has an `error` instead of a `size`."""

    name: str
    count: int  # how many times the file places it
    size: Size | None
    matches: tuple[str, ...] = ()  # the indexed files that hold it, those that hold nothing else first
    unverified: tuple[str, ...] = ()  # the indexed files that may hold it, but are out of reach
    error: str | None = None

    def record(self) -> dict[str, object]:
        """The part as the command line gives it in JSON."""
        fields = {
            "name": self.name,
            "count": self.count,
            "size": self.size and vars(self.size),
            "matches": self.matches,
        }
        return fields | {name: value for name in ("unverified", "error") if (value := getattr(self, name))}


def list_parts(file: StrPath, index: Index | StrPath | None = None, *, units: str | None = None) -> list[FilePart]:
    """The distinct parts of a file. With an `index`, each says which of the indexed files hold it.

    `units` are those of a file that declares none. They default to the index's.
    """
    from shapeseek.comparison.parts import distinct_parts  # the compiled kernels load only where shapes are read
    from shapeseek.geometry.measuring import measure
    from shapeseek.meshes.reading import cleaned, read_assembly

    path = user_path(file, "file")
    opened = index if isinstance(index, Index | None) else Index(index)
    root, index_units = (None, None) if opened is None else (opened.root, opened.settings.units)
    units = choice(units, UNITS, "unit") if units else index_units
    with reading(path):
        assembly = read_assembly(path, link_root(path, root))
        parts, refused = distinct_parts(assembly, unnamed=path.stem)
        if not parts:
            cleaned(assembly.whole())  # it raises an error that names the cause
            raise ShapeError("no geometry")
    found = []
    for part in parts:
        query = Verification.of(part.shape, with_units(measure(part.shape), units))
        holders, unverified = _holders(opened, query) if opened is not None else ((), ())
        found.append(FilePart(part.name, part.count, Size.of(query.measures), holders, unverified))
    return found + [FilePart(part.name, part.count, None, error=part.reason) for part in refused]


def _holders(index: Index, query: Verification) -> tuple[tuple[str, ...], tuple[str, ...]]:
    index.verifier.find_same(query)
    if query.same_row is None:
        return (), tuple(index.catalogue.of_row(row)[0].name for row in query.unreachable)
    return tuple(dict.fromkeys(entry.name for entry in index.catalogue.of_row(query.same_row))), ()
