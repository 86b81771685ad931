"""Finding the connected regions in which two sides differ. Everything here is in the frame of side A."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shapeseek.comparison.changes.overlay import Overlay
from shapeseek.comparison.changes.results import Kind
from shapeseek.comparison.changes.sides import Locator, Probes, groups, moved, points_within, stratified
from shapeseek.comparison.changes.solids import Solid, joined, piece_volume
from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape

_PIECE_POINTS = 512
_MOST_WITNESSES = 20_000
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
    # Many revisions only add or only remove. The first operation then explains every probe, and the second is spared.
    for kind, kept, taken, number in tasks if b.volume >= a.volume else tasks[::-1]:
        if len(witnesses.points) and (pieces := kept.without(taken, overlay.noise(number))):
            found, witnesses = _confirmed(overlay, kind, pieces, witnesses)
            changes += found
    return changes


def changed_surfaces(overlay: Overlay) -> list[Change]:
    """The places where either surface is away from the other, as clouds of points on both.

    Two points are in one region if a chain of near neighbours joins them. A point also counts as a neighbour of its
    nearest point on the other side, so the floor of a pocket and the face that covered it make one region.
    """
    found = [_changed_points(overlay, number) for number in (0, 1)]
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
    peaks = overlay.peaks(points, corners, heights, labels)
    return [Change("changed", Shape.cloud(points[labels == at]), None, float(peak)) for at, peak in enumerate(peaks)]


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


def _confirmed(
    overlay: Overlay, kind: Kind, pieces: list[Shape], witnesses: _Witnesses
) -> tuple[list[Change], _Witnesses]:
    """The pieces that witnesses lie on, and the witnesses that lie on none."""
    whole, owners = joined(pieces), np.repeat(np.arange(len(pieces)), [len(piece.faces) for piece in pieces])
    offsets, faces = Locator(whole.vertices[whole.faces]).locate(witnesses.points)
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
    """For each piece, its largest deviation, and the volume of the skin that it lost to the growth of the other solid."""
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
    return overlay.peaks(points, corners[faces], distances.max(axis=0), owners[faces]), skins


def _changed_points(overlay: Overlay, number: int) -> tuple[Array, Array, Array, Array, Array]:
    """Points that cover what changed on one side: (n, 3), their nearest points on the other side (n, 3), the corners
    of their triangles (n, 3, 3), their distances (n,), and the distances (n,) within which others are neighbours.
    """
    side, own, other = overlay.sides[number], overlay.surveys[number], overlay.surveys[1 - number]
    is_suspect = np.zeros(len(side.faces), bool)
    is_suspect[own.probes.faces[own.is_changed]] = is_suspect[other.faces[other.is_changed]] = True
    probes = own.probes.at(np.flatnonzero(own.is_changed))
    reach = side.sag[probes.faces]
    if not side.is_cloud and is_suspect.any():
        # Half of the points go to the faces that changed at their centres, which are small if the change is.
        centres = own.is_changed[len(side.vertices) :][: len(side.faces)]
        dense, reaches = [], []
        for chosen in (is_suspect, centres):
            if (area := side.shape.areas[chosen].sum()) > 0:
                faces = stratified(side.shape.areas * chosen, _PATCH_POINTS)
                dense.append(Probes(points_within(side.vertices[side.faces[faces]], np.random.default_rng(0)), faces))
                reaches.append(3 * np.sqrt(area / _PATCH_POINTS))
        probes = Probes.joined(probes.at(slice(None, None, 1 + len(probes.faces) // _MOST_WITNESSES)), *dense)
        reach = np.where(centres[probes.faces], reaches[-1], reaches[0])
    found = overlay.survey(number, probes)
    (points, faces), to_a = probes.at(kept := found.is_changed), overlay.to_a[number]
    feet, corners = points - found.offsets[kept], side.vertices[side.faces[faces]]
    reach = (reach + found.allowed)[kept]
    return moved(points, to_a), moved(feet, to_a), moved(corners, to_a), found.distances[kept], reach
