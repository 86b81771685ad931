"""Closed meshes as solids, and the pieces of material that one has and the other lacks.

The Boolean operations are Manifold's. They are exact, so they would also return a thin skin wherever two tessellations
of one surface differ. The solid that is taken away therefore grows first, by just enough to swallow that skin.
"""

from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold, Mesh64

from shapeseek.comparison.changes.cracks import sealed
from shapeseek.comparison.changes.points import dots, groups, members
from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.geometry.inside import cast_rays
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

_GRID = 64
_SWEEPS = 12
_MOST_GROWTH = 4  # the tip of a thin wedge moves by at most this many times as much as its faces should


@dataclass(frozen=True)
class Solid:
    """A closed mesh whose normals point out of each of its shells. Its first faces are those of the original mesh."""

    shape: Shape
    shells: list[tuple[Array, bool]]  # for each, the largest first: its faces' numbers, and whether it is a cavity

    @classmethod
    def of(cls, shape: Shape) -> "Solid | None":
        """The solid that a mesh bounds, whatever the direction of its normals, or None if it has no inside."""
        if shape.is_cloud:
            return None
        links = topology(shape)
        if links.orientable:
            shape = Shape(shape.vertices, _flipped(shape.faces, links.turn < 0))
        if not (links.watertight and links.orientable):
            if (closed := sealed(shape)) is None:
                return None
            shape, links = closed, topology(closed)
        volumes = np.bincount(links.component, _signed_volumes(shape))
        is_cavity = np.zeros(links.components, bool)
        if links.components > 1:
            is_cavity = cast_rays(shape.fitted(_GRID - 2, (_GRID - 1) / 2), links, _GRID).weights[1:] < 0
        faces = members(links.component)
        shells = [(faces[at], bool(is_cavity[at])) for at in np.argsort(-np.abs(volumes))]
        return cls(Shape(shape.vertices, _flipped(shape.faces, volumes[links.component] < 0)), shells)

    @property
    def volume(self) -> float:
        """The volume, in which the overlap of two bodies counts twice."""
        volumes = _signed_volumes(self.shape)
        return float(sum(volumes[faces].sum() * (-1 if is_cavity else 1) for faces, is_cavity in self.shells))

    def without(self, other: "Solid", growth: Array, box: Array | None = None) -> list[Shape]:
        """The connected pieces that remain of this solid when the other is taken away.

        Each face of the other's original mesh is first moved outwards by at least its entry in `growth`. With a
        `box` (2, 3), which is its lowest and its highest corner, only what lies within that is returned.
        """
        wanted = np.zeros(len(other.shape.faces))
        wanted[: len(growth)] = growth
        normals = other.shape.area_vectors / (other.shape.areas[:, None] + 1e-300)
        for faces, is_cavity in other.shells:
            normals[faces] *= -1 if is_cavity else 1
        grown = other.shape.vertices + _moves(other.shape.faces, normals, wanted, len(other.shape.vertices))
        kept = self._manifold(self.shape.vertices)
        if box is not None:
            kept ^= Manifold.cube(tuple(box[1] - box[0])).translate(tuple(box[0]))
            kept.num_tri()  # Manifold is lazy, and might otherwise do the costly operation first
        mesh = (kept - other._manifold(grown)).to_mesh64()
        return _pieces(Shape(np.array(mesh.vert_properties)[:, :3], np.array(mesh.tri_verts, np.int64)))

    def _manifold(self, vertices: Array) -> Manifold:
        whole = None
        for faces, is_cavity in self.shells:
            shell = _part(Shape(vertices, self.shape.faces), faces)
            body = Manifold(Mesh64(np.ascontiguousarray(shell.vertices), shell.faces.astype(np.uint64)))
            whole = body if whole is None else whole - body if is_cavity else whole + body
        return whole


def piece_volume(piece: Shape) -> float:
    """The volume of a piece that `Solid.without` has returned."""
    return float(_signed_volumes(piece).sum())


def _pieces(shape: Shape) -> list[Shape]:
    """The connected components of a solid's surface, each cavity together with the smallest body around it."""
    if shape.is_cloud:
        return []
    links = np.hstack([shape.faces[:, :2].T, shape.faces[:, 1:].T])
    shells = [_part(shape, faces) for faces in members(groups(links, len(shape.vertices))[shape.faces[:, 0]])]
    volumes, bounds = np.array(list(map(piece_volume, shells))), np.array([shell.bounds() for shell in shells])
    pieces = {int(at): shells[at] for at in np.flatnonzero(volumes > 0)}
    for at in np.flatnonzero(volumes < 0):
        is_around = (bounds[:, 0] <= bounds[at, 0]).all(axis=1) & (bounds[:, 1] >= bounds[at, 1]).all(axis=1)
        if len(around := np.flatnonzero(is_around & (volumes > -volumes[at]))):
            body = int(around[volumes[around].argmin()])
            pieces[body] = joined([pieces[body], shells[at]])
    return list(pieces.values())


def joined(shapes: list[Shape]) -> Shape:
    """One mesh of the faces of several, in their order."""
    starts = np.cumsum([0, *(len(shape.vertices) for shape in shapes)])
    faces = [shape.faces + start for shape, start in zip(shapes, starts, strict=False)]
    return Shape(np.concatenate([shape.vertices for shape in shapes]), np.concatenate(faces))


def _part(shape: Shape, faces: Array) -> Shape:
    """The mesh of the faces with these numbers. Unlike `with_faces`, it takes no time for the vertices of others."""
    if len(faces) == len(shape.faces):
        return shape
    used, corners = np.unique(shape.faces[faces], return_inverse=True)
    return Shape(shape.vertices[used], corners.reshape(-1, 3))


def _flipped(faces: Array, which: Array) -> Array:
    return np.where(which[:, None], faces[:, ::-1], faces)


def _signed_volumes(shape: Shape) -> Array:
    return dots(shape.vertices[shape.faces[:, 0]] - shape.vertices[0], shape.area_vectors) / 3


@kernel
def _moves(faces: Array, normals: Array, wanted: Array, count: int) -> Array:
    """(count, 3): short moves of the vertices that take each face at least as far along its normal as is wanted.

    Each move is pushed in turn to meet the demand of each face around its vertex, as in Kaczmarz's method.
    """
    moves, most = np.zeros((count, 3)), np.zeros(count)
    for _ in range(_SWEEPS):
        for face in range(len(faces)):
            for corner in range(3):
                vertex, lack = faces[face, corner], wanted[face]
                most[vertex] = max(most[vertex], _MOST_GROWTH * lack)
                for axis in range(3):
                    lack -= moves[vertex, axis] * normals[face, axis]
                for axis in range(3):
                    moves[vertex, axis] += max(lack, 0.0) * normals[face, axis]
    for vertex in range(count):
        length = np.sqrt(moves[vertex, 0] ** 2 + moves[vertex, 1] ** 2 + moves[vertex, 2] ** 2)
        if length > most[vertex]:
            for axis in range(3):
                moves[vertex, axis] *= most[vertex] / length
    return moves
