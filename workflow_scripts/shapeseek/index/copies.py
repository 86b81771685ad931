"""Which contents are the same shape. They share a row of the index, and only one of them is described."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from shapeseek.comparison.verdict_store import VERDICTS, Finding, Key, VerdictStore
from shapeseek.core.digest import digest
from shapeseek.core.machine import RunOptions
from shapeseek.geometry.measures import unit_distrust, with_units
from shapeseek.index.describing import describe_missing
from shapeseek.index.descriptions import MEASURES_KEY, Descriptions
from shapeseek.index.entry import Entry
from shapeseek.index.settings import IndexSettings
from shapeseek.index.sources import shape_sources
from shapeseek.meshes.suffixes import CAD_SUFFIXES, suffix_of

_LAST_GROUPING = Key("", "", "leaders")


def describe_shapes(
    entries: Sequence[Entry], root: Path, settings: IndexSettings, descriptions: Descriptions, run: RunOptions
) -> dict[str, str]:
    """Describe one copy of each shape among the entries. For each content, return the one that stands for it.

    If a copy cannot be described, the next is tried. If none can, all entries of that shape get a reason.
    """
    readable = [entry for entry in entries if not entry.reason]
    waiting = _copies_of_each_shape(readable, root, descriptions, settings.units, run) if readable else []
    standing_for, reasons = dict[str, str](), dict[str, str]()
    for turn in count():
        waiting = [copies for copies in waiting if len(copies) > turn and copies[0].content not in standing_for]
        if not waiting:
            break
        chosen = [replace(copies[turn]) for copies in waiting]
        describe_missing(chosen, root, settings, descriptions, run)
        for copies, entry in zip(waiting, chosen, strict=True):
            reasons[entry.content] = entry.reason
            standing_for |= {} if entry.reason else {copy.content: entry.content for copy in copies}
    for entry in readable:
        entry.reason = "" if entry.content in standing_for else reasons[entry.content]
    return standing_for


def _copies_of_each_shape(
    entries: Sequence[Entry], root: Path, descriptions: Descriptions, units: str | None, run: RunOptions
) -> list[list[Entry]]:
    """For each different shape among surveyed entries, one entry for each of its contents.

    The one that should stand for the shape comes first: a whole file before a part of one, then a declared unit, except
    for glTF's metre, which many exporters ignore, and then exact surfaces before a mesh.
    """
    holders = {entry.content: entry for entry in sorted(entries, key=lambda entry: bool(entry.state))}
    items = [holders[content] for content in sorted(holders)]
    contents = [entry.content for entry in items]
    measures = with_units(descriptions.arrays(MEASURES_KEY, contents)[0], units)
    task = digest([contents, units, [entry.content for entry in items if not entry.state]])
    with VerdictStore(descriptions.files[0].with_name(VERDICTS)) as store:
        if not (found := store.get(_LAST_GROUPING)) or found.words != task:
            from shapeseek.comparison.grouping import same_shape_leaders  # an update with nothing new does without it

            sources = shape_sources(items, root, descriptions)
            found = Finding(task, same_shape_leaders(contents, measures, sources, store, run))
            store.add(_LAST_GROUPING, found)
            store.forget_others(contents)
    is_mesh = np.array([suffix_of(entry.file) not in CAD_SUFFIXES for entry in items])
    is_part = np.array([entry.part_number > 0 for entry in items])
    groups = defaultdict(list)
    for at in np.lexsort((is_mesh, unit_distrust(measures), is_part)):
        groups[found.numbers[at]].append(items[at])
    return list(groups.values())
