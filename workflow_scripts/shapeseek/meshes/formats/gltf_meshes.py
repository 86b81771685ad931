"""The shape of one glTF mesh as a viewer first shows it, with its morph targets weighted and its skin posed."""

from collections.abc import Callable, Sequence
from itertools import count, takewhile

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.assembly import Assembly, Part
from shapeseek.meshes.formats.clouds import cloud_of
from shapeseek.meshes.formats.gltf_accessors import Accessors
from shapeseek.meshes.formats.gltf_schema import Mesh, Primitive
from shapeseek.meshes.formats.polygons import strip_triangles, vertex_numbers
from shapeseek.meshes.limits import FaceBudget
from shapeseek.meshes.shape import Shape

POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6  # the modes of a primitive; those between are lines
SURFACES = (_TRIANGLES, _STRIP, _FAN)


class MeshReader:
    """Builds the meshes of one file from their primitives of these `modes`, within the limit on faces."""

    def __init__(self, accessors: Accessors, modes: Sequence[int]) -> None:
        self._accessors, self._modes, self._budget = accessors, modes, FaceBudget()

    def shape(self, mesh: Mesh, weights: Sequence[float], joints: Array | None) -> Shape:
        """All primitives of a mesh as one shape.

        `weights` are those of the morph targets. `joints` (n, 4, 4) moves a skinned mesh from its bind pose into the
        scene, and is None for other meshes.
        """
        drawn = [item for item in mesh.primitives if item.mode in self._modes and "POSITION" in item.attributes]
        return Assembly([Part("", self._primitive(item, weights, joints)) for item in drawn]).whole()

    def _primitive(self, primitive: Primitive, weights: Sequence[float], joints: Array | None) -> Shape:
        accessors, draco = self._accessors, primitive.extensions.draco
        vertex_count = accessors.count(primitive.attributes["POSITION"])
        corner_count = vertex_count if primitive.indices is None else accessors.count(primitive.indices)
        self._budget.spend(corner_count // 3 if primitive.mode == _TRIANGLES else corner_count)
        decoded: dict[str, Array] = {}
        if draco:
            faces, decoded = accessors.decode_draco(draco, primitive.attributes)
            self._budget.spend(max(0, len(faces) - corner_count // 3))
            vertex_count = len(decoded["POSITION"])
            corners = np.arange(vertex_count) if primitive.mode == POINTS else faces.ravel()
        elif primitive.indices is None:
            corners = np.arange(vertex_count)
        else:
            corners = accessors.stored(primitive.indices, 1)[:, 0]
        corners = vertex_numbers(corners, vertex_count)
        rows: Array | slice = slice(None)
        if len(corners) < vertex_count or primitive.mode == POINTS:  # primitives may share one large table of vertices
            rows, corners = np.unique(corners, return_inverse=True)

        def attribute(name: str, width: int) -> Array:
            return decoded[name][rows] if name in decoded else accessors.floats(primitive.attributes[name], width, rows)

        vertices = attribute("POSITION", 3)
        for weight, target in zip(weights, primitive.targets, strict=False):
            if weight and "POSITION" in target:
                vertices = vertices + weight * accessors.floats(target["POSITION"], 3, rows)
        if joints is not None:
            sets = takewhile(lambda number: f"JOINTS_{number}" in primitive.attributes, count())
            vertices = _skinned(vertices, joints, list(sets), attribute)
        if primitive.mode == POINTS:
            return cloud_of(vertices)
        if not np.isfinite(vertices).all():
            raise ShapeError("a coordinate is not finite")
        return Shape(vertices, _triangles(corners, _TRIANGLES if draco else primitive.mode, len(vertices)))


def _triangles(corners: Array, mode: int, vertex_count: int) -> Array:
    if mode == _STRIP:
        return strip_triangles(corners, vertex_count)
    if mode == _FAN:
        return np.column_stack([corners[:1].repeat(len(corners[2:])), corners[1:-1], corners[2:]])
    if len(corners) % 3:
        raise ShapeError(f"damaged glTF: {len(corners)} corners do not make whole triangles")
    return corners.reshape(-1, 3)


def _skinned(vertices: Array, joints: Array, sets: Sequence[int], attribute: Callable[[str, int], Array]) -> Array:
    """Each vertex at the weighted mean of where its joints put it. A vertex without weights follows the first joint."""
    moved, totals = np.zeros_like(vertices), np.zeros(len(vertices))
    for number in sets:
        influences = zip(attribute(f"JOINTS_{number}", 4).T, attribute(f"WEIGHTS_{number}", 4).T, strict=True)
        for joint, weights in influences:
            rows = np.flatnonzero(weights)
            matrices = joints[joint[rows].astype(np.int64), :3]
            placed = np.einsum("nij,nj->ni", matrices[:, :, :3], vertices[rows]) + matrices[:, :, 3]
            moved[rows] += weights[rows, None] * placed
            totals += weights
    loose = totals == 0
    moved[loose], totals[loose] = vertices[loose] @ joints[0, :3, :3].T + joints[0, :3, 3], 1
    return moved / totals[:, None]
