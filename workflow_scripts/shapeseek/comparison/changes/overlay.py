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

_SAFETY = 2.5  # probes may miss the place where two tessellations are farthest apart
_MISALIGNED = 0.3  # as a share of the sag
_ROUGHEST = 6  # in multiples of the mean sag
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
    has one survey for each side, of all the faces that the other lacks. Every change has such faces on at least one
    side. `least_noise` is how far apart rounding has left the faces that coincide.
    """

    def __init__(self, a: Side, b: Side, pose: Array, slack: float) -> None:
        self.sides, self.slack = (a, b), slack
        self.to_a, self._to_other = (np.eye(4), pose), (inverses(pose[None])[0], pose)
        rounding = min(slack, 2 * (a.rounding + b.rounding))
        self._has_cloud = a.is_cloud or b.is_cloud
        reach = 0.0 if self._has_cloud else 2 * (a.sag.max() + b.sag.max())
        self._twins = find_twins(a.vertices[a.faces], moved(b.vertices, pose)[b.faces], a.normals, rounding, reach)
        self._soundings = []
        for number, side in enumerate(self.sides):
            probes = side.all_probes()
            self._soundings.append(self._sounding(number, probes.at(~self._twins.is_twin[number][probes.faces])))
        distances = np.concatenate([self._twins.apart, *(sounding.distances for sounding in self._soundings)])
        distances = distances[distances <= rounding]
        self.least_noise = float(_SAFETY * np.quantile(distances, 0.75) if len(distances) else 0) + rounding / 1000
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

    def largest(self) -> float:
        """The largest distance of any probe. Between a mesh and a cloud, only the cloud's points are measured."""
        has_mesh = not all(side.is_cloud for side in self.sides)
        surveys = [
            survey for survey, other in zip(self.surveys, self.sides[::-1], strict=True) if other.is_cloud != has_mesh
        ]
        return float(max(self._twins.apart.max(initial=0), *(survey.distances.max(initial=0) for survey in surveys)))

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
        return noise[facets.facet_of] * ~(self._is_shared[number] | self._is_shallow_change(number))

    def _is_shallow_change(self, number: int) -> Array:
        """bool (F,): which faces of a mesh have changed, though perhaps by less than their sag."""
        side, own, other = self.sides[number], self.surveys[number], self.surveys[1 - number]
        # A face has changed if all its vertices have left the true surface.
        strays = own.probes.at(own.misfits & is_on_surface(own.probes))
        corners, is_stray = side.faces[strays.faces], np.zeros(len(side.vertices), bool)
        is_stray[corners[(side.vertices[corners] == strays.points[:, None]).all(axis=2)]] = True
        found = np.logical_and.reduce(is_stray[side.faces], axis=1)
        # If the meshes share most curved faces, then those that differ beside a change are where it runs out.
        if self._shares_curves:
            is_changed = np.zeros(len(side.faces), bool)
            is_changed[own.probes.faces[own.is_changed]] = is_changed[other.faces[other.is_changed]] = True
            found |= side.spread(side.spread(is_changed))
        return found

    def _sounding(self, number: int, probes: Probes) -> Sounding:
        own, other, pose = self.sides[number], self.sides[1 - number], self._to_other[number]
        gaps = own.gaps(probes, pose[None], other)
        cosines = np.abs(dots(own.normals[probes.faces], other.normals[gaps.faces[0]] @ pose[:3, :3]))
        return Sounding(probes, gaps.offsets[0] @ pose[:3, :3], gaps.distances[0], gaps.faces[0], cosines)

    def _judged(self, number: int, sounding: Sounding) -> Survey:
        probes, distances, faces = sounding.probes, sounding.distances, sounding.faces
        allowed = self.slack + self._sag[number][probes.faces] + self._sag[1 - number][faces]
        misfits = is_changed = distances > allowed
        if not self._has_cloud:
            reach = self.slack + self._reach[number][probes.faces] + self._reach[1 - number][faces]
            is_unclear = (distances <= reach) & ((distances > self.slack) | is_on_surface(probes))
            excess = np.where(distances > reach, np.inf, 0)
            excess[is_unclear] = self._excess(number, probes.at(is_unclear))
            misfits = excess > self.slack
            if self._roughness:
                is_curved = allowed > self.slack
                misfits &= ~is_curved | (distances > self._roughness)
            # The foot of a new wall misfits, but it lies on the old surface, and is only as far from it as any vertex.
            is_changed = misfits & (is_changed | (excess <= distances))
            # An alignment that rests on curved faces may itself be off by a part of their sag.
            sag = np.where(sounding.cosines > _FACING, allowed, reach) - self.slack
            is_changed &= np.minimum(distances, excess) > self.slack + _MISALIGNED * sag
        return Survey(**vars(sounding), allowed=allowed, misfits=misfits, is_changed=is_changed)

    def _excess(self, number: int, probes: Probes) -> Array:
        """(n,): how far probes of one mesh are from wherever the verdict lets the other's true surface be."""
        own, other, pose = self.sides[number], self.sides[1 - number], self._to_other[number]
        placed = Placement(
            own.surface, other.surface, own.radius / other.radius, pose[:3, :3].T, pose[:3, 3] / other.radius
        )
        probes = probes._replace(points=probes.points / own.radius).excused(slice(None))
        return placed.misfits(probes, self.slack / other.radius)[:, EXCESS] * other.radius

    @cached_property
    def _is_shared(self) -> list[Array]:
        """For each mesh, which faces (F,) belong to a facet that the other has too, in part or displaced."""
        found = []
        for number, side in enumerate(self.sides):
            own, other, facets = self._soundings[number], self._soundings[1 - number], side.surface.facets
            is_shared = np.zeros(facets.count, bool)
            is_shared[facets.facet_of[self._twins.is_twin[number] | self._twins.is_displaced[number]]] = True
            for sounding, faces in ((own, own.probes.faces), (other, other.faces)):
                is_coplanar = (sounding.distances <= self.least_noise) & (sounding.cosines > _COPLANAR)
                is_shared[facets.facet_of[faces[is_coplanar]]] = True
            found.append(is_shared[facets.facet_of])
        return found

    @cached_property
    def _shares_curves(self) -> bool:
        """Whether most curved faces of one mesh are faces of the other too."""
        shared = [is_twin[side.sag > 0] for side, is_twin in zip(self.sides, self._twins.is_twin, strict=True)]
        return any(2 * is_twin.sum() > len(is_twin) for is_twin in shared)

    @cached_property
    def _roughness(self) -> float:
        """How far apart curved faces may be only because their vertices have left the true surface.

        Scanning and decimation cause that. It is measured, and it is 0 unless a mesh's curves are loose triangles.
        """
        if self._shares_curves or not any(side.is_free_form for side in self.sides):
            return 0.0
        sag = sum(side.surface.mean_sag * side.radius for side in self.sides)
        distances = np.concatenate([sounding.distances for sounding in self._soundings])
        if len(distances) == 0 or np.median(distances) > sag:  # the surfaces do not weave through each other
            return 0.0
        return min(_ROUGHEST * sag, _SAFETY * float(np.quantile(distances[distances <= _ROUGHEST * sag], 0.99)))

    @cached_property
    def _sag(self) -> list[Array]:
        """For each side, the sag (F,) of its faces. A facet that both meshes have explains no difference."""
        if self._has_cloud:
            return [side.sag for side in self.sides]
        return [side.sag * ~is_shared for side, is_shared in zip(self.sides, self._is_shared, strict=True)]

    @cached_property
    def _reach(self) -> list[Array]:
        """For each mesh, the most (F,) that can be excused at each face, by its own curve or by one that it touches.

        The verdict accepts any face within reach as a counterpart, and believes a larger sag. Here a shallow pocket in
        a plane must not hide behind a coarse curve nearby.
        """
        return [
            side.spread(np.maximum(sag, side.doubt * ~is_shared))
            for side, sag, is_shared in zip(self.sides, self._sag, self._is_shared, strict=True)
        ]
