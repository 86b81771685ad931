"""A shape made ready for comparison: in its principal axes, with a root mean square radius of 1."""

from functools import cached_property

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.comparison.facets import Facets, facets_of
from shapeseek.geometry.bvh import Tree, nearest, tree_of
from shapeseek.geometry.moments import moments
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape

_MOST_SAG = 0.04  # of the reach: that of a circle of eleven sides
_SAMPLES, _PROBES = 8192, 256


class Surface:
    def __init__(self, shape: Shape) -> None:
        found = moments(shape)
        self.shape, self.spreads = found.normalised(shape), found.proportions[:3]
        self.vertices = self.shape.vertices
        self.radii = np.sqrt(np.einsum("ij,ij->i", self.vertices, self.vertices))
        self.reach = float(self.radii.max())

    @cached_property
    def corners(self) -> Array:
        return self.vertices[self.facets.is_corner]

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
    def landmarks(self) -> Array:
        """Some corners, which lie on the true surface and crowd on small features, and probes on the true planes."""
        some = self.corners if len(self.corners) else self.vertices
        is_plane = self.tree.slack[nearest(self.probes[:128], self.tree)[1]] == 0
        return np.vstack([self.probes[:128][is_plane], np.random.default_rng(0).permutation(some)[:192]])

    @cached_property
    def samples(self) -> Array:
        """Points between the corners: all over the surface, and one on each face, however small."""
        if self.shape.is_cloud:
            return self.vertices[:0]
        others = self.vertices[~self.facets.is_corner]
        return np.vstack([self.probes, others, sum(self.shape.corners()) / 3, surface_points(self.shape, _SAMPLES)[0]])

    @cached_property
    def facets(self) -> Facets:
        return facets_of(self.shape)

    @cached_property
    def sag(self) -> Array:
        return np.minimum(self.facets.sag, _MOST_SAG * self.reach)

    @cached_property
    def mean_sag(self) -> float:
        return 0.0 if self.shape.is_cloud else float(self.sag @ self.shape.areas / self.shape.areas.sum())

    @cached_property
    def outline(self) -> Array:
        """Points along the sharp edges, which show a part's holes and slots best, or else on the surface."""
        first, second = self.vertices[self.facets.sharp_edges]
        if len(first) == 0:
            return self.vertices if self.shape.is_cloud else self.samples[-_SAMPLES:]
        totals = np.cumsum(lengths := np.linalg.norm(second - first, axis=1))
        places = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * totals[-1]
        edges = np.searchsorted(totals, places)
        return first[edges] + (second - first)[edges] * ((totals[edges] - places) / lengths[edges])[:, None]

    def has_tessellation_of(self, other: "Surface") -> bool:
        """Rounding may split or join a few facets."""
        return abs(self.facets.count - other.facets.count) <= 0.02 * self.facets.count
