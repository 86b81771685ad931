"""Wavefront OBJ. Only `v` and `f` lines matter, so materials are never opened."""

import numpy as np

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.polygons import ranges, triangulate
from shapeseek.meshes.formats.text import scan, text_start
from shapeseek.meshes.shape import Shape


def parse(data: bytes) -> Shape:
    """The mesh in the bytes of an OBJ file, with its polygons triangulated."""
    lines = scan(data, text_start(data))
    vertex_rows, face_rows = lines.led_by(b"v"), lines.led_by(b"f")
    if len(vertex_rows) == 0:
        raise ShapeError("not a mesh: no line gives a vertex" if len(lines) else "no geometry")
    vertices = lines.points(vertex_rows, skip=1)
    sizes = lines.widths(face_rows) - 1
    lines.refuse(face_rows, sizes < 3, "a face has fewer than three corners")
    corners = lines.values[ranges(lines.starts[face_rows] + 1, sizes)]
    if (corners < 0).any():  # these count back from the last vertex before the face
        read_so_far = np.repeat(np.searchsorted(vertex_rows, face_rows), sizes)
        corners = np.where(corners < 0, corners + read_so_far + 1, corners)
    return Shape(vertices, triangulate(vertices, corners - 1, sizes))
