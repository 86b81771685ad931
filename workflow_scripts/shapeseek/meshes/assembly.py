"""What a file holds: its parts, each defined once, and the places where the file puts them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.limits import check_faces
from shapeseek.meshes.shape import ExactMeasures, Shape


@dataclass(frozen=True, eq=False)
class Part:
    """One body that a person would make or buy. `name` is empty if the file gives it none.

    `shape` is in the part's own coordinates. `placements` is (n, 4, 4), and each of its matrices takes column vectors
    from those coordinates to the file's. A CAD part of several bodies also has each of them in `solids`.
    """

    name: str
    shape: Shape
    placements: Array = field(default_factory=lambda: np.eye(4)[None])
    solids: Sequence[Shape] = ()

    @property
    def count(self) -> int:
        """How many times the file places it."""
        return len(self.placements)


@dataclass(frozen=True)
class RefusedPart:
    """A part that the file places, but that cannot be read correctly."""

    name: str
    count: int
    reason: str


@dataclass(frozen=True, eq=False)
class Assembly:
    """The contents of a file. Most files hold one part, which they place once.

    `unit` is as in `Shape`, and holds for every part whose shape has no unit of its own. `why_no_whole` says why the
    parts do not form one shape, as the models in an archive do not. `exact` describes the whole, if the file is CAD.
    """

    parts: Sequence[Part]
    unit: float | None = None
    refused: Sequence[RefusedPart] = ()
    why_no_whole: str = ""
    exact: ExactMeasures | None = None

    @classmethod
    def of(cls, shape: Shape) -> "Assembly":
        """The contents of a file that holds just this shape."""
        return cls([Part("", shape)], shape.unit, exact=shape.exact)

    def whole(self) -> Shape:
        """Every part in every place, as one shape that is not cleaned yet. Raises `ShapeError` if any is missing."""
        if self.why_no_whole:
            raise ShapeError(self.why_no_whole)
        if self.refused:
            first, others = self.refused[0], len(self.refused) - 1
            cause = f"its part {first.name}: {first.reason}" if self.parts or others else first.reason
            raise ShapeError(cause + (f" (and {others:,} more of its parts)" if others else ""))
        check_faces(sum(part.count * len(part.shape.faces) for part in self.parts))
        check_faces(sum(part.count * len(part.shape.vertices) for part in self.parts) // 3)
        if len(self.parts) == 1 and np.array_equal(self.parts[0].placements, np.eye(4)[None]):
            return Shape(self.parts[0].shape.vertices, self.parts[0].shape.faces, self.unit, self.exact)
        vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
        for part in self.parts:
            linear, shifts = part.placements[:, :3, :3], part.placements[:, None, :3, 3]
            vertices.append((part.shape.vertices @ linear.transpose(0, 2, 1) + shifts).reshape(-1, 3))
            starts = count + len(part.shape.vertices) * np.arange(part.count)
            faces.append((part.shape.faces + starts[:, None, None]).reshape(-1, 3))
            count += len(vertices[-1])
        return Shape(np.concatenate(vertices), np.concatenate(faces), self.unit, self.exact)


def joined(shapes: Sequence[Shape]) -> Shape:
    """Several meshes as one, each where it is."""
    return Assembly([Part("", shape) for shape in shapes]).whole()
