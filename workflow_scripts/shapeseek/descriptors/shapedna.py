"""ShapeDNA: the start of the Laplace–Beltrami spectrum (Wang et al., section 3.1.2)."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.laplacian import eigenvalues, subdivided
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

_LEAST_COMPONENT = 0.01  # of the largest one's area
_MOST_COMPONENTS = 100
_COARSE, _REFINED = 4, 40  # vertices for each eigenvalue: a mesh under the first is subdivided up to the second


def shapedna(shape: Shape, *, count: int, divide_by_rank: bool) -> Array:
    """(count,): the smallest non-zero eigenvalues times the area. Invariant to scale and to isometries.

    Several components count as one surface: their spectra are merged, each without its zero.
    """
    pieces = manifold_pieces(shape, count)
    values = np.sort(np.concatenate([eigenvalues(piece, count) for piece in pieces]))[:count]
    values *= sum(piece.areas.sum() for piece in pieces)
    return values / np.arange(1, count + 1) if divide_by_rank else values


def manifold_pieces(shape: Shape, count: int) -> list[Shape]:
    """Connected manifold meshes, fine enough for `count` eigenvalues. Specks, and all past the 100th, are left out.

    A non-manifold mesh is replaced by the zero iso-surface of its distance field.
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
