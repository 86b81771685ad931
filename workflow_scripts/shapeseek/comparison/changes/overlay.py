"""Two sides laid over each other: where they are farther apart than rounding and facets explain, and how far."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapeseek.comparison.changes.guesses import inverses
from shapeseek.comparison.changes.sides import Probes, Side, dots, moved, points_within
from shapeseek.core.arrays import Array

_OVER_AREA = 1024
_SAFETY = 3  # probes may miss the place where two tessellations are farthest apart
_SEEDS, _TRIES, _ROUNDS = 3, 12, 7


@dataclass(frozen=True)
class Survey:
    """What n probes of one side found. Points and vectors are in the frame of that side."""

    probes: Probes
    offsets: Array  # (n, 3): from the nearest points of the other side to the probes
    distances: Array  # (n,)
    faces: Array  # (n,): the other side's faces that are nearest
    allowed: Array  # (n,): the distance that rounding and facets can explain

    @property
    def is_changed(self) -> Array:
        """bool (n,): which probes are too far from the other side."""
        return self.distances > self.allowed


class Overlay:
    """Side A (number 0) and side B (number 1), with the `pose` (4, 4) that takes the frame of B to that of A.

    Points that belong to neither side in particular are in the frame of A.
    """

    def __init__(self, a: Side, b: Side, pose: Array, slack: float) -> None:
        self.sides, self.slack = (a, b), slack
        self.to_a, self._to_other = (np.eye(4), pose), (inverses(pose[None])[0], pose)

    def survey(self, number: int, probes: Probes) -> Survey:
        """Measure the distances from probes of one side to the other side."""
        pose = self._to_other[number]
        gaps = self.sides[number].gaps(probes, pose[None], self.sides[1 - number])
        offsets = gaps.offsets[0] @ pose[:3, :3]
        return Survey(probes, offsets, gaps.distances[0], gaps.faces[0], self.slack + gaps.sag[0])

    @cached_property
    def surveys(self) -> tuple[Survey, Survey]:
        """For each side, a survey of its vertices, then of the centres of all faces, and then of its area.

        Whatever changed has faces of its own on at least one side, so no change is too small to be probed.
        """
        return self.survey(0, _full_probes(self.sides[0])), self.survey(1, _full_probes(self.sides[1]))

    def noise(self, number: int) -> Array:
        """(F,): how far, along its normal, each face of a mesh may be from the other side where nothing changed.

        It is measured, so it is as small as the rounding wherever the sides share their tessellation.
        """
        side, own, other = self.sides[number], self.surveys[number], self.surveys[1 - number]
        noise = np.full(len(side.faces), self._usual_noise)

        def note(faces: Array, offsets: Array, allowed: Array, is_changed: Array) -> None:
            heights = np.abs(dots(offsets, side.normals[faces]))
            np.maximum.at(noise, faces, np.where(is_changed, 0, np.minimum(_SAFETY * heights, heights + allowed / 2)))

        for corners in side.faces.T:
            note(np.arange(len(noise)), own.offsets[corners], own.allowed[corners], own.is_changed[corners])
        note(own.probes.faces, own.offsets, own.allowed, own.is_changed)
        note(other.faces, other.offsets @ self._to_other[number][:3, :3], other.allowed, other.is_changed)
        return noise

    def distances(self, points: Array) -> Array:
        """(2, n): the distances from points (n, 3) to A and to B."""
        offsets = self.sides[0].locate(points)[0], self.sides[1].locate(moved(points, self._to_other[0]))[0]
        return np.linalg.norm(offsets, axis=2)

    def peaks(self, points: Array, corners: Array, heights: Array, labels: Array) -> Array:
        """The largest deviation in each of several groups of triangles, which `labels` (n,) numbers from 0 upwards.

        The search starts from points (n, 3) whose deviations are `heights` (n,), and which lie in the triangles with
        these `corners` (n, 3, 3). The peak is often no vertex, as halfway down a new hole, so the highest few points of
        each group climb within their triangles, by ever shorter random steps.
        """
        order = np.lexsort((-heights, labels))
        order = order[np.arange(len(order)) - np.searchsorted(labels[order], labels[order]) < _SEEDS]
        points, heights, corners = points[order], heights[order], np.repeat(corners[order], _TRIES, axis=0)
        generator, rows = np.random.default_rng(0), np.arange(len(order))
        for step in 0.5 ** np.arange(_ROUNDS):
            tries = (1 - step) * points[:, None] + step * points_within(corners, generator).reshape(-1, _TRIES, 3)
            found = self.distances(tries.reshape(-1, 3)).max(axis=0).reshape(-1, _TRIES)
            best = found.argmax(axis=1)
            points = np.where((found[rows, best] > heights)[:, None], tries[rows, best], points)
            heights = np.maximum(heights, found[rows, best])
        peaks = np.zeros(labels.max() + 1)
        np.maximum.at(peaks, labels[order], heights)
        return peaks

    @cached_property
    def _usual_noise(self) -> float:
        """A bound on the rounding, from the distances that were measured between flat faces that coincide."""
        distances = np.concatenate([survey.distances for survey in self.surveys])
        distances = distances[distances <= self.slack]
        return float(_SAFETY * np.quantile(distances, 0.75) if len(distances) else 0) + self.slack / 100


def _full_probes(side: Side) -> Probes:
    """The vertices, each with the most curved of its faces, then the centres of the faces, then points all over."""
    if side.is_cloud:
        return Probes(side.vertices, np.arange(len(side.vertices)))
    order, owners = np.argsort(side.sag), np.empty(len(side.vertices), np.int64)
    owners[side.faces[order].ravel()] = np.repeat(order, 3)
    centres = side.centres(np.arange(len(side.faces)))
    return Probes.joined(Probes(side.vertices, owners), centres, side.over_area(_OVER_AREA))
