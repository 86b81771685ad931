"""Alpha shapes of a point set (Edelsbrunner and Mücke 1994). Alpha is a radius."""

from collections.abc import Iterable

import numpy as np
from scipy.spatial import Delaunay

from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape

_OTHER_CORNERS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])


def alpha_shapes(points: Array, alphas: Iterable[float]) -> list[Shape]:
    """The alpha shape of `points` (n, 3) for each alpha. The points must be in general position.

    A surface has no faces if its alpha is too small, and an infinite alpha gives the convex hull. It consists of the
    triangles that bound the Delaunay tetrahedra of circumradius at most alpha, and of the singular triangles: those
    that belong to no such tetrahedron, but whose own smallest sphere is empty and has at most that radius. Without the
    singular triangles, every thin wall would vanish.
    """
    mesh = Delaunay(points)
    # List each triangle once, under the higher-numbered of its two tetrahedra. The neighbour -1 is the outside.
    owner, corner = np.nonzero(mesh.neighbors < np.arange(len(mesh.simplices))[:, None])
    other = mesh.neighbors[owner, corner]
    triangles = np.sort(mesh.simplices[owner[:, None], _OTHER_CORNERS[corner]], axis=1).astype(np.int64)
    apex = mesh.simplices[owner, corner]
    other_apex = np.where(other < 0, apex, mesh.simplices.sum(axis=1)[other] - triangles.sum(axis=1))
    with np.errstate(divide="ignore", invalid="ignore"):  # flat cells get no finite radius, and are never kept
        solid_radii = _tetrahedron_radii(points[mesh.simplices])
        centres, radii = _triangle_spheres(points[triangles])
    empty = (_lengths(points[apex] - centres) >= radii) & (_lengths(points[other_apex] - centres) >= radii)
    order = np.lexsort(triangles.T)  # Qhull's own order varies with rounding
    surfaces = []
    for alpha in alphas:
        kept = np.append((solid_radii <= alpha) | (alpha == np.inf), False)
        on_surface = (kept[owner] != kept[other]) | (~kept[owner] & ~kept[other] & empty & (radii <= alpha))
        surfaces.append(Shape(points, triangles[order[on_surface[order]]]))
    return surfaces


def _lengths(vectors: Array) -> Array:
    return np.sqrt(_dots(vectors, vectors))[:, 0]


def _dots(first: Array, second: Array) -> Array:
    return np.einsum("ij,ij->i", first, second)[:, None]


def _tetrahedron_radii(corners: Array) -> Array:
    a, b, c = (corners[:, number] - corners[:, 0] for number in (1, 2, 3))
    across = np.cross(b, c)
    centre = _dots(a, a) * across + _dots(b, b) * np.cross(c, a) + _dots(c, c) * np.cross(a, b)
    return _lengths(centre / (2 * _dots(a, across)))


def _triangle_spheres(corners: Array) -> tuple[Array, Array]:
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normal = np.cross(a, b)
    offset = np.cross(_dots(a, a) * b - _dots(b, b) * a, normal) / (2 * _dots(normal, normal))
    return corners[:, 0] + offset, _lengths(offset)
