"""One of the two shapes of a comparison, and the distances from points on it to the other."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from shapeseek.comparison.surface import Surface
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import Bvh, build_bvh, nearest
from shapeseek.meshes.shape import Shape

_GIVE = 1.3  # the sag is only estimated, so a face may deviate by this many times as much
_FLAT = 2e-3  # radians; faces that meet at a smaller bend belong to one facet
_SHARP = np.radians(35)
_PARALLEL = 0.98  # the cosine of the largest angle at which two directions count as one
_NEIGHBOUR = (
    8  # a place on a sampled surface is hardly ever as far from all points as a point is from its eighth nearest
)


class Probes(NamedTuple):
    """Points (n, 3) on a side, and the numbers (n,) of the faces that they lie on."""

    points: Array
    faces: Array

    def at(self, chosen: Array | slice) -> "Probes":
        """The probes that an index, a mask or a slice chooses."""
        return Probes(self.points[chosen], self.faces[chosen])

    @staticmethod
    def joined(*sets: "Probes") -> "Probes":
        """The probes of several sets, one set after the other."""
        return Probes(np.concatenate([one.points for one in sets]), np.concatenate([one.faces for one in sets]))


class Borders(NamedTuple):
    """The E edges at which two flat facets meet."""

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
    sag: Array  # (k, n): how much of a distance the facets of both sides can explain


class Side:
    """A shape in its principal axes, and in a unit of length that it shares with the other side.

    `from_file` (4, 4) takes the file's coordinates into this frame. A point cloud is treated as a mesh whose triangles
    have shrunk to its points, and the spacing of those points takes the place of the sag.
    """

    def __init__(self, surface: Surface, radius: float) -> None:
        """`radius` is the shape's root mean square radius in the shared unit."""
        self._surface, self.radius = surface, radius
        self.shape = Shape(surface.shape.vertices * radius, surface.shape.faces)
        self.vertices, self.is_cloud = self.shape.vertices, self.shape.is_cloud
        self.faces = np.repeat(np.arange(len(self.vertices)), 3).reshape(-1, 3) if self.is_cloud else self.shape.faces
        self.from_file = np.eye(4)
        self.from_file[:3, :3] = surface.moments.axes.T * radius / surface.moments.radius
        self.from_file[:3, 3] = -self.from_file[:3, :3] @ surface.moments.centre

    @cached_property
    def rounding(self) -> float:
        """How far the rounding of the file's numbers may have moved a vertex."""
        largest = np.abs(self._surface.original.vertices).max()
        return float(2e-6 * largest * self.radius / self._surface.moments.radius + 1e-5 * self.radius)

    @cached_property
    def normals(self) -> Array:
        """(F, 3): unit normals, which may point inwards or outwards. They are zero for a cloud."""
        if self.is_cloud:
            return np.zeros_like(self.vertices)
        return self.shape.area_vectors / (self.shape.areas[:, None] + 1e-300)

    @cached_property
    def sag(self) -> Array:
        """(F,): how far the true surface may be from each face."""
        if not self.is_cloud:
            return _GIVE * self._surface.sag * self.radius
        spacing = KDTree(self.vertices).query(self.vertices, [min(_NEIGHBOUR + 1, len(self.vertices))])[0][:, 0]
        usual = np.median(spacing)
        return _GIVE * np.clip(spacing, usual, 3 * usual)

    @cached_property
    def rim_sag(self) -> Array:
        """(F,): the largest sag of the faces that touch each face. The rim of a flat face may follow a curved one."""
        return spread_to_neighbours(self.sag, self.faces)

    @cached_property
    def borders(self) -> Borders:
        """The edges between the facets. A cloud has none."""
        faces = self.shape.faces
        start, end = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
        keys = np.minimum(start, end) * len(self.vertices) + np.maximum(start, end)
        order = np.argsort(keys)
        shared = np.flatnonzero(np.diff(keys[order]) == 0)
        halves = np.array([order[shared], order[shared + 1]])
        pairs, ends = halves // 3, np.array([start[halves[0]], end[halves[0]]])
        cosines = np.einsum("ij,ij->i", *self.normals[pairs])
        bends = np.arccos(np.clip(np.where(start[halves[1]] == ends[0], -cosines, cosines), -1, 1))
        is_flat = bends < _FLAT
        facet = groups(pairs[:, is_flat], len(faces))
        pairs, ends = pairs[:, ~is_flat], ends[:, ~is_flat]
        areas = np.bincount(facet, self.shape.areas)[facet[pairs]]
        return Borders(ends, pairs, areas, np.linalg.norm(np.subtract(*self.vertices[ends]), axis=1), bends[~is_flat])

    @property
    def sharp_edges(self) -> Array:
        """(n, 2): the vertex numbers of the edges that a drawing would show."""
        return self.borders.ends[:, self.borders.bends > _SHARP].T

    @cached_property
    def _tree(self) -> "Locator":
        return Locator(self.vertices[self.faces])

    def locate(self, points: Array) -> tuple[Array, Array]:
        """For points (n, 3): the vectors (n, 3) that lead to them from their nearest points, and the faces of those."""
        return self._tree.locate(points)

    def over_area(self, count: int) -> Probes:
        """Probes spread evenly over the surface, in random order."""
        faces = stratified(np.ones(len(self.faces)) if self.is_cloud else self.shape.areas, count)
        return Probes(points_within(self.vertices[self.faces[faces]], np.random.default_rng(1)), faces)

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
        more_curved = np.where(self.sag[pairs[0]] >= self.sag[pairs[1]], *pairs)
        return Probes(start + np.random.default_rng(2).random((count, 1)) * (end - start), more_curved)

    def centres(self, faces: Array) -> Probes:
        """A probe at the centre of each of these faces."""
        return Probes(self.vertices[self.faces[faces]].mean(axis=1), faces)

    def gaps(self, probes: Probes, poses: Array, other: "Side") -> Gaps:
        """The distances from probes of this side to the other, for `poses` (k, 4, 4) that take this frame to that."""
        turns = poses[:, :3, :3].transpose(0, 2, 1)
        placed = probes.points @ turns + poses[:, None, :3, 3]
        offsets, faces = other.locate(placed.reshape(-1, 3))
        offsets, faces = offsets.reshape(placed.shape), faces.reshape(placed.shape[:2])
        distances, normals = np.sqrt(dots(offsets, offsets)), other.normals[faces]
        # Only a point that lies squarely over a parallel face is sure to be measured against its own counterpart.
        is_square = np.abs(dots(offsets, normals)) >= _PARALLEL * distances - other.rounding
        is_square &= np.abs(dots(self.normals[probes.faces] @ turns, normals)) > _PARALLEL
        sag = np.where(
            is_square, self.sag[probes.faces] + other.sag[faces], self.rim_sag[probes.faces] + other.rim_sag[faces]
        )
        return Gaps(placed, offsets, distances, faces, sag)


class Locator:
    """Finds the nearest points on triangles with these `corners` (F, 3, 3), and names them by their own numbers."""

    def __init__(self, corners: Array) -> None:
        # The tree reorders its triangles along with their slack, which nearest points do not need.
        self._tree: Bvh = build_bvh(corners, np.arange(len(corners), dtype=np.float64))
        self._numbers = self._tree.slack.astype(np.int64)

    def locate(self, points: Array) -> tuple[Array, Array]:
        """As `Side.locate`."""
        feet, found = nearest(np.ascontiguousarray(points), self._tree)
        return points - feet, self._numbers[found]


def dots(first: Array, second: Array) -> Array:
    """The scalar products along the last axis."""
    return np.einsum("...i,...i->...", first, second)


def moved(points: Array, transform: Array) -> Array:
    """Points (..., 3) under a transform (4, 4)."""
    return points @ transform[:3, :3].T + transform[:3, 3]


def groups(links: Array, count: int) -> Array:
    """(count,): the number of each item's connected component, where `links` (2, n) join pairs of items."""
    return connected_components(sparse.coo_array((np.ones(links.shape[1]), links), (count, count)), False)[1]


def stratified(weights: Array, count: int) -> Array:
    """(count,): numbers of items in random order, each about as often as its share of the weights asks."""
    generator, ends = np.random.default_rng(0), np.cumsum(weights)
    places = (generator.permutation(count) + generator.random(count)) / count * ends[-1]
    return np.minimum(np.searchsorted(ends, places, side="right"), len(ends) - 1)


def points_within(corners: Array, generator: np.random.Generator) -> Array:
    """(n, 3): a random point in each triangle of `corners` (n, 3, 3)."""
    shares = generator.exponential(size=(len(corners), 3))
    return np.einsum("ij,ijk->ik", shares / shares.sum(axis=1, keepdims=True), corners)


def spread_to_neighbours(values: Array, faces: Array) -> Array:
    """(F,): for each face, the largest of the `values` (F,) of the faces that share a vertex with it."""
    at_vertex = np.zeros(faces.max() + 1)
    np.maximum.at(at_vertex, faces.ravel(), np.repeat(values, 3))
    return at_vertex[faces].max(axis=1)
