"""One of the two shapes of a comparison, and the distances from points on it to the other."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shapeseek.comparison.changes.points import dots, groups, locate, stratified
from shapeseek.comparison.probes import Probes, area_probes
from shapeseek.comparison.surface import Surface
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import DOUBT, HIDDEN
from shapeseek.meshes.shape import Shape

# A place on a sampled surface is hardly ever this many times as far from all points as those are from their neighbours.
_CLOUD_GIVE, _NEIGHBOUR = 1.3, 8
_FURTHER_PROBES = 1024
_ALWAYS_BELIEVED, _UNEVEN = 0.012, 3  # a sag in radii, and a multiple of the sag of the coarser facets


class Borders(NamedTuple):
    """The E edges at which two flat facets meet. At the rim of a sheet, one facet stands for both."""

    ends: Array  # (2, E): vertex numbers
    faces: Array  # (2, E): a triangle of each facet
    areas: Array  # (2, E): the areas of the two facets
    lengths: Array  # (E,)
    bends: Array  # (E,): the angle between the facets' normals, in radians


@dataclass(frozen=True)
class Gaps:
    """How far n probes are from the other side, under each of k poses. Vectors are in the frame of that side."""

    placed: Array  # (k, n, 3): the probes
    offsets: Array  # (k, n, 3): from the nearest points of the other side to the probes
    distances: Array  # (k, n)
    faces: Array  # (k, n): the faces of the nearest points
    sag: Array  # (k, n): the sum of the sags of the two faces
    patches: Array  # (n,): the smooth patches that the probes lie on


class Side:
    """A surface in its principal axes, and in a unit of length that it shares with the other side.

    `radius` is its root mean square radius in that unit, and `from_file` (4, 4) takes the file's coordinates into this
    frame. A point cloud is treated as a mesh whose triangles have shrunk to its points.
    """

    def __init__(self, surface: Surface, radius: float) -> None:
        self.surface, self.radius, self.rounding = surface, radius, surface.rounding * radius
        self.shape = Shape(surface.shape.vertices * radius, surface.shape.faces)
        self.vertices, self.is_cloud = self.shape.vertices, self.shape.is_cloud
        self.faces = np.repeat(np.arange(len(self.vertices)), 3).reshape(-1, 3) if self.is_cloud else self.shape.faces
        self.from_file = np.diag([radius, radius, radius, 1]) @ np.linalg.inv(surface.to_file)

    @cached_property
    def normals(self) -> Array:
        """(F, 3): unit normals, which may point inwards or outwards. A cloud's come from its points' neighbours."""
        if self.is_cloud:
            around = self.vertices[self._neighbours[1]]
            around -= around.mean(axis=1, keepdims=True)
            return np.linalg.eigh(around.mT @ around)[1][:, :, 0]
        return self.shape.area_vectors / (self.shape.areas[:, None] + 1e-300)

    @cached_property
    def sag(self) -> Array:
        """(F,): how far the true surface may be from each face. For a cloud, that follows from its spacing."""
        if not self.is_cloud:
            return np.minimum(self.surface.facets.sag, self._most_sag) * self.radius
        apart = self._neighbours[0][:, -1]
        usual = np.median(apart)
        return _CLOUD_GIVE * np.clip(apart, usual, 3 * usual)

    @cached_property
    def spacing(self) -> float:
        """The usual sag of a cloud, which is about the size of the gaps between its points. It is 0 for a mesh."""
        return float(np.median(self.sag)) if self.is_cloud else 0.0

    @property
    def is_free_form(self) -> bool:
        """Whether nearly all of a mesh's curved facets are single triangles. Those of cylinders and cones are not."""
        facet_of = self.surface.facets.facet_of
        sizes = np.bincount(facet_of)[facet_of[self.sag > 0]]
        return bool(np.count_nonzero(sizes == 1) > 0.9 * len(sizes))

    @property
    def doubt(self) -> Array:
        """(F,): how far the true surface may be from each face of a mesh, if its neighbours fail to show its curve."""
        return np.minimum(self.surface.facets.bands[:, [HIDDEN, DOUBT]].max(axis=1), self._most_sag) * self.radius

    @cached_property
    def borders(self) -> Borders:
        """The edges between the facets. A cloud has none."""
        facets = self.surface.facets
        own = np.arange(len(facets.neighbours))[:, None]
        other = np.where(facets.neighbours < 0, own, facets.neighbours)
        is_between = (other > own) & (facets.facet_of[other] != facets.facet_of[own]) & (facets.bends > 0)
        faces, corners = np.nonzero(is_between | (other == own))
        pairs = np.array([faces, other[faces, corners]])
        ends = self.faces[faces, [corners, (corners + 1) % 3]]
        areas = np.bincount(facets.facet_of, self.shape.areas)[facets.facet_of[pairs]]
        lengths = np.linalg.norm(np.subtract(*self.vertices[ends]), axis=1)
        return Borders(ends, pairs, areas, lengths, facets.bends[faces, corners])

    @cached_property
    def sharp_edges(self) -> Array:
        """(n, 2): the vertex numbers of the part's real edges, the rims of a sheet included."""
        facets = self.surface.facets
        faces, corners = np.nonzero(facets.is_sharp & (facets.neighbours < np.arange(len(facets.neighbours))[:, None]))
        return self.faces[faces, [corners, (corners + 1) % 3]].T

    @cached_property
    def _patches(self) -> Array:
        """(F,): the number of each face's smooth patch, which sharp edges bound. A cloud is one patch."""
        if self.is_cloud:
            return np.zeros(len(self.faces), np.int64)
        facets = self.surface.facets
        faces, corners = np.nonzero(~facets.is_sharp)
        return groups(np.array([faces, facets.neighbours[faces, corners]]), len(self.faces))

    @cached_property
    def _most_sag(self) -> float:
        """The largest sag that is believed, in radii.

        An exporter keeps all facets about equally near the true surface. One that seems far coarser than the others is
        a plane that meets its neighbours at a gentle angle, and it would hide real changes.
        """
        sag = self.surface.facets.sag
        return max(_ALWAYS_BELIEVED, _UNEVEN * float(np.quantile(sag[sag > 0], 0.9))) if sag.any() else 0.0

    @cached_property
    def _neighbours(self) -> tuple[Array, Array]:
        """The distances (V, k) and the numbers (V, k) of each point of a cloud itself and of its nearest neighbours."""
        return KDTree(self.vertices).query(self.vertices, list(range(1, min(_NEIGHBOUR + 1, len(self.vertices)) + 1)))

    def locate(self, points: Array) -> tuple[Array, Array]:
        """For points (n, 3): the vectors (n, 3) that lead to them from their nearest points, and the faces of those."""
        offsets, faces = locate(points / self.radius, self.surface.tree)
        return offsets * self.radius, faces

    def spread(self, values: Array) -> Array:
        """(F,): for each face, the largest of the `values` (F,), which are not negative, of the faces that touch it."""
        at_vertex, some = np.zeros(len(self.vertices), values.dtype), np.flatnonzero(values)
        np.maximum.at(at_vertex, self.faces[some].ravel(), np.repeat(values[some], 3))
        return at_vertex[self.faces].max(axis=1)

    def all_probes(self) -> Probes:
        """The probes that the verdict checks. Every face has some, and a mesh gets more all over."""
        probes = self.surface.probes
        probes = probes._replace(points=probes.points * self.radius)
        return probes if self.is_cloud else probes.joined(self.over_area(_FURTHER_PROBES))

    def over_area(self, count: int) -> Probes:
        """Probes spread evenly over the surface, in random order."""
        if self.is_cloud:
            return self.centres(stratified(np.ones(len(self.faces)), count))
        return area_probes(self.shape, count).some(count)

    def along_bends(self, count: int) -> Probes:
        """Probes on the borders of facets, in random order, and the denser the more the surface bends.

        They show holes, slots and corners far better than probes that are spread over the area. A fillet gets as many
        as the sharp edge that it replaces, however finely it is tessellated.
        """
        borders = self.borders
        if len(borders.bends) == 0:
            return self.over_area(count)
        edges = stratified(borders.lengths * borders.bends, count)
        (start, end), pairs = self.vertices[borders.ends[:, edges]], borders.faces[:, edges]
        more_curved = np.where(self.sag[pairs[0]] >= self.sag[pairs[1]], pairs[0], pairs[1])
        points = start + np.random.default_rng(2).random((count, 1)) * (end - start)
        return self.probes_at(points, more_curved)

    def probes_at(self, points: Array, faces: Array) -> Probes:
        """Probes at `points` (n, 3) within these `faces` (n,). Like samples, they need not lie on the true surface."""
        return Probes(points, faces, self.surface.samples.marks[:1].repeat(len(faces), axis=0))

    def centres(self, faces: Array) -> Probes:
        """A probe at the centre of each of these faces."""
        return self.probes_at(self.vertices[self.faces[faces]].mean(axis=1), faces)

    def gaps(self, probes: Probes, poses: Array, other: "Side") -> Gaps:
        """The distances from probes of this side to the other, for `poses` (k, 4, 4) that take this frame to that."""
        placed = probes.points @ poses[:, :3, :3].mT + poses[:, None, :3, 3]
        offsets, faces = other.locate(placed.reshape(-1, 3))
        offsets, faces = offsets.reshape(placed.shape), faces.reshape(placed.shape[:2])
        sag = self.sag[probes.faces] + other.sag[faces]
        return Gaps(placed, offsets, np.sqrt(dots(offsets, offsets)), faces, sag, self._patches[probes.faces])


def is_on_surface(probes: Probes) -> Array:
    """bool (n,): which probes are vertices that an exporter has put on the true surface."""
    return probes.marks[:, 0]
