"""Which files and parts hold each distinct content of a collection, and how they are put into groups."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shapeseek.comparison.gauges import is_exact
from shapeseek.comparison.grouping import preference
from shapeseek.comparison.inquiry import Inquiry
from shapeseek.comparison.relations import SAME
from shapeseek.core.arrays import Array
from shapeseek.duplicates.results import IDENTICAL, KEEP, LINK, PART, REDUNDANT, REPRESENTATIVE, Group, Member
from shapeseek.geometry.measures import Size
from shapeseek.index.entry import Entry


@dataclass(frozen=True)
class Holdings:
    """`entries` has a list for each item of the `inquiry`: the files or the parts with that content, best first."""

    root: Path
    entries: Sequence[Sequence[Entry]]
    inquiry: Inquiry

    def groups(self, leaders: Array, heads: Array) -> list[Group]:
        """The groups, those with the most files first.

        `leaders` (n,) gives for each item the one that it is the same as, and `heads` (n,) gives for each leader the
        one that it is related to. Both give the item itself if there is no other.
        """
        shapes, families = grouped(range(len(leaders)), leaders), grouped(np.unique(leaders).tolist(), heads)
        wholes = {
            entry.name: leaders[item]
            for item, same in enumerate(self.entries)
            for entry in same
            if not entry.part_number
        }
        groups = []
        for head, relatives in families.items():
            if len(relatives) == len(shapes[head]) == len(self.entries[head]) == 1:
                continue
            members, why = self._copies(shapes[head])
            keep = members[0].path if members[0].advice == KEEP else None
            for leader in relatives:
                if leader != head:
                    members += self._related(self._copies(shapes[leader])[0], head, leader)
            if _is_worth_listing(members, wholes):
                groups.append(Group(members, keep, why))
        groups.sort(key=lambda group: group.members[0].place)
        return sorted(groups, key=lambda group: (group.keep is None, -len(group.paths), -len(group.members)))

    def best(self, items: Sequence[int]) -> Member:
        """The member that stands for items of one shape: the file to keep, or a part if there is no file."""
        return self._copies(items)[0][0]

    def _copies(self, items: Sequence[int]) -> tuple[list[Member], str]:
        """The members that hold one shape, from the file to keep to the parts, and why that file is best."""
        gauges = self.inquiry.gauges(items) if len(items) > 1 else {}
        exact = {item: bool(is_exact(gauge[None])[0]) for item, gauge in gauges.items()}
        order = preference(self.inquiry.measures[items], np.array([exact.get(item, False) for item in items]))
        held = [(items[at], self._member(items[at], entry)) for at in order for entry in self.entries[items[at]]]
        files = sorted((pair for pair in held if pair[1].part is None), key=lambda pair: pair[1].relation == LINK)
        paths = {member.path for _, member in files}
        parts = [member for _, member in held if member.part is not None and member.path not in paths]
        if not files:
            return parts, "it has no file of its own"
        (best, first), *others = files
        members = [replace(first, relation=REPRESENTATIVE, advice=KEEP)]
        for item, member in others:
            copy = replace(member, relation=IDENTICAL if item == best else SAME, advice=REDUNDANT)
            members.append(member if member.relation == LINK else copy)
        return members + parts, self._reason(best, [item for item, member in others if member.relation != LINK], exact)

    def _member(self, item: int, entry: Entry) -> Member:
        file, size = self.root / entry.file, Size.of(self.inquiry.measures[item])
        part = (entry.part_name or f"part {entry.part_number}") if entry.part_number else None
        relation = PART if part else LINK if file.is_symlink() else SAME
        return Member(entry.name, relation, 1.0, size, file, part, entry.count, None, self.inquiry.sources[item])

    def _reason(self, best: int, others: Sequence[int], exact: Mapping[int, bool]) -> str:
        """Why the first file of the item `best` is better than the next. `others` has the item of each other file."""
        if not others:
            return "it is the only file of this shape"
        first, second = self.inquiry.measures[[best, others[0]]]
        if exact.get(best):
            return "it is an exact CAD file" + ", and has the shortest path of those" * exact[others[0]]
        if first["faces"] > second["faces"]:
            return "it is the finest mesh"
        if not np.array_equal(first["unit"], second["unit"], equal_nan=True):
            return "its unit is the most trustworthy" if np.isnan(first["unit"]) else "it declares its unit"
        return "none is finer, and it has the shortest path"

    def _related(self, members: Sequence[Member], head: int, leader: int) -> list[Member]:
        """The members of the shape that `leader` leads, with the relation that it has to `head`."""
        answer = self.inquiry.answer("related", head, leader)
        verdict = answer.verdict() if answer else None
        assert verdict, "every member was verified against its head"
        relations = {PART: f"{PART}, {verdict.relation}", LINK: LINK}
        return [
            replace(member, relation=relations.get(member.relation, verdict.relation), scale=_rounded(verdict.scale))
            for member in members
        ]


def grouped(items: Iterable[int], leaders: Array) -> dict[int, list[int]]:
    """The items of each leader, with the leader among them."""
    groups = defaultdict(list)
    for item in items:
        groups[int(leaders[item])].append(item)
    return groups


def _is_worth_listing(members: Sequence[Member], wholes: Mapping[str, int]) -> bool:
    """Whether a group says something new. Two copies of an assembly are one group, and not another for each part.

    Nor is it news that meshes share a body which none of them names. `wholes` gives the leader of each file as a whole.
    """
    if any(member.part is None for member in members):
        return len(members) > 1
    if all(re.fullmatch(r"part \d+", member.part or "") for member in members):
        return False
    paths = [member.path for member in members]
    return len({wholes.get(path, path) for path in paths}) > 1 or len(set(paths)) < len(paths)


def _rounded(scale: float) -> float:
    """To four significant digits, or to more if that would hide the scaling."""
    return float(f"{scale:.{4 if abs(scale - 1) > 0.005 else 6}g}")
