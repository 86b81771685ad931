"""How the faces of a clean mesh are connected. Nothing here relies on the direction of the file's normals."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.meshes.shape import Shape


@dataclass(frozen=True)
class Topology:
    """The connectivity of a mesh of F faces and C components. A component is a set of faces joined by shared edges."""

    component: Array  # (F,) each face's component, numbered in order of appearance
    turn: Array  # (F,) +1 or -1: the signs of the normals that orient each component consistently, if it is orientable
    closed: Array  # (C,) whether each of the component's edges has exactly two faces
    rim: Array  # (C,) the length of the component's boundary, that is, of its edges that have only one face
    orientable: bool
    manifold: bool  # no edge has more than two faces, and the faces at each vertex form one fan

    @property
    def components(self) -> int:
        """The number of components."""
        return len(self.closed)

    @property
    def watertight(self) -> bool:
        """Whether every edge has exactly two faces."""
        return bool(self.closed.all())


def topology(shape: Shape) -> Topology:
    """Find the components of a clean mesh, their boundaries and a consistent orientation. The mesh must have faces."""
    start, end = shape.faces.ravel(), np.roll(shape.faces, -1, axis=1).ravel()
    keys = np.minimum(start, end) * len(shape.vertices) + np.maximum(start, end)
    component, turn, valence, orientable, fans = _join(start, keys, np.argsort(keys))
    count = component.max() + 1
    closed = np.bincount(component[np.flatnonzero(valence != 2) // 3], minlength=count) == 0
    lone = np.flatnonzero(valence == 1)
    lengths = np.linalg.norm(shape.vertices[start[lone]] - shape.vertices[end[lone]], axis=1)
    rim = np.bincount(component[lone // 3], lengths, minlength=count)
    return Topology(component, turn, closed, rim, orientable, bool(valence.max() <= 2 and fans == len(shape.vertices)))


@kernel
def _root(parent: Array, item: int) -> int:
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item


@kernel
def _unite(parent: Array, first: int, second: int) -> None:
    first, second = _root(parent, first), _root(parent, second)
    parent[max(first, second)] = min(first, second)


@kernel
def _join(start: Array, keys: Array, order: Array) -> tuple[Array, Array, Array, bool, int]:
    """Join the faces across their shared edges, by union-find over the half-edges.

    Half-edge h starts at the vertex `start[h]`, which is corner h of the flattened faces. `keys` identifies its edge,
    and `order` sorts the keys. Returns each face's component and sign, the number of faces at each half-edge's edge,
    whether the mesh is orientable, and the number of fans of faces around vertices.
    """
    face_count = len(start) // 3
    sides = np.arange(2 * face_count)  # 2f is the front of face f, and 2f + 1 its back
    corners = np.arange(len(start))
    valence = np.empty(len(start), np.int32)
    begin = 0
    while begin < len(order):
        first, stop = order[begin], begin + 1
        while stop < len(order) and keys[order[stop]] == keys[first]:
            other = order[stop]
            same_way = int(start[other] == start[first])
            for side in range(2):
                _unite(sides, first // 3 * 2 + side, other // 3 * 2 + (side ^ same_way))
                _unite(corners, first // 3 * 3 + (first + side) % 3, other // 3 * 3 + (other + (side == same_way)) % 3)
            stop += 1
        for position in range(begin, stop):
            valence[order[position]] = stop - begin
        begin = stop

    component, turn = np.empty(face_count, np.int64), np.empty(face_count, np.int8)
    count, orientable = 0, True
    for face in range(face_count):
        front = _root(sides, 2 * face)
        orientable &= front != _root(sides, 2 * face + 1)
        turn[face] = 1 - 2 * (front % 2)
        if front // 2 == face:
            component[face] = count
            count += 1
        else:
            component[face] = component[front // 2]
    fans = 0
    for corner in range(len(corners)):
        fans += corners[corner] == corner
    return component, turn, valence, orientable, fans
