"""Geomview's OFF, with its colour, normal and texture variants and ModelNet's fused header (`OFF490 518 0`)."""

import re

import numpy as np

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.polygons import ranges, triangulate
from shapeseek.meshes.formats.text import scan, text_start
from shapeseek.meshes.shape import Shape

_HEADER = re.compile(rb"(?:\s|#[^\r\n]*+)*+(?P<keyword>(?:ST)?C?N?C?OFF)?(?P<binary>\s+BINARY)?", re.IGNORECASE)


def parse(data: bytes) -> Shape:
    """The mesh in the bytes of a text OFF file, with its polygons triangulated."""
    header = _HEADER.match(data, text_start(data))
    assert header is not None  # the pattern matches even the empty string
    if header["binary"]:
        raise ShapeError("binary OFF is not supported; save it as text OFF or as PLY")
    lines = scan(data, header.end())
    if len(lines) == 0:
        raise ShapeError("no geometry")
    counts = lines.values[: lines.starts[1]][:2]
    if len(counts) < 2 or not (np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))).all():
        raise ShapeError("the counts after OFF are missing" if header["keyword"] else "not a mesh: no OFF header")
    vertex_count, face_count = map(int, counts)
    if vertex_count > len(data):
        raise ShapeError(f"the counts cannot fit the file: {vertex_count} vertices in {len(data)} bytes")
    found = len(lines) - 1
    if found < vertex_count:
        raise ShapeError(f"fewer vertices than its header says ({found} of {vertex_count})")
    if found < vertex_count + face_count:
        raise ShapeError(f"fewer faces than its header says ({found - vertex_count} of {face_count})")

    vertices = lines.points(np.arange(1, 1 + vertex_count))
    rows = np.arange(1 + vertex_count, len(lines))
    sizes = lines.values[lines.starts[rows]]
    whole = (sizes >= 0) & (sizes < lines.widths(rows)) & (sizes == np.floor(sizes))
    lines.refuse(rows[face_count:], (whole & (sizes >= 3))[face_count:], "more faces than its header says")
    rows, sizes = rows[:face_count], sizes[:face_count]
    lines.refuse(rows, ~whole[:face_count], "a face has fewer corners than it says")
    sizes = sizes.astype(np.int64)
    return Shape(vertices, triangulate(vertices, lines.values[ranges(lines.starts[rows] + 1, sizes)], sizes))
