"""The duplicates in a folder or in an index's collection. No file of the collection is changed."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shapeseek.comparison.grouping import leaders_among
from shapeseek.comparison.inquiry import Inquiry
from shapeseek.comparison.verdict_store import VERDICTS, VerdictStore
from shapeseek.core.arguments import StrPath, choice, number, user_path
from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError, UserError
from shapeseek.core.machine import RunOptions
from shapeseek.core.messages import counted
from shapeseek.core.units import UNITS
from shapeseek.duplicates.holdings import Holdings
from shapeseek.duplicates.near_misses import near_misses
from shapeseek.duplicates.results import REDUNDANT, Group, Member, NearMiss
from shapeseek.geometry.measures import with_units
from shapeseek.index.collection import folder_entries, report_formats, report_left_out
from shapeseek.index.descriptions import MEASURES_KEY, PARTS_KEY, Descriptions
from shapeseek.index.entry import Entry
from shapeseek.index.manifest import DESCRIPTIONS, is_index
from shapeseek.index.options import exclusions
from shapeseek.index.searching import Index
from shapeseek.index.sources import shape_sources
from shapeseek.index.surveying import survey

__all__ = ["Group", "Member", "NearMiss", "Review", "find_duplicates", "find_near_misses", "reviewed"]
_log = logging.getLogger(__name__)


def find_duplicates(
    source: StrPath | Index,
    *,
    related: bool = False,
    tolerance: float = 0.0,
    units: str | None = None,
    exclude: Sequence[str] = (),
    jobs: int | None = None,
) -> list[Group]:
    """The groups, largest first. `tolerance` is slack beyond rounding and sag, as a share of a shape's diameter."""
    with reviewed(source, related, tolerance, units, exclude, jobs) as review:
        return review.groups()


def find_near_misses(
    source: StrPath | Index,
    *,
    related: bool = False,
    tolerance: float = 0.0,
    units: str | None = None,
    exclude: Sequence[str] = (),
    jobs: int | None = None,
) -> list[NearMiss]:
    """The pairs that look alike, but that `find_duplicates` keeps apart with these arguments, nearest first."""
    with reviewed(source, related, tolerance, units, exclude, jobs) as review:
        return review.near_misses()


@dataclass(frozen=True)
class Review:
    """A collection whose shapes have been compared. `leaders` and `heads` are as for `Holdings.groups`."""

    holdings: Holdings
    leaders: Array
    heads: Array

    def groups(self) -> list[Group]:
        """The groups, largest first."""
        groups = self.holdings.groups(self.leaders, self.heads)
        redundant = sum(member.advice == REDUNDANT for group in groups for member in group.members)
        _log.info("%s, with %s", counted(len(groups), "group"), counted(redundant, "redundant file"))
        return groups

    def near_misses(self) -> list[NearMiss]:
        """The near misses, nearest first. Finding them takes further comparisons."""
        return near_misses(self.holdings, self.leaders, self.heads)


@contextmanager
def reviewed(
    source: StrPath | Index,
    related: bool,
    tolerance: float,
    units: str | None,
    exclude: Sequence[str],
    jobs: int | None,
) -> Iterator[Review]:
    """Measure and compare a collection. Until the block ends, CAD files need not be tessellated again."""
    if not 0 <= number(tolerance, "tolerance") <= 0.01:
        raise UserError("the tolerance must be between 0 and 1%")
    units, run = None if units is None else choice(units, UNITS, "unit"), RunOptions.checked(jobs)
    index = source if isinstance(source, Index) else Index(source) if is_index(user_path(source, "source")) else None
    root = index.root if index else user_path(source)
    patterns = exclusions(exclude or (), root.resolve())
    entries = _indexed_entries(index, patterns) if index else folder_entries(root, patterns)
    report_formats(entries)
    with Descriptions.opened(None) as descriptions, VerdictStore(_borrow(index, descriptions)) as store:
        entries = survey(entries, root, descriptions, run)
        report_left_out(entries)
        holders = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: ((root / entry.file).is_symlink(), entry.rank())):
            if not entry.reason:
                holders[entry.content].append(entry)
        if not holders:
            raise FileError(root, "none of its files could be read")
        units = units or (index.settings.units if index else None)
        measures = with_units(descriptions.arrays(MEASURES_KEY, list(holders))[0], units)
        sources = shape_sources([same[0] for same in holders.values()], root, descriptions)
        inquiry, items = Inquiry(list(holders), measures, sources, store, run, tolerance), np.arange(len(holders))
        leaders = leaders_among(inquiry, items, "same")
        heads = leaders_among(inquiry, np.unique(leaders), "related") if related else items
        yield Review(Holdings(root, list(holders.values()), inquiry), leaders, heads)


def _borrow(index: Index | None, descriptions: Descriptions) -> Path | None:
    """Take over what the index knows, and return the place of its verdicts.

    An index that an earlier release made knows of no parts. It stays as it is until it is updated.
    """
    if index is None:
        return None
    descriptions.borrow(index.path / DESCRIPTIONS)
    return index.path / VERDICTS if descriptions.known(PARTS_KEY) else None


def _indexed_entries(index: Index, exclude: Sequence[str]) -> list[Entry]:
    """The files as they are now, since a report that is out of date could cost someone their only copy."""
    if index.manifest.folder is None:
        return [
            Entry(entry.name, entry.file) for entry in index.catalogue.entries() if entry.file and not entry.part_number
        ]
    if not index.root.is_dir():
        raise FileError(index.root, f"the collection is not here; reconnect it: shapeseek index FOLDER -o {index.path}")
    return folder_entries(index.root, [*index.settings.exclude, *exclude])
