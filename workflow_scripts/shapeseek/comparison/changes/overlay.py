"""Two sides laid over each other, and where they are farther apart than rounding and facets explain."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapeseek.comparison.alignment import Placement
from shapeseek.comparison.changes.points import dots, inverses, moved
from shapeseek.comparison.changes.sides import Side, is_on_surface
from shapeseek.comparison.changes.twins import find_twins
from shapeseek.comparison.probes import Probes
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import EXCESS

_OVER_AREA = 1024
_SAFETY = 2.5  # probes may miss the place where two tessellations are farthest apart
_FACING, _COPLANAR = np.cos(np.radians(45)), np.cos(1e-3)


@dataclass(frozen=True)
class Sounding:
    """How far n probes of one side are from the other. Points and vectors are in the frame of their own side."""

    probes: Probes
    offsets: Array  # (n, 3): from the nearest points of the other side to the probes
    distances: Array  # (n,)
    faces: Array  # (n,): the other side's faces that are nearest
    cosines: Array  # (n,): of the angles between the planes of the two faces


@dataclass(frozen=True)
class Survey(Sounding):
    """A sounding, and what it means."""

    allowed: Array  # (n,): about how much of each distance rounding and facets can explain
    misfits: Array  # bool (n,): whether the other side's true surface cannot pass there, facing the same way
    is_changed: Array  # bool (n,): whether, besides, the distance itself shows that


class Overlay:
    """Side A (number 0) and side B (number 1), with the `pose` (4, 4) that takes the frame of B to that of A.

    A distance of up to `slack` is never a change. Points of neither side in particular are in the frame of A. `surveys`
    has one survey for each side, of all the faces that the other lacks. Every change has such faces on one side or both.
    `least_noise` is how far apart rounding has left the faces that coincide.
    """

    def __init__(self, a: Side, b: Side, pose: Array, slack: float) -> None:
        self.sides, self.slack = (a, b), slack
        self.to_a, self._to_other = (np.eye(4), pose), (inverses(pose[None])[0], pose)
        rounding = min(slack, 2 * (a.rounding + b.rounding))
        self._twins = find_twins(a.vertices[a.faces], moved(b.vertices, pose)[b.faces], rounding)
        self._soundings = []
        for number, side in enumerate(self.sides):
            probes = side.all_probes().joined(side.over_area(_OVER_AREA))
            self._soundings.append(self._sounding(number, probes.at(~self._twins.is_twin[number][probes.faces])))
        distances = np.concatenate([self._twins.apart, *(sounding.distances for sounding in self._soundings)])
        distances = distances[distances <= rounding]
        self.least_noise = float(_SAFETY * np.quantile(distances, 0.75) if len(distances) else 0) + rounding / 100
        self.surveys = [self._judged(number, sounding) for number, sounding in enumerate(self._soundings)]

    def survey(self, number: int, probes: Probes) -> Survey:
        """Hold further probes of one side against the other side."""
        return self._judged(number, self._sounding(number, probes))

    def distances(self, points: Array) -> Array:
        """(2, n): the distances from points (n, 3) to A and to B."""
        offsets = self.sides[0].locate(points)[0], self.sides[1].locate(moved(points, self._to_other[0]))[0]
        return np.linalg.norm(offsets, axis=2)

    def deviations(self, points: Array) -> Array:
        """(n,): the distances from points (n, 3) on either side to the other side."""
        return self.distances(points).max(axis=0)

    def noise(self, number: int) -> Array:
        """(F,): how far, along its normal, each face of a mesh may be from the other side without having changed.

        It is measured, so it is 0 wherever the sides share their tessellation. It does not include `least_noise`.
        """
        side, own, other = self.sides[number], self.surveys[number], self.surveys[1 - number]
        facets, back = side.surface.facets, other.offsets @ self._to_other[number][:3, :3]
        noise = np.zeros(facets.count)
        for survey, faces, offsets in ((own, own.probes.faces, own.offsets), (other, other.faces, back)):
            heights = np.abs(dots(offsets, side.normals[faces]))
            heights = np.minimum(_SAFETY * heights, heights + survey.allowed / 2)
            np.maximum.at(noise, facets.facet_of[faces], heights * (~survey.misfits & (survey.cosines > _FACING)))
        # A face whose vertices have all left the true surface has changed, even if it has moved by less than its sag.
        strays = own.probes.at(own.misfits & is_on_surface(own.probes))
        corners, is_stray = side.faces[strays.faces], np.zeros(len(side.vertices), bool)
        is_stray[corners[(side.vertices[corners] == strays.points[:, None]).all(axis=2)]] = True
        return noise[facets.facet_of] * ~(self._is_shared[number] | is_stray[side.faces].all(axis=1))

    def _sounding(self, number: int, probes: Probes) -> Sounding:
        own, other, pose = self.sides[number], self.sides[1 - number], self._to_other[number]
        gaps = own.gaps(probes, pose[None], other)
        cosines = np.abs(dots(own.normals[probes.faces], other.normals[gaps.faces[0]] @ pose[:3, :3]))
        return Sounding(probes, gaps.offsets[0] @ pose[:3, :3], gaps.distances[0], gaps.faces[0], cosines)

    def _judged(self, number: int, sounding: Sounding) -> Survey:
        probes, distances, faces = sounding.probes, sounding.distances, sounding.faces
        allowed = self.slack + self._sag[number][probes.faces] + self._sag[1 - number][faces]
        misfits = is_changed = distances > allowed
        if not any(side.is_cloud for side in self.sides):
            reach = self.slack + self._reach[number][probes.faces] + self._reach[1 - number][faces]
            is_unclear = (distances <= reach) & ((distances > self.slack) | is_on_surface(probes))
            excess = np.where(distances > reach, np.inf, 0)
            excess[is_unclear] = self._excess(number, probes.at(is_unclear))
            misfits = excess > self.slack
            # The foot of a new wall misfits, but it lies on the old surface, and is only as far from it as any vertex.
            is_changed = misfits & (is_changed | (excess <= distances) | (distances > reach))
        return Survey(**vars(sounding), allowed=allowed, misfits=misfits, is_changed=is_changed)

    def _excess(self, number: int, probes: Probes) -> Array:
        """(n,): how far probes of one mesh are from wherever the true surface of the other may be, as the verdict judges."""
        own, other, pose = self.sides[number], self.sides[1 - number], self._to_other[number]
        placed = Placement(
            own.surface, other.surface, own.radius / other.radius, pose[:3, :3].T, pose[:3, 3] / other.radius
        )
        probes = probes._replace(points=probes.points / own.radius).excused(slice(None))
        return placed.misfits(probes, self.slack / other.radius)[:, EXCESS] * other.radius

    @cached_property
    def _is_shared(self) -> list[Array]:
        """For each mesh, which faces (F,) belong to a facet that the other has too, at least in part."""
        found = []
        for number, side in enumerate(self.sides):
            own, other, facets = self._soundings[number], self._soundings[1 - number], side.surface.facets
            is_shared = np.zeros(facets.count, bool)
            is_shared[facets.facet_of[self._twins.is_twin[number]]] = True
            for sounding, faces in ((own, own.probes.faces), (other, other.faces)):
                is_coplanar = (sounding.distances <= self.least_noise) & (sounding.cosines > _COPLANAR)
                is_shared[facets.facet_of[faces[is_coplanar]]] = True
            found.append(is_shared[facets.facet_of])
        return found

    @cached_property
    def _sag(self) -> list[Array]:
        """For each side, the sag (F,) of its faces. A facet that both meshes have explains no difference between them."""
        if any(side.is_cloud for side in self.sides):
            return [side.sag for side in self.sides]
        return [side.sag * ~is_shared for side, is_shared in zip(self.sides, self._is_shared, strict=True)]

    @cached_property
    def _reach(self) -> list[Array]:
        """For each mesh, the most (F,) that can be excused at each face, by its own curve or by one that it touches.

        The verdict lets any face end as far from its true rim as the coarsest curve of the mesh does. A shallow pocket
        in a plane, however, must not hide behind a curve elsewhere.
        """
        found = []
        for side, sag, is_shared in zip(self.sides, self._sag, self._is_shared, strict=True):
            at_vertex = np.zeros(len(side.vertices))
            np.maximum.at(at_vertex, side.faces.ravel(), np.repeat(np.maximum(sag, side.doubt * ~is_shared), 3))
            found.append(at_vertex[side.faces].max(axis=1))
        return found
