"""A mesh's flat facets, and how they meet.

A *facet* is a connected set of coplanar triangles. Splitting a triangle changes neither the facets nor their sag, so a
subdivided copy is judged in the same way as its original.
"""

from dataclasses import dataclass

import numpy as np

from shapeseek.comparison.sag import BRANCHED, OPEN, SMOOTH, FacetedMesh, Sag, sag_of
from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.geometry.bvh import ABOVE, ASIDE, BAND_COLUMNS, IS_SLIVER
from shapeseek.meshes.shape import Shape

_MOST_NOISE = 0.02  # radians; rounding never excuses a larger bend within a facet
# A facet's normal says little if it is a triangle whose edges are all this many times its height, or if its height is
# less than this many times the rounding.
_SLIVER, _BLURRED = 4, 10
_HAIR = 1e-5  # a face that is narrower than this share of the shape's length may be missing from another export


@dataclass(frozen=True)
class Facets:
    """What `facets_of` finds in a mesh of V vertices and F faces. `count` is the number of its facets.

    The last five fields are those of `comparison.sag.Sag`.
    """

    count: int
    facet_of: Array  # (F,): the number of each face's facet
    is_corner: Array  # bool (V,): whether three facets meet there, or two at the rim of a sheet
    neighbours: Array  # (F, 3): the face beyond the edge from each corner to the next. It is negative if there is none.
    bends: Array  # (F, 3): the angle between the two faces at each of those edges, or π/2 if there are not two
    sag: Array
    bands: Array
    is_strip: Array
    rim_sag: float
    curving: float

    @property
    def heights(self) -> Array:
        """(F,): the most that each band reaches from its face, on either side."""
        return self.bands[:, ABOVE:ASIDE].max(axis=1)

    @property
    def is_sharp(self) -> Array:
        """bool (F, 3): which edges are real edges of the part."""
        return self.bends >= SMOOTH

    @property
    def is_open(self) -> Array:
        """bool (F, 3): which edges have only one face."""
        return self.neighbours == OPEN

    @property
    def is_watertight(self) -> bool:
        """Whether every edge has exactly two faces."""
        return bool(len(self.neighbours) and self.neighbours.min() >= 0)


def facets_of(shape: Shape, rounding: float) -> Facets:
    """Find a clean mesh's facets and estimate their sag. Each vertex may be off by the distance `rounding`.

    A point cloud has no facets. It gets an empty band for each point, and all its points are corners.
    """
    vertices, faces = shape.vertices, np.ascontiguousarray(shape.faces)
    if shape.is_cloud:
        bands = np.zeros((len(vertices), BAND_COLUMNS))
        bands[:, IS_SLIVER] = 1
        none = Sag(np.zeros(0), bands, np.zeros(0, bool), 0.0, 0.0)
        return Facets(0, faces[:, 0], np.ones(len(vertices), bool), faces, np.zeros((0, 3)), *none)
    start, end = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    keys = np.minimum(start, end) * len(vertices) + np.maximum(start, end)
    normals = shape.area_vectors / (shape.areas[:, None] + 1e-300)
    neighbours, bends = _joints(start, keys, np.argsort(keys), normals)
    lengths = np.linalg.norm(vertices[start] - vertices[end], axis=1).reshape(-1, 3)
    heights = 2 * shape.areas / lengths.max(axis=1)
    noise = 2 * rounding / (heights + 1e-300)
    facet_of, members, starts = _grown(np.argsort(-heights, kind="stable"), normals, noise, neighbours, bends)
    is_corner = _corners(faces, members, starts, start[neighbours.ravel() == OPEN], len(vertices))
    seeds = members[starts[:-1]]
    is_thin = (np.diff(starts) == 1) & (lengths[seeds].min(axis=1) > _SLIVER * heights[seeds])
    is_sliver = (is_thin | (heights[seeds] < _BLURRED * rounding))[facet_of]
    is_sliver |= heights < _HAIR * np.ptp(shape.bounds(), axis=0).max()
    mesh = FacetedMesh(vertices, faces, normals, noise, neighbours, bends, facet_of, members, starts, is_corner)
    return Facets(len(seeds), facet_of, is_corner, neighbours, bends, *sag_of(mesh, is_sliver, rounding))


@kernel
def _joints(start: Array, keys: Array, order: Array, normals: Array) -> tuple[Array, Array]:
    """`Facets.neighbours` and `Facets.bends`, from each half-edge's first vertex, its edge's key, and their order."""
    neighbours, bends = np.full((len(normals), 3), OPEN), np.full((len(normals), 3), np.pi / 2)
    begin = 0
    while begin < len(order):
        stop = begin + 1
        while stop < len(order) and keys[order[stop]] == keys[order[begin]]:
            stop += 1
        if stop - begin == 2:
            one, two = order[begin], order[begin + 1]
            cosine = _dot(normals, one // 3, two // 3) * (-1 if start[one] == start[two] else 1)
            neighbours[one // 3, one % 3], neighbours[two // 3, two % 3] = two // 3, one // 3
            bends[one // 3, one % 3] = bends[two // 3, two % 3] = np.arccos(min(max(cosine, -1.0), 1.0))
        elif stop - begin > 2:
            for at in range(begin, stop):
                neighbours[order[at] // 3, order[at] % 3] = BRANCHED
        begin = stop
    return neighbours, bends


@kernel
def _dot(vectors: Array, one: int, two: int) -> float:
    return vectors[one, 0] * vectors[two, 0] + vectors[one, 1] * vectors[two, 1] + vectors[one, 2] * vectors[two, 2]


@kernel
def _grown(order: Array, normals: Array, noise: Array, neighbours: Array, bends: Array) -> tuple[Array, Array, Array]:
    """Grow a facet from each face in `order` that is in none yet, over the faces that are parallel to that first one.

    Returns `facet_of`, `members` and `starts`, as in `FacetedMesh`.
    """
    facet_of, members, starts = np.full(len(order), -1), np.empty_like(order), np.zeros(len(order) + 1, np.int64)
    count = filled = 0
    for seed in order:
        if facet_of[seed] >= 0:
            continue
        facet_of[seed], members[filled], done = count, seed, filled
        filled += 1
        while done < filled:
            for side in range(3):
                other = neighbours[members[done], side]
                if other >= 0 and facet_of[other] < 0 and bends[members[done], side] < SMOOTH:
                    angle = min(noise[seed] + noise[other], _MOST_NOISE)
                    if abs(_dot(normals, seed, other)) > 1 - angle**2 / 2:
                        facet_of[other], members[filled] = count, other
                        filled += 1
            done += 1
        count += 1
        starts[count] = filled
    return facet_of, members, starts[: count + 1]


@kernel
def _corners(faces: Array, members: Array, starts: Array, on_rims: Array, vertex_count: int) -> Array:
    meetings, last = np.zeros(vertex_count, np.int64), np.full(vertex_count, -1)
    for vertex in on_rims:
        meetings[vertex] = 1
    for facet in range(len(starts) - 1):
        for at in range(starts[facet], starts[facet + 1]):
            for side in range(3):
                vertex = faces[members[at], side]
                meetings[vertex] += last[vertex] != facet
                last[vertex] = facet
    return meetings >= 3
