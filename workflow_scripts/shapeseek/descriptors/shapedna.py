"""ShapeDNA: the start of the Laplace–Beltrami spectrum (Wang et al., section 3.1.2)."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.laplacian import eigenvalues, subdivided
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

_LEAST_COMPONENT = 0.01  # a component is left out if it has less than this fraction of the largest one's area
_MOST_COMPONENTS = 100
# In vertices per eigenvalue. A mesh with fewer than _COARSE is subdivided until it has at least _REFINED.
_COARSE, _REFINED = 4, 40


def shapedna(shape: Shape, *, count: int, divide_by_rank: bool) -> Array:
    """(count,): the smallest non-zero eigenvalues times the area. Invariant to scale and to isometries.

    Several components count as one surface: their spectra are merged, each without its zero. With `divide_by_rank`, the
    k-th value is divided by k.
    """
    pieces = manifold_pieces(shape, count)
    values = np.sort(np.concatenate([eigenvalues(piece, count) for piece in pieces]))[:count]
    values *= sum(piece.areas.sum() for piece in pieces)
    return values / np.arange(1, count + 1) if divide_by_rank else values


def manifold_pieces(shape: Shape, count: int) -> list[Shape]:
    """The shape's components as manifold meshes, each subdivided if it is too coarse for `count` eigenvalues.

    Only the 100 largest are kept, and none with less than 1% of the largest one's area. A non-manifold mesh is first
    replaced by the zero iso-surface of its distance field.
    """
    shape.require_surface("the spectrum")
    shape = shape.fitted()
    links = topology(shape)
    if not links.manifold:
        from shapeseek.geometry.isosurface import zero_isosurface  # scikit-image is slow to import

        shape = zero_isosurface(shape)
        links = topology(shape)
    areas = np.bincount(links.component, shape.areas)
    kept = np.argsort(-areas, kind="stable")[:_MOST_COMPONENTS]
    kept = kept[areas[kept] >= _LEAST_COMPONENT * areas.max()]
    return [_fine(shape.with_faces(shape.faces[links.component == number]), count) for number in kept]


def _fine(component: Shape, count: int) -> Shape:
    if len(component.vertices) < _COARSE * count:
        while len(component.vertices) < _REFINED * count:
            component = subdivided(component)
    return component
