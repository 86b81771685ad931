"""A shape made ready for comparison: in its principal axes, with a root mean square radius of 1."""

from functools import cached_property

import numpy as np

from shapeseek.comparison.facets import Facets, facets_of
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import Bvh, build_bvh, nearest
from shapeseek.geometry.moments import moments
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape

# The largest sag that is allowed, as a fraction of the reach. It is the sag of a circle drawn with eleven sides.
_MOST_SAG = 0.04
_SAMPLES, _SPARSE_SAMPLES = 8192, 256


class Surface:
    """A normalised shape, with the search tree and the sets of points that comparisons need, each made on first use.

    `shape` is the normalised shape, and `vertices` (V, 3) are its vertices. `radii` (V,) are their distances from the
    centre, and `reach` is the largest of those. `spreads` (3,) are the standard deviations along the principal axes.
    """

    def __init__(self, shape: Shape) -> None:
        self.original, self.moments = shape, (found := moments(shape))
        self.shape, self.spreads = found.normalised(shape), found.proportions[:3]
        self.vertices = self.shape.vertices
        self.radii = np.sqrt(np.einsum("ij,ij->i", self.vertices, self.vertices))
        self.reach = float(self.radii.max())

    @cached_property
    def corners(self) -> Array:
        """(n, 3): the vertices at which three or more facets meet, or all points of a cloud."""
        return self.vertices[self.facets.is_corner]

    @cached_property
    def tree(self) -> Bvh:
        """The bounding volume hierarchy of the faces, with their sag as its slack, or that of a cloud's points."""
        if self.shape.is_cloud:
            return build_bvh(np.repeat(self.vertices[:, None], 3, axis=1), np.zeros(len(self.vertices)))
        return build_bvh(self.vertices[self.shape.faces], self.sag)

    @cached_property
    def normals(self) -> Array:
        """(F, 3): the unit normals of the triangles, in the tree's order. They are zero for a cloud."""
        a, b, c = self.tree.corners.transpose(1, 0, 2)
        vectors = np.cross(b - a, c - a)
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-300)

    @cached_property
    def sparse_samples(self) -> Array:
        """(n, 3): up to 256 points, spread evenly over the shape and in random order, for quick estimates of a fit."""
        some = self.vertices if self.shape.is_cloud else surface_points(self.shape, _SPARSE_SAMPLES)[0]
        return some[np.random.default_rng(0).permutation(len(some))[:_SPARSE_SAMPLES]]

    @cached_property
    def landmarks(self) -> Array:
        """(n, 3): points that lie on the true surface, whatever the tessellation, for refining an alignment.

        They are sample points on faces without sag, and up to 192 corners. Corners are dense on small features, so
        those get weight in the fit.
        """
        some = self.corners if len(self.corners) else self.vertices
        is_plane = self.tree.slack[nearest(self.sparse_samples[:128], self.tree)[1]] == 0
        return np.vstack([self.sparse_samples[:128][is_plane], np.random.default_rng(0).permutation(some)[:192]])

    @cached_property
    def samples(self) -> Array:
        """(n, 3): the points other than corners that a full comparison checks. A cloud has none.

        They include the remaining vertices and the centre of every face, however small. The last 8,192 are spread
        evenly over the surface.
        """
        if self.shape.is_cloud:
            return self.vertices[:0]
        others = self.vertices[~self.facets.is_corner]
        centres = sum(self.shape.corners()) / 3
        return np.vstack([self.sparse_samples, others, centres, surface_points(self.shape, _SAMPLES)[0]])

    @cached_property
    def facets(self) -> Facets:
        """The flat facets of the normalised shape."""
        return facets_of(self.shape)

    @cached_property
    def sag(self) -> Array:
        """(F,): how far each face may lie from the true surface, capped at 4% of the reach."""
        return np.minimum(self.facets.sag, _MOST_SAG * self.reach)

    @cached_property
    def mean_sag(self) -> float:
        """The mean of the sag, weighted by area. It is 0 for a cloud."""
        return 0.0 if self.shape.is_cloud else float(self.sag @ self.shape.areas / self.shape.areas.sum())

    @cached_property
    def outline(self) -> Array:
        """(n, 3): points along the sharp edges, because those show a part's holes and slots best.

        A shape without sharp edges gives points all over its surface instead.
        """
        first, second = self.vertices[self.facets.sharp_edges]
        if len(first) == 0:
            return self.vertices if self.shape.is_cloud else self.samples[-_SAMPLES:]
        totals = np.cumsum(lengths := np.linalg.norm(second - first, axis=1))
        places = (np.arange(_SAMPLES) + 0.5) / _SAMPLES * totals[-1]
        edges = np.searchsorted(totals, places)
        return first[edges] + (second - first)[edges] * ((totals[edges] - places) / lengths[edges])[:, None]

    def has_tessellation_of(self, other: "Surface") -> bool:
        """Whether both have the same number of facets to within 2%, since rounding may split or join a few."""
        return abs(self.facets.count - other.facets.count) <= 0.02 * self.facets.count
