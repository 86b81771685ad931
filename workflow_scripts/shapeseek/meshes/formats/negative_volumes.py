"""Cutting a slicer's negative volumes out of a solid, with Manifold."""

from collections.abc import Sequence

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.shape import Shape


def subtracted(solid: Shape, negatives: Sequence[Shape]) -> Shape:
    """What is left of `solid` outside all `negatives`. Raises `ShapeError` if a mesh that matters is not closed."""
    low, high = solid.bounds()
    near = [shape for shape in negatives if (shape.bounds()[0] < high).all() and (shape.bounds()[1] > low).all()]
    if not near:
        return solid
    rest = _manifold(solid, "its mesh")
    for negative in near:
        rest -= _manifold(negative, "the negative volume")
    mesh = rest.to_mesh64()
    return Shape(np.array(mesh.vert_properties[:, :3], np.float64), np.array(mesh.tri_verts, np.int64))


def _manifold(shape: Shape, what: str) -> Manifold:
    try:
        return _as_it_is(shape)
    except ManifoldError:  # its faces may merely not share their vertices
        try:
            return _as_it_is(clean(shape))
        except ManifoldError as error:
            cause = f"a negative volume cannot be subtracted, because {what} is not closed; repair it in the slicer"
            raise ShapeError(cause) from error


def _as_it_is(shape: Shape) -> Manifold:
    # A placement that mirrors a mesh turns it inside out.
    is_inverted = np.sum(shape.area_vectors * (shape.vertices[shape.faces[:, 0]] - shape.vertices[0])) < 0
    faces = shape.faces[:, ::-1] if is_inverted else shape.faces
    return Manifold(Mesh64(np.array(shape.vertices, np.float64, order="C"), np.array(faces, np.uint64, order="C")))
