"""A shape made ready for comparison: in its principal axes, with a root mean square radius of 1."""

from functools import cached_property

import numpy as np

from shapeseek.arrays import Array
from shapeseek.duplicates.tree import Tree, tree_of
from shapeseek.meshes.moments import moments
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape

_SMOOTH = np.radians(40)  # a sharper bend is an edge of the part, so a hexagon or an octagon is no coarse circle
_SAMPLES, _PROBES = 8192, 256


class Surface:
    def __init__(self, shape: Shape) -> None:
        found = moments(shape)
        self.shape, self.spreads = found.normalised(shape), found.proportions[:3]
        self.vertices = self.shape.vertices
        self.radii = np.sqrt(np.einsum("ij,ij->i", self.vertices, self.vertices))
        self.reach = float(self.radii.max())

    @property
    def counts(self) -> tuple[int, int]:
        return len(self.shape.faces), len(self.vertices)

    @cached_property
    def tree(self) -> Tree:
        if self.shape.is_cloud:
            return tree_of(np.repeat(self.vertices[:, None], 3, axis=1), np.zeros(len(self.vertices)))
        return tree_of(self.vertices[self.shape.faces], self.sag)

    @cached_property
    def normals(self) -> Array:
        """Of the tree's triangles; zero for a cloud."""
        a, b, c = self.tree.corners.transpose(1, 0, 2)
        vectors = np.cross(b - a, c - a)
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-300)

    @cached_property
    def probes(self) -> Array:
        """A few points, evenly spread and in random order."""
        some = self.vertices if self.shape.is_cloud else surface_points(self.shape, _PROBES)[0]
        return some[np.random.default_rng(0).permutation(len(some))[:_PROBES]]

    @cached_property
    def samples(self) -> Array:
        """Points between the vertices: all over the surface, and one on each face, however small."""
        if self.shape.is_cloud:
            return self.vertices[:0]
        return np.vstack([self.probes, sum(self.shape.corners()) / 3, surface_points(self.shape, _SAMPLES)[0]])

    @cached_property
    def sag(self) -> Array:
        """(F,): how far each face may lie from the curved surface that it stands for.

        A chord of length h on an arc that turns by θ from each chord to the next lies hθ/8 from it.
        """
        _, faces, lengths, bends = self._edges
        widths = 2 * self.shape.areas[faces] / lengths
        sags = np.where(bends < _SMOOTH, np.minimum(widths, 2 * widths[::-1]) * bends / 8, 0)
        return np.bincount(faces.ravel(), sags.ravel(), len(self.shape.faces)).astype(float)

    @cached_property
    def mean_sag(self) -> float:
        return 0.0 if self.shape.is_cloud else float(self.sag @ self.shape.areas / self.shape.areas.sum())

    @cached_property
    def outline(self) -> Array:
        """Points along the sharp edges, which show a part's holes and slots best, or else on the surface."""
        if self.shape.is_cloud:
            return self.vertices
        ends, _, lengths, bends = self._edges
        totals = np.cumsum(np.where(bends < _SMOOTH, 0, lengths))
        if not totals.any():
            return self.samples[-_SAMPLES:]
        places = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * totals[-1]
        edges = np.searchsorted(totals, places)
        first, second = self.vertices[ends[:, edges]]
        return first + (second - first) * ((totals[edges] - places) / lengths[edges])[:, None]

    @cached_property
    def euler(self) -> int | None:
        """The Euler characteristic of a watertight mesh. Each hole through it takes 2 away."""
        is_closed = 2 * len(self._edges[2]) == 3 * len(self.shape.faces) > 0
        return len(self.vertices) - len(self.shape.faces) // 2 if is_closed else None

    @cached_property
    def _edges(self) -> tuple[Array, Array, Array, Array]:
        """The ends (2, E), faces (2, E), lengths and bends of the edges at which faces meet."""
        start, end = self.shape.faces.ravel(), np.roll(self.shape.faces, -1, axis=1).ravel()
        keys = np.minimum(start, end) * len(self.vertices) + np.maximum(start, end)
        order = np.argsort(keys)
        shared = np.flatnonzero(np.diff(keys[order]) == 0)
        halves = np.array([order[shared], order[shared + 1]])
        faces, ends = halves // 3, np.array([start[halves[0]], end[halves[0]]])
        cosines = np.einsum("ij,ij->i", *self.shape.area_vectors[faces]) / np.prod(self.shape.areas[faces], axis=0)
        bends = np.arccos(np.clip(np.where(start[halves[1]] == ends[0], -cosines, cosines), -1, 1))
        return ends, faces, np.linalg.norm(np.subtract(*self.vertices[ends]), axis=1), bends
