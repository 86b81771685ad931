"""Shapes that a program holds in memory: trimesh's objects, and arrays."""

import os
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.formats.clouds import cloud_of, points_of
from shapeseek.meshes.formats.polygons import triangulate
from shapeseek.meshes.limits import check_faces
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.shape import Shape

if TYPE_CHECKING:
    from trimesh import Geometry

# All that a caller may pass as a shape: whatever `shape_of` accepts.
ShapeLike: TypeAlias = "str | os.PathLike[str] | Shape | Geometry | tuple[ArrayLike, ArrayLike] | ArrayLike"


def shape_of(item: object) -> Shape:
    """A clean shape from the path of a file, or from an object in memory.

    The object may be a trimesh scene, anything with `vertices` and optionally `faces`, a pair of those two arrays, or
    an array of points. Faces of more than three corners are triangulated. Without faces, the result is a point cloud.
    """
    if isinstance(item, str | os.PathLike):
        return read_shape(item)
    if hasattr(item, "graph") and hasattr(item, "to_mesh"):
        item = item.to_mesh()
    if hasattr(item, "vertices"):
        item = (item.vertices, getattr(item, "faces", ()))
    try:
        vertices, faces = item if isinstance(item, tuple | list) and len(item) == 2 else (item, ())
        points, corners = points_of(np.asarray(vertices)), np.asarray(faces)
    except (ValueError, TypeError) as error:
        raise ShapeError(f"not a shape: {error}") from error
    if corners.size == 0:
        return clean(cloud_of(points))
    if corners.ndim != 2 or corners.shape[1] < 3 or corners.dtype.kind not in "fiu":
        raise ShapeError(f"the faces are {corners.dtype} of shape {corners.shape}, not vertex numbers of shape (n, 3)")
    check_faces(len(corners))
    return clean(Shape(points, triangulate(points, corners.ravel(), np.full(len(corners), corners.shape[1]))))


def ply_bytes(shape: Shape) -> bytes:
    """The shape as a binary PLY file. The coordinates are float64, so no digit is lost."""
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(shape.vertices)}"]
    lines += [f"property double {axis}" for axis in "xyz"]
    lines += [] if shape.is_cloud else [f"element face {len(shape.faces)}", "property list int int vertex_indices"]
    faces = np.column_stack([np.full(len(shape.faces), 3), shape.faces]).astype("<i4")
    return "\n".join([*lines, "end_header\n"]).encode() + shape.vertices.astype("<f8").tobytes() + faces.tobytes()
