"""A simplified copy of a shape, for the web page's interactive 3D view."""

import numpy as np

from shapeseek.geometry.rendering import point_glyphs
from shapeseek.meshes.shape import Shape

_MOST_FACES = 80_000
_MOST_POINTS = 6000


def preview(shape: Shape, up: str) -> bytes:
    """The shape as a mesh of at most 80,000 faces, in the little-endian binary format that the page reads.

    The bytes hold the number of vertices as uint32, the vertices as float32 (V, 3), and the faces as uint32 (F, 3). The
    vertices lie within the unit sphere, with the `up` axis rotated onto Z. A cloud's points become small octahedra.
    """
    shape = shape.fitted()
    if shape.is_cloud:
        shape = point_glyphs(Shape.cloud(np.random.default_rng(0).permutation(shape.vertices)[:_MOST_POINTS]))
    cells = 256
    while len(shape.faces) > _MOST_FACES:
        shape, cells = clustered(shape, cells), int(cells / 1.5)
    vertices = np.roll(shape.vertices, 2 - "xyz".index(up), axis=1) / np.linalg.norm(shape.vertices, axis=1).max()
    return len(vertices).to_bytes(4, "little") + vertices.astype("<f4").tobytes() + shape.faces.astype("<u4").tobytes()


def clustered(shape: Shape, cells: int) -> Shape:
    """Simplify a mesh by merging the vertices in each cell of a grid that has `cells` cells along each axis."""
    keys = np.rint((shape.vertices + 0.5) * cells).astype(np.int64) @ (1, 512, 512**2)
    _, merged, counts = np.unique(keys, return_inverse=True, return_counts=True)
    vertices = np.column_stack([np.bincount(merged, column) / counts for column in shape.vertices.T])
    faces = merged[shape.faces]
    return Shape(vertices, np.unique(np.sort(faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]), axis=0))
