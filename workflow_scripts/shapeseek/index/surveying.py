"""Surveying a collection: reading each new content once, measuring it, and finding the parts within it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError, reading
from shapeseek.core.machine import RunOptions
from shapeseek.core.messages import with_progress
from shapeseek.core.workers import Failure, in_workers
from shapeseek.index.collection import identify_all
from shapeseek.index.contents import is_unchanged, link_root
from shapeseek.index.descriptions import MEASURES_KEY, MESH_KEY, PARTS_KEY, Descriptions
from shapeseek.index.entry import Entry
from shapeseek.index.manifest import SHAPES, is_index
from shapeseek.index.sources import mesh_bytes

_MOST_KEPT_FACES = 1_000_000  # of a whole CAD file; a larger one is an assembly that repeats its parts


class ListedPart(msgspec.Struct, array_like=True):
    """One line in the list of a file's parts. A part that cannot be read has a `reason`."""

    name: str
    count: int
    reason: str = ""


@dataclass
class _Findings:
    """What a worker has found in one file. The dictionaries go by the part's number, which is 0 for the whole."""

    parts: list[ListedPart] = field(default_factory=list)
    measures: dict[int, Array] = field(default_factory=dict)
    meshes: dict[int, bytes] = field(default_factory=dict)
    why_no_whole: str = ""


def survey(entries: Sequence[Entry], root: Path, descriptions: Descriptions, run: RunOptions) -> list[Entry]:
    """The entries of whole files, followed by one for each distinct part of those files that hold several.

    Afterwards each entry either has a `reason`, or has its measures in `descriptions`, under the key `MEASURES_KEY` and
    the name `Entry.content`. A whole file can have a reason while its parts do not, as when one part is damaged.
    To reuse what an index knows, call `descriptions.borrow` first.
    """
    identify_all(entries, root, descriptions, run.jobs)
    failures, measured = descriptions.failures(MEASURES_KEY), descriptions.known(MEASURES_KEY)
    settled = (descriptions.known(PARTS_KEY) & measured) | failures.keys()
    unread = {
        item.digest: item for item in reversed(entries) if item.state and not (item.reason or item.digest in settled)
    }
    objects = f"{SHAPES}/" if is_index(root) else ()  # what a program gave as an object is one shape, whatever it holds
    tasks = {
        digest: (root / item.file, link_root(root / item.file, root), not item.file.startswith(objects))
        for digest, item in unread.items()
    }
    for digest, found in with_progress(in_workers(_examine, tasks, run.jobs, run.timeout), len(tasks), "reading"):
        if not is_unchanged(tasks[digest][0], unread[digest].state):
            found = Failure("it changed while it was being read", lasting=False)
        if isinstance(found, _Findings):
            _keep(unread[digest], found, descriptions)
            measured.add(digest)
            reasons = [found.why_no_whole, *(part.reason for part in found.parts)]
            found = Failure(found.why_no_whole, lasting=not any("pip install" in reason for reason in reasons))
        if found.reason:
            failures[digest] = found.reason
            if found.lasting:
                descriptions.add_failure(digest, MEASURES_KEY, found.reason)
        descriptions.commit(when_due=True)
    descriptions.commit()
    descriptions.files_read |= tasks.keys()
    lists, parts = descriptions.values(PARTS_KEY), []
    for entry in (entry for entry in entries if not entry.reason):
        listed = msgspec.json.decode(lists[entry.digest], type=list[ListedPart]) if entry.digest in lists else []
        for number, part in enumerate(listed, 1):
            parts.append(
                replace(entry, part_number=number, part_name=part.name, count=part.count, reason=part.reason, label="")
            )
        unknown = "" if entry.digest in measured else "it cannot be reached, and is not described yet"
        entry.reason = failures.get(entry.digest, unknown)
    return [*entries, *parts]


def _keep(entry: Entry, found: _Findings, descriptions: Descriptions) -> None:
    """A content may be known from another release, whose readers gave another mesh. What it knew is then forgotten."""
    for number in range(len(found.parts) + 1):
        content, record = replace(entry, part_number=number).content, found.measures.get(number)
        earlier = descriptions.arrays(MEASURES_KEY, [content])[0]
        if len(earlier) and (record is None or not _is_same_reading(earlier[0], record)):
            descriptions.revise(content)
            earlier = earlier[:0]
        if record is not None and not len(earlier):
            descriptions.add(content, MEASURES_KEY, record)
        if number in found.meshes:
            descriptions.add(content, MESH_KEY, found.meshes[number])
    descriptions.add(entry.digest, PARTS_KEY, msgspec.json.encode(found.parts) if found.parts else b"")


def _is_same_reading(earlier: Array, record: Array) -> bool:
    names = ("vertices", "faces", "unit", "radius", "area")
    return all(np.isclose(earlier[name], record[name], rtol=1e-9, atol=0, equal_nan=True) for name in names)


def _examine(path: Path, root: Path, with_parts: bool) -> _Findings:
    from shapeseek.comparison.parts import distinct_parts  # the compiled kernels load only where shapes are read
    from shapeseek.geometry.measuring import measure
    from shapeseek.meshes.reading import cleaned, read_assembly

    found, whole = _Findings(), None
    with reading(path):
        assembly = read_assembly(path, root)
        try:
            whole = cleaned(assembly.whole())
        except ShapeError as error:
            found.why_no_whole = str(error)
        parts, refused = distinct_parts(assembly, whole) if with_parts else ([], [])
    if whole:
        found.measures[0] = measure(whole)
        if whole.exact and len(whole.faces) <= _MOST_KEPT_FACES:
            found.meshes[0] = mesh_bytes(whole)
    if parts and (not whole or sum(part.count for part in parts) > 1):
        found.parts = [ListedPart(part.name, part.count) for part in parts]
        found.parts += [ListedPart(part.name, part.count, part.reason) for part in refused]
        for number, part in enumerate(parts, 1):
            found.measures[number], found.meshes[number] = measure(part.shape), mesh_bytes(part.shape)
    return found
