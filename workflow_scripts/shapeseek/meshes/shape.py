"""The one type that holds a triangle mesh or a point cloud."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import NoSurfaceError


@dataclass(frozen=True)
class ExactMeasures:
    """What the surfaces of a CAD file say about a shape, in its own units. The mesh only approximates them."""

    area: float
    volume: float  # NaN unless the shape consists of solids
    dimensions: tuple[float, ...]  # the sides of its oriented box, longest first


@dataclass(frozen=True, eq=False)
class Shape:
    """A triangle mesh or a point cloud. `vertices` is float64 (V, 3), and `faces` is int64 (F, 3). A cloud has F = 0.

    `unit` is the number of millimetres in one unit of the coordinates. It is set only on a shape as it was read from a
    file that declares its unit, and shapes derived from that one have None. Likewise, only a shape that was read from a
    CAD file has `exact`. Its vertices lie on the true surfaces, to within the tolerances of that file.
    """

    vertices: Array
    faces: Array
    unit: float | None = None
    exact: ExactMeasures | None = None

    @classmethod
    def cloud(cls, points: Array) -> "Shape":
        """The point cloud of `points`, float64 (V, 3)."""
        return cls(points, np.empty((0, 3), np.int64))

    @property
    def is_cloud(self) -> bool:
        """Whether the shape has no faces."""
        return len(self.faces) == 0

    @cached_property
    def area_vectors(self) -> Array:
        """(F, 3): each face's normal, scaled so that its length is the face's area."""
        from shapeseek.meshes import passes  # numba is slow to import

        vertices, faces = np.ascontiguousarray(self.vertices, np.float64), np.ascontiguousarray(self.faces, np.int64)
        return passes.area_vectors(vertices, faces)

    @cached_property
    def areas(self) -> Array:
        """(F,): the area of each face."""
        return np.sqrt(np.einsum("ij,ij->i", self.area_vectors, self.area_vectors))

    def corners(self) -> tuple[Array, Array, Array]:
        """The first, second and third corners of all faces, each (F, 3)."""
        a, b, c = (self.vertices.take(column, axis=0) for column in self.faces.T)
        return a, b, c

    def bounds(self) -> tuple[Array, Array]:
        """The lowest and the highest corner of the axis-aligned bounding box, each (3,)."""
        from shapeseek.meshes import passes

        return passes.bounds(np.ascontiguousarray(self.vertices, np.float64))

    def fitted(self, side: float = 1.0, centre: float = 0.0) -> "Shape":
        """A moved and scaled copy, whose bounding box has the longest side `side` and its middle at (centre,) * 3."""
        low, high = self.bounds()
        vertices = self.vertices - (low + high) / 2
        vertices *= side / (high - low).max()
        vertices += centre
        return Shape(vertices, self.faces)

    def with_faces(self, faces: Array) -> "Shape":
        """The mesh of these faces, without the vertices that they do not use."""
        used = np.zeros(len(self.vertices), bool)
        used[faces.ravel()] = True
        if used.all():
            return Shape(self.vertices, faces)
        return Shape(self.vertices[used], (np.cumsum(used) - 1)[faces])

    def require_surface(self, step: str) -> None:
        """Raise `NoSurfaceError` if this is a point cloud. `step` names what needs the surface, for the message."""
        if self.is_cloud:
            raise NoSurfaceError(f"{step} needs a surface, and this is a point cloud")
