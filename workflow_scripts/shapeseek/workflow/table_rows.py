"""What planning tells the jobs that make tables and figures. Nothing here loads NumPy."""

from pathlib import Path

from msgspec import Struct

from shapeseek.datasets.listing import Layout
from shapeseek.retrievers.specs import MethodSpec, NetworkSpec

Row = dict[str, str | int | float | bool | None]  # the cells of one row of a table, by their columns


class ScoreRow(Struct, frozen=True):
    """One method on one data set."""

    dataset: str
    cells: Row  # those that are known before any scoring
    codes: list[Path]  # one store for each seed, or none if the method does not apply
    is_random: bool = False  # another seed would give it other codes


class Origins(Struct, frozen=True):
    """What a table's provenance file says of its methods and its data."""

    methods: dict[str, MethodSpec] = {}  # by "<data set>/<method>", with every setting resolved
    digests: dict[str, Path] = {}  # for each data set that is scored or learned from: the output of `digest_data`


class ScoredSet(Struct, frozen=True):
    """What scoring needs to know of a data set."""

    official_size: int | None = None
    relevance: Path | None = None  # the file of grades, for a set with separate queries
    queries: str = ""  # the folder of those queries
    generated: bool = False


class NetworkRow(Struct, frozen=True):
    """One of Wang et al.'s methods in their Tables 1 to 3."""

    cells: Row
    files: dict[str, Path]  # the results that the table reads, by name; none if the method does not apply
    spec: NetworkSpec


class Panel(Struct, frozen=True):
    """Some methods on one data set, which a figure shows together."""

    title: str
    codes: dict[str, Path]  # by the method's name
    layout: Layout
    up: str


class PageSection(Struct, frozen=True):
    """A table or a figure on the page of all results."""

    path: Path  # a CSV or PNG file
    title: str
    caption: str


def add_note(cells: Row, note: str) -> None:
    """Add a remark to the column `note`."""
    cells["note"] = "; ".join(filter(None, [str(cells.get("note") or ""), note]))


def comparison_figure(folder: Path, *names: str) -> Path:
    """The PNG file of a comparison's figure, from its data set, any method, and its kind. A PDF stands beside it."""
    return folder.joinpath(*names[:-1], f"{names[-1]}.png")
