"""ShapeDNA: the start of the Laplace–Beltrami spectrum (Wang et al., section 3.1.2)."""

import numpy as np

from shapeseek.arrays import Array
from shapeseek.meshes.laplacian import eigenvalues, subdivided
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

_LEAST_COMPONENT = 0.01  # of the largest one's area
_MOST_COMPONENTS = 100
_COARSE, _REFINED = 4, 40  # vertices for each eigenvalue: a mesh under the first is subdivided up to the second


def shapedna(shape: Shape, *, count: int, divide_by_rank: bool) -> Array:
    """(count,): the smallest non-zero eigenvalues times the area. Invariant to scale and to isometries.

    A non-manifold mesh is replaced by the zero iso-surface of its distance field. Several components count as one
    surface: their spectra are merged, each without its zero. Specks, and all but the 100 largest, are left out.
    """
    shape.require_surface("ShapeDNA")
    shape = shape.fitted()
    links = topology(shape)
    if not links.manifold:
        from shapeseek.fields.isosurface import zero_isosurface  # scikit-image is slow to import

        shape = zero_isosurface(shape)
        links = topology(shape)
    areas = np.bincount(links.component, shape.areas)
    kept = np.argsort(-areas, kind="stable")[:_MOST_COMPONENTS]
    kept = kept[areas[kept] >= _LEAST_COMPONENT * areas.max()]
    spectra = [_spectrum(shape.with_faces(shape.faces[links.component == number]), count) for number in kept]
    values = np.sort(np.concatenate(spectra))[:count] * areas[kept].sum()
    return values / np.arange(1, count + 1) if divide_by_rank else values


def _spectrum(component: Shape, count: int) -> Array:
    if len(component.vertices) < _COARSE * count:
        while len(component.vertices) < _REFINED * count:
            component = subdivided(component)
    return eigenvalues(component, count)
