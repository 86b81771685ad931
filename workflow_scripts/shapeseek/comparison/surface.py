"""A shape made ready for comparison: in its principal axes, with a root mean square radius of 1."""

from functools import cached_property

import numpy as np

from shapeseek.comparison.facets import Facets, facets_of
from shapeseek.comparison.gauges import gauge_of
from shapeseek.comparison.probes import Probes, area_probes, centre_probes, vertex_probes
from shapeseek.comparison.rounding import rounding_error
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import ASIDE, Bvh, build_bvh, nearest
from shapeseek.geometry.moments import Moments, moments
from shapeseek.meshes.shape import Shape

# A file may have been converted from one with six digits, or moved since it was rounded, and then its numbers no longer
# show that. So every vertex may be off by this share of the diameter.
_UNSEEN_ROUNDING = 5e-6
_MOST_SAG = 0.02  # of the diameter
_SAMPLES, _OUTLINE_POINTS = 256, 4096


class Surface:
    """A shape with the facets, the search tree and the sets of points that comparisons need, each made on first use.

    `original` is the shape as it was read. Everything else is in the frame of `shape`, its normalised copy.
    """

    def __init__(self, shape: Shape) -> None:
        self.original = shape

    @cached_property
    def moments(self) -> Moments:
        """The moments of the original, which define the normalised frame."""
        return moments(self.original)

    @cached_property
    def shape(self) -> Shape:
        """The normalised shape."""
        return self.moments.normalised(self.original)

    @cached_property
    def to_file(self) -> Array:
        """(4, 4): the transform that takes column vectors from the normalised frame to the file's coordinates."""
        transform = np.eye(4)
        transform[:3, :3], transform[:3, 3] = self.moments.axes * self.moments.radius, self.moments.centre
        return transform

    @property
    def spreads(self) -> Array:
        """(3,): the standard deviations along the principal axes."""
        return self.moments.proportions[:3]

    @property
    def diameter(self) -> float:
        """Twice the distance of the farthest vertex from the centre."""
        return float(2 * np.exp(self.moments.proportions[5]))

    @cached_property
    def rounding(self) -> float:
        """How far the rounding of the file's numbers may have moved a vertex."""
        return self._seen_rounding + _UNSEEN_ROUNDING * self.diameter

    @cached_property
    def _seen_rounding(self) -> float:
        return rounding_error(self.original) / self.moments.radius

    @cached_property
    def facets(self) -> Facets:
        """The flat facets, and their sag."""
        return facets_of(self.shape, self._seen_rounding + _UNSEEN_ROUNDING / 20 * self.diameter)

    @cached_property
    def sag(self) -> Array:
        """(F,): about how far the true surface lies from each face, capped at 2% of the diameter."""
        return np.minimum(self.facets.sag, _MOST_SAG * self.diameter)

    @cached_property
    def mean_sag(self) -> float:
        """The mean of the sag, weighted by area. It is 0 for a cloud."""
        return 0.0 if self.shape.is_cloud else float(self.sag @ self.shape.areas / self.shape.areas.sum())

    @cached_property
    def gauge(self) -> Array:
        """A few lengths with bounds on their errors. See `comparison.gauges`."""
        return gauge_of(self)

    @cached_property
    def tree(self) -> Bvh:
        """The bounding volume hierarchy of the faces, or that of a cloud's points."""
        if self.shape.is_cloud:
            return build_bvh(np.repeat(self.shape.vertices[:, None], 3, axis=1))
        return build_bvh(self.shape.vertices[self.shape.faces], self.facets.heights + self.facets.bands[:, ASIDE])

    @cached_property
    def bands(self) -> Array:
        """(F, 9): the bands of the faces, in the order of the tree."""
        return self.facets.bands[self.tree.order]

    @cached_property
    def vertex_probes(self) -> Probes:
        """Every vertex, once for each true face that it belongs to."""
        return vertex_probes(self.shape, self.facets)

    @cached_property
    def samples(self) -> Probes:
        """Up to 256 probes, spread evenly over the shape and in random order, for quick estimates of a fit."""
        return (self.vertex_probes if self.shape.is_cloud else area_probes(self.shape, _SAMPLES)).some(_SAMPLES)

    @cached_property
    def landmarks(self) -> Probes:
        """The few probes with which an alignment starts. Vertices are dense on small features, so those count too."""
        return self.samples.at(slice(40)).joined(self.vertex_probes.some(56))

    @cached_property
    def probes(self) -> Probes:
        """All that a full comparison checks: the vertices, the centres of the faces, and the samples."""
        if self.shape.is_cloud:
            return self.vertex_probes
        probes = self.vertex_probes.joined(centre_probes(self.shape)).joined(self.samples).excused(slice(None))
        return probes.at(np.argsort(np.argsort(self.tree.order)[probes.faces], kind="stable"))  # neighbours in a row

    @cached_property
    def corners(self) -> Array:
        """(n, 3): the vertices at which three true faces meet. Every tessellation of a part has those."""
        points, counts = np.unique(self.vertex_probes.points, axis=0, return_counts=True)
        return points[counts >= 3]

    def beyond_rims(self, distance: float) -> Array:
        """(n, 3): for each edge that has only one face, a point beyond its middle, by `distance` more than its band."""
        first, second, faces = self._edges(self.facets.is_open)
        outwards = np.cross(second - first, self.shape.area_vectors[faces])
        lengths = (distance + 1.5 * self.facets.bands[faces, ASIDE]) / (np.linalg.norm(outwards, axis=1) + 1e-300)
        return (first + second) / 2 + lengths[:, None] * outwards

    def probes_near(self, points: Array) -> Probes:
        """The probes on the mesh that are nearest to these points (n, 3)."""
        feet, faces = nearest(points, self.tree)
        return Probes(feet, self.tree.order[faces], np.zeros((len(feet), 3), bool)).excused(slice(None))

    @cached_property
    def outline(self) -> Array:
        """(n, 3): points along the sharp edges, because those show a part's holes and slots best.

        A shape without sharp edges gives points all over its surface instead.
        """
        if self.shape.is_cloud:
            return self.shape.vertices
        first, second, faces = self._edges(self.facets.is_sharp)
        if len(faces) == 0:
            return area_probes(self.shape, _OUTLINE_POINTS).points
        totals = np.cumsum(lengths := np.linalg.norm(second - first, axis=1))
        places = (np.arange(_OUTLINE_POINTS) + 0.5) / _OUTLINE_POINTS * totals[-1]
        edges = np.searchsorted(totals, places)
        return first[edges] + (second - first)[edges] * ((totals[edges] - places) / lengths[edges])[:, None]

    def _edges(self, is_chosen: Array) -> tuple[Array, Array, Array]:
        """The starts (n, 3), the ends (n, 3) and the faces (n,) of the edges that the mask (F, 3) chooses."""
        faces, sides = np.nonzero(is_chosen)
        first, second = (self.shape.vertices[self.shape.faces[faces, (sides + step) % 3]] for step in (0, 1))
        return first, second, faces
