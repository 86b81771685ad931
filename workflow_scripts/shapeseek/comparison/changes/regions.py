"""Finding the connected regions in which two sides differ. Everything here is in the frame of side A."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shapeseek.comparison.changes.overlay import Overlay
from shapeseek.comparison.changes.peaks import peaks
from shapeseek.comparison.changes.points import groups, locate, members, moved, points_within, stratified
from shapeseek.comparison.changes.results import Kind
from shapeseek.comparison.changes.solids import Solid, joined, piece_volume
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import build_bvh
from shapeseek.meshes.shape import Shape

_MARGIN = 0.05  # in radii
_PIECE_POINTS = 512
_PATCH_POINTS = 6000


class Change(NamedTuple):
    """A region, before it is measured for the user."""

    kind: Kind
    shape: Shape
    volume: float | None
    deviation: float


def changed_material(overlay: Overlay) -> list[Change] | None:
    """The pieces of material that only one side has, or None unless both sides are solids.

    A piece counts only if a changed probe lies on it, which sets aside whatever slivers the facets have left.
    """
    a, b = (
        Solid.of(Shape(moved(side.vertices, to_a), side.shape.faces))
        for side, to_a in zip(overlay.sides, overlay.to_a, strict=True)
    )
    if a is None or b is None:
        return None
    changes: list[Change] = []
    witnesses = _Witnesses.of(overlay)
    tasks: list[tuple[Kind, Solid, Solid, int]] = [("added", b, a, 0), ("removed", a, b, 1)]
    # If the growth swallows every piece, the change is no deeper than the facets' sag, and is measured without it.
    for share in (1, 0):
        # Many revisions only add or only remove. The first operation then explains every probe, and spares the second.
        for kind, kept, taken, number in tasks if b.volume >= a.volume else tasks[::-1]:
            if len(witnesses.points):
                growth = overlay.least_noise + share * overlay.noise(number)
                found, witnesses = _difference(overlay, kind, kept, taken, growth, witnesses)
                changes += found
        if changes:
            break
    return changes


def changed_surfaces(overlay: Overlay) -> list[Change]:
    """The places where either surface is away from the other, as clouds of points on both.

    Two points are in one region if a chain of near neighbours joins them. A point also counts as a neighbour of its
    nearest point on the other side, so the floor of a pocket and the face that covered it make one region.
    """
    found = [_patches(overlay, number) for number in (0, 1)]
    points, feet, corners, heights, reaches = (np.concatenate(column) for column in zip(*found, strict=True))
    if len(points) == 0:
        return []
    tree, own = KDTree(points), np.arange(len(points))
    apart, others = tree.query(points, list(range(1, min(len(points), 24) + 1)))
    is_near = apart <= np.maximum(reaches[:, None], reaches[others])
    foot_apart, beside_foot = tree.query(feet)
    is_beside = foot_apart <= reaches + reaches[beside_foot]
    links = [(np.nonzero(is_near)[0], others[is_near]), (own[is_beside], beside_foot[is_beside])]
    labels = groups(np.hstack(links), len(points))
    deviations = peaks(overlay.deviations, corners, labels, points, own, heights)
    return [
        Change("changed", Shape.cloud(points[rows]), None, float(peak))
        for rows, peak in zip(members(labels), deviations, strict=True)
    ]


class _Witnesses(NamedTuple):
    """Changed probes that no piece has explained yet."""

    points: Array  # (n, 3)
    distances: Array  # (n,): from the other side
    allowed: Array  # (n,)

    @classmethod
    def of(cls, overlay: Overlay) -> "_Witnesses":
        found = [
            [
                column[survey.is_changed]
                for column in (moved(survey.probes.points, to_a), survey.distances, survey.allowed)
            ]
            for survey, to_a in zip(overlay.surveys, overlay.to_a, strict=True)
        ]
        return cls(*(np.concatenate(column) for column in zip(*found, strict=True)))


def _difference(
    overlay: Overlay, kind: Kind, kept: Solid, taken: Solid, growth: Array, witnesses: _Witnesses
) -> tuple[list[Change], _Witnesses]:
    """The confirmed pieces of one solid that the other lacks, and the witnesses that remain.

    Surfaces that nearly coincide make a Boolean operation slow, so it is first tried in a box around the witnesses.
    """
    margin = witnesses.distances.max() + _MARGIN
    box = np.array([witnesses.points.min(axis=0) - margin, witnesses.points.max(axis=0) + margin])

    def is_within(points: Array, spare: float = 0.0) -> Array:
        return np.logical_and.reduce((points > box[0] + spare) & (points < box[1] - spare), axis=1)

    if is_within(kept.shape.vertices).mean() < 0.6:
        found, rest = _confirmed(overlay, kind, kept.without(taken, growth, box), witnesses)
        if all(is_within(change.shape.vertices, margin / 100).all() for change in found):
            return found, rest
    return _confirmed(overlay, kind, kept.without(taken, growth), witnesses)


def _confirmed(
    overlay: Overlay, kind: Kind, pieces: list[Shape], witnesses: _Witnesses
) -> tuple[list[Change], _Witnesses]:
    """The pieces that witnesses lie on, and the witnesses that lie on none."""
    if not pieces:
        return [], witnesses
    whole, owners = joined(pieces), np.repeat(np.arange(len(pieces)), [len(piece.faces) for piece in pieces])
    offsets, faces = locate(witnesses.points, build_bvh(whole.vertices[whole.faces]))
    is_on = np.linalg.norm(offsets, axis=1) <= witnesses.allowed
    touched, labels = np.unique(owners[faces[is_on]], return_inverse=True)
    if len(touched) == 0:
        return [], witnesses
    pieces = [pieces[at] for at in touched]
    deviations, skins = _measured(overlay, pieces)
    # A sliver may end beside a witness of a real piece, but it deviates far less than that witness does.
    is_explained = witnesses.distances[is_on] <= 1.5 * deviations[labels]
    changes = [
        Change(kind, pieces[at], piece_volume(pieces[at]) + float(skins[at]), float(deviations[at]))
        for at in np.unique(labels[is_explained])
    ]
    is_on[is_on] = is_explained
    return changes, _Witnesses(*(column[~is_on] for column in witnesses))


def _measured(overlay: Overlay, pieces: list[Shape]) -> tuple[Array, Array]:
    """For each piece, its largest deviation, and the volume of the skin that the other solid's growth took from it."""
    whole, owners = joined(pieces), np.repeat(np.arange(len(pieces)), [len(piece.faces) for piece in pieces])
    corners = whole.vertices[whole.faces]
    # Each piece gets the same number of further points, however small it is.
    count = _PIECE_POINTS + 16 * len(pieces)
    some = stratified(whole.areas / np.bincount(owners, whole.areas)[owners], count)
    at_vertices = np.empty(len(whole.vertices), np.int64)
    at_vertices[whole.faces.ravel()] = np.repeat(np.arange(len(corners)), 3)
    faces = np.concatenate([np.arange(len(corners)), at_vertices, some])
    points = np.vstack([corners.mean(axis=1), whole.vertices, points_within(corners[some], np.random.default_rng(0))])
    distances = overlay.distances(points)
    skins = np.bincount(owners, whole.areas * distances[:, : len(corners)].min(axis=0))
    # A piece is bounded by both sides, and each has its own peak.
    labels = 2 * owners + distances[:, : len(corners)].argmin(axis=0)
    found = peaks(overlay.deviations, corners, labels, points, faces, distances.max(axis=0))
    return np.maximum.reduceat(found, np.arange(0, len(found), 2)), skins


class _Patches(NamedTuple):
    """Points that cover what has changed on a surface."""

    points: Array  # (n, 3)
    feet: Array  # (n, 3): their nearest points on the other side
    corners: Array  # (n, 3, 3): of the triangles that they lie in
    distances: Array  # (n,): from the other side
    reaches: Array  # (n,): how near another point must be to count as a neighbour


def _patches(overlay: Overlay, number: int) -> _Patches:
    side, own, other = overlay.sides[number], overlay.surveys[number], overlay.surveys[1 - number]
    probes = own.probes.at(own.is_changed)
    spacing = np.zeros(len(side.faces))
    if not side.is_cloud:
        is_wholly_changed, is_suspect = np.zeros((2, len(side.faces)), bool)
        is_suspect[probes.faces] = is_suspect[other.faces[other.is_changed]] = is_wholly_changed[probes.faces] = True
        is_wholly_changed[own.probes.faces[~own.misfits]] = False
        probes = probes.some(_PATCH_POINTS)
        # Faces that changed wholly are small if the change is, so they get as many points again.
        for chosen in (is_suspect, is_wholly_changed):
            if chosen.any():
                faces = stratified(side.shape.areas * chosen, _PATCH_POINTS)
                points = points_within(side.vertices[side.faces[faces]], np.random.default_rng(0))
                probes = probes.joined(side.probes_at(points, faces))
                spacing[chosen] = np.sqrt(side.shape.areas[chosen].sum() / _PATCH_POINTS)
    found = overlay.survey(number, probes)
    kept, to_a = found.is_changed, overlay.to_a[number]
    points, faces = probes.points[kept], probes.faces[kept]
    places, feet = moved(points, to_a), moved(points - found.offsets[kept], to_a)
    corners = moved(side.vertices[side.faces[faces]], to_a)
    return _Patches(places, feet, corners, found.distances[kept], 3 * spacing[faces] + found.allowed[kept])
