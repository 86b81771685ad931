"""The duplicates in a folder or in an index's collection. Nothing is changed."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from shapeseek.comparison.verdicts import SAME, TOLERANCE
from shapeseek.core.arguments import StrPath, choice, number, user_path
from shapeseek.core.errors import FileError, UserError
from shapeseek.core.machine import RunOptions
from shapeseek.core.messages import counted
from shapeseek.core.units import UNITS
from shapeseek.duplicates.comparing import Comparer
from shapeseek.geometry.measures import Size, with_units
from shapeseek.index.collection import folder_entries, identify_all, report_formats, report_left_out
from shapeseek.index.describing import describe_missing
from shapeseek.index.descriptions import MEASURES_KEY, Descriptions
from shapeseek.index.entry import Entry
from shapeseek.index.manifest import DESCRIPTIONS, is_index
from shapeseek.index.options import exclusions
from shapeseek.index.searching import Index

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Member:
    """One file in a group of duplicates."""

    path: str
    relation: str  # to the first member; docs/duplicates.md lists them
    scale: float  # its size over the first member's
    size: Size
    file: Path = field(repr=False)

    @property
    def account(self) -> str:
        """The relation in words, with the factor if it is scaled."""
        return self.relation.replace("scaled", f"scaled ×{self.scale:g}")


@dataclass(frozen=True)
class Group:
    """Files that hold one part, or related ones. The first member is the finest mesh."""

    members: list[Member]

    @property
    def paths(self) -> list[str]:
        """The path of each member."""
        return [member.path for member in self.members]

    def record(self) -> dict[str, object]:
        """The group as the command line gives it in JSON."""
        members = [
            {"path": item.path, "relation": item.relation, "scale": item.scale, "size": vars(item.size)}
            for item in self.members
        ]
        return {"paths": self.paths, "members": members}


def find_duplicates(
    source: StrPath | Index,
    *,
    related: bool = False,
    tolerance: float = TOLERANCE,
    units: str | None = None,
    exclude: Sequence[str] = (),
    jobs: int | None = None,
) -> list[Group]:
    """The groups, largest first. `tolerance` is what rounding may cause, as a share of a shape's diameter."""
    if not 0 < number(tolerance, "tolerance") <= 0.01:
        raise UserError("the tolerance must be above 0 and at most 1%")
    units, run = None if units is None else choice(units, UNITS, "unit"), RunOptions.checked(jobs)
    index = source if isinstance(source, Index) else Index(source) if is_index(user_path(source, "source")) else None
    root = index.root if index else user_path(source)
    patterns = exclusions(exclude or (), root.resolve())
    entries = _indexed_entries(index, patterns) if index else folder_entries(root, patterns)
    report_formats(entries)
    with Descriptions.opened(None) as descriptions:
        if index:
            descriptions.absorb(index.path / DESCRIPTIONS, only=MEASURES_KEY)
        identify_all(entries, root, descriptions, run.jobs)
        describe_missing(entries, root, None, descriptions, run)
        report_left_out(entries)
        files = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: ((root / entry.file).is_symlink(), entry.rank())):
            if not entry.reason:
                files[entry.digest].append(entry)
        if not files:
            raise FileError(root, "none of its files could be read")
        units = units or (index.settings.units if index else None)
        measures = with_units(descriptions.arrays(MEASURES_KEY, list(files))[0], units)
    copies = list(files.values())
    comparer = Comparer([root / same[0].file for same in copies], measures, tolerance)
    parts, groups = comparer.parts(), []

    def members(item: int, relation: str, scale: float) -> Iterator[Member]:
        for entry in copies[item]:
            file = root / entry.file
            yield Member(entry.name, "link" if file.is_symlink() else relation, scale, Size.of(measures[item]), file)

    for leader, relatives in (comparer.families(set(parts)) if related else {item: [] for item in parts}).items():
        first, *others = members(leader, "identical file", 1.0)
        others += [member for item in parts[leader] for member in members(item, SAME, 1.0)]
        for head, verdict in relatives:
            relation = verdict.relation
            scale = float(f"{comparer.size(head, leader):.4g}") if "scaled" in relation else 1.0
            others += [member for item in (head, *parts[head]) for member in members(item, relation, scale)]
        if others:
            groups.append(Group([replace(first, relation="representative"), *others]))
    grouped_files = sum(len(group.members) for group in groups)
    _log.info("%s, with %s", counted(len(groups), "group"), counted(grouped_files, "file"))
    return sorted(groups, key=lambda group: (-len(group.members), group.paths))


def _indexed_entries(index: Index, exclude: Sequence[str]) -> list[Entry]:
    """The files as they are now, since a report that is out of date could cost someone their only copy."""
    if index.manifest.folder is None:
        return [Entry(entry.name, entry.file) for entry in index.catalogue.entries() if entry.file]
    if not index.root.is_dir():
        raise FileError(index.root, f"the collection is not here; reconnect it: shapeseek index FOLDER -o {index.path}")
    return folder_entries(index.root, [*index.settings.exclude, *exclude])
