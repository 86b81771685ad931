"""A mesh's flat facets, and how far each may lie from the curved surface that it approximates.

A *facet* is a connected set of coplanar triangles, and that distance is its *sag*. Splitting a triangle changes neither
the facets nor their sag, so a subdivided copy is judged in the same way as its original.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape

_FLAT = 2e-3  # radians; faces that meet at a smaller bend belong to one facet
# A sharper bend is a real edge of the part, so that a hexagon or an octagon is not taken for a coarse circle.
_SMOOTH = np.radians(40)
_UNEVEN = 4  # a facet this many times as wide as its neighbour is a true plane, and does not approximate a curve


@dataclass(frozen=True)
class Facets:
    """What `facets_of` finds in a mesh of V vertices and F faces. `count` is the number of its facets."""

    count: int
    sag: Array  # (F,): the sag of the facet that each face belongs to
    is_corner: Array  # bool (V,): whether three or more facets meet there. Exporters put these on the true surface.
    sharp_edges: Array  # (2, E): the vertex numbers of the two ends of each edge that bends by 40° or more
    euler: int | None  # the Euler characteristic, or None unless the mesh is watertight. Each through hole takes 2 off.


def facets_of(shape: Shape) -> Facets:
    """Find a clean mesh's facets and estimate their sag. A point cloud has none, and all its points are corners."""
    vertex_count, face_count = len(shape.vertices), len(shape.faces)
    if shape.is_cloud:
        return Facets(0, np.zeros(0), np.ones(vertex_count, bool), np.zeros((2, 0), np.int64), None)
    ends, faces, bends = _joints(shape)
    flat = faces[:, bends < _FLAT]
    count, facet_of = connected_components(sparse.coo_array((np.ones(flat.shape[1]), flat), (face_count,) * 2), False)
    facet_of = facet_of.astype(np.int64)
    lengths = np.linalg.norm(np.subtract(*shape.vertices[ends]), axis=1)
    sag = _sag(facet_of[faces], lengths, bends, np.bincount(facet_of, shape.areas))
    meetings = sparse.csr_array((np.ones(3 * face_count), (shape.faces.ravel(), np.repeat(facet_of, 3))))
    euler = vertex_count - face_count // 2 if 2 * len(bends) == 3 * face_count else None
    return Facets(count, sag[facet_of], np.diff(meetings.indptr) >= 3, ends[:, bends >= _SMOOTH], euler)


def _joints(shape: Shape) -> tuple[Array, Array, Array]:
    """For the E edges at which faces meet: their ends (2, E), their faces (2, E) and their bends (E,) in radians."""
    start, end = shape.faces.ravel(), np.roll(shape.faces, -1, axis=1).ravel()
    keys = np.minimum(start, end) * len(shape.vertices) + np.maximum(start, end)
    order = np.argsort(keys)
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    halves = np.array([order[shared], order[shared + 1]])
    faces, ends = halves // 3, np.array([start[halves[0]], end[halves[0]]])
    cosines = np.einsum("ij,ij->i", *shape.area_vectors[faces]) / np.prod(shape.areas[faces], axis=0)
    return ends, faces, np.arccos(np.clip(np.where(start[halves[1]] == ends[0], -cosines, cosines), -1, 1))


def _sag(facets: Array, lengths: Array, bends: Array, areas: Array) -> Array:
    """Estimate each facet's sag from its width and from the angles at which it meets its neighbours.

    If chords of length h approximate an arc, and turn by θ from each to the next, then each lies up to hθ/8 from the
    arc. `facets` (2, E), `lengths` and `bends` describe the edges, and `areas` has an entry for each facet.
    """
    count, apart = len(areas), facets[0] != facets[1]
    keys, border = np.unique(facets[:, apart].min(axis=0) * count + facets[:, apart].max(axis=0), return_inverse=True)
    if len(keys) == 0:
        return np.zeros(count)
    pairs, length = np.array(np.divmod(keys, count)), np.bincount(border, lengths[apart])
    bend = np.bincount(border, (lengths * bends)[apart]) / length
    is_triangle = np.bincount(pairs.ravel(), minlength=count) <= 3
    widths = (areas * (1 + is_triangle))[pairs] / length
    is_curved = (bend < _SMOOTH) & (widths < _UNEVEN * widths[::-1])
    sags, sides = (widths * bend / 8)[is_curved], pairs[is_curved]
    is_sharp = np.broadcast_to(bend >= _SMOOTH, pairs.shape)
    total = np.minimum(np.bincount(sides, sags, count) / (2 - is_triangle), 3 * _largest(sides, sags, count))
    # A facet of a cone is farthest from the true surface at its wide end, so the length of the rim there sets its sag.
    rim = _largest(pairs[is_sharp], np.broadcast_to(length, pairs.shape)[is_sharp], count)
    total *= np.where(is_triangle, 1, np.clip(rim / (_largest(sides, widths[is_curved], count) + 1e-12), 1, 1.5) ** 2)
    # A facet with only one shallow bend meets a real edge of the part there, and does not approximate a curve.
    return total * (np.bincount(pairs[:, bend < _SMOOTH].ravel(), minlength=count) >= 2)


def _largest(groups: Array, values: Array, count: int) -> Array:
    largest = np.zeros(count)
    np.maximum.at(largest, groups, values)
    return largest
