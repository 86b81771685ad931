"""The distinct parts of a file. Whether two of its bodies are one part is decided by the comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from shapeseek.comparison.candidates import candidates
from shapeseek.comparison.surface import Surface
from shapeseek.comparison.verdicts import relate
from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.geometry.bodies import MOST_PIECES, mesh_bodies, separate_bodies
from shapeseek.geometry.measures import MEASURES
from shapeseek.geometry.measuring import measure
from shapeseek.meshes.assembly import Assembly, Part, RefusedPart, joined
from shapeseek.meshes.reading import cleaned
from shapeseek.meshes.shape import Shape

_RIGID = 1e-4  # a placement that changes squared lengths by no more than this share only turns and moves its part


@dataclass(frozen=True, eq=False)
class DistinctPart:
    """One part of a file, with the number of places in which the file has it. Its shape is clean."""

    name: str
    count: int
    shape: Shape


def distinct_parts(
    assembly: Assembly, whole: Shape | None = None, unnamed: str = ""
) -> tuple[list[DistinctPart], list[RefusedPart]]:
    """The parts of a file in its own order, and those that cannot be read.

    A part without a name gets a number, or if it is the only one, the name `unnamed`.
    `whole` is the file's clean shape, if the caller has it. A file of one part then needs no second cleaning.
    """
    found: list[DistinctPart] = []
    refused = list(assembly.refused)
    is_whole = len(assembly.parts) == 1 and assembly.parts[0].count == 1
    for part in assembly.parts:
        try:
            if whole and is_whole and not part.solids:
                found += _bodies(part.name, 1, whole, ())
            else:
                found += [body for variant in _variants(part, assembly.unit) for body in _bodies(part.name, *variant)]
        except ShapeError as error:
            if not str(error).startswith("no geometry"):
                refused.append(RefusedPart(part.name, part.count, str(error)))
    merged = _merged(found) if len(found) > 1 else found
    numbered = [
        replace(part, name=part.name or unnamed * (len(merged) == 1) or f"part {number}")
        for number, part in enumerate(merged, 1)
    ]
    return numbered, refused


def _variants(part: Part, unit: float | None) -> Iterator[tuple[int, Shape, Sequence[Shape]]]:
    """A count, a shape and its solids for each way in which the placements scale, shear or mirror a part."""
    linear = part.placements[:, :3, :3]
    strains, signs = linear.transpose(0, 2, 1) @ linear, np.sign(np.linalg.det(linear))
    is_left, unit = np.ones(part.count, bool), part.shape.unit or unit
    while is_left.any():
        first = is_left.argmax()
        alike = np.abs(strains - strains[first]).max(axis=(1, 2)) <= _RIGID * np.abs(strains[first]).max()
        alike = is_left & (signs == signs[first]) & alike
        alike[first] = True
        is_left &= ~alike
        if signs[first] > 0 and np.abs(strains[first] - np.eye(3)).max() <= _RIGID:
            yield int(alike.sum()), cleaned(replace(part.shape, unit=unit)), part.solids
        else:
            yield int(alike.sum()), cleaned(Shape(part.shape.vertices @ linear[first].T, part.shape.faces, unit)), ()


def _bodies(name: str, count: int, shape: Shape, solids: Sequence[Shape]) -> list[DistinctPart]:
    """The part itself, or its separate bodies if it is a plate of several."""
    if 1 < len(solids) <= MOST_PIECES:
        groups = [[solids[at] for at in group] for group in separate_bodies(solids)]
        bodies = [cleaned(group[0] if len(group) == 1 else joined(group)) for group in groups] * (len(groups) > 1)
    else:
        bodies = mesh_bodies(shape)
    if not bodies:
        return [DistinctPart(name, count, shape)]
    names = [f"{name}, body {number}" if name else "" for number in range(1, len(bodies) + 1)]
    return [DistinctPart(name, count, replace(body, unit=shape.unit)) for name, body in zip(names, bodies, strict=True)]


def _merged(parts: Sequence[DistinctPart]) -> list[DistinctPart]:
    """Each shape once, under the first name that it has, and with the sum of its counts."""
    kept: list[DistinctPart] = []
    surfaces: list[Surface] = []
    measures: Array = np.zeros(len(parts), MEASURES)
    for part in parts:
        record, surface = measure(part.shape, with_size=False), Surface(part.shape)
        rows = candidates(measures[: len(kept)], record, related=False)
        if (same := next((row for row in rows if relate(surfaces[row], surface, related=False)), None)) is not None:
            kept[same] = replace(kept[same], name=kept[same].name or part.name, count=kept[same].count + part.count)
        else:
            measures[len(kept)] = record
            kept.append(part)
            surfaces.append(surface)
    return kept
