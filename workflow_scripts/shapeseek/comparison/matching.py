"""The search for a placement in which two meshes can be tessellations of one surface."""

from dataclasses import replace

import numpy as np

from shapeseek.comparison.alignment import FAR, Fit, Placement, turned_gaps, turned_misfits
from shapeseek.comparison.poses import rotations_from_axes, rotations_from_corners, rotations_from_points
from shapeseek.comparison.probes import Probes
from shapeseek.comparison.surface import Surface
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import EXCESS

_MARGIN = 1.5  # an alignment is made from rounded vertices too, so it adds to their error
_TRIES, _ROUNDS = 10, 6
_ROUGH_PROBES, _WITNESSES = 24, 12
_ROUGH_START = 0.03  # how far off a candidate pose may start and still be refined, in root mean square radii
_EXACT_START = 8  # the same for a pose that is made from two vertices, in multiples of the slack
# Around holes in curved faces, exporters leave triangles whose bends say little about their sag. So any probe may be
# excused, but of the landmarks only this share: a difference that shows all over is no accident of the tessellation.
_EXCUSED = 0.1
_WIDESPREAD = 0.15  # if this share of the landmarks misfit in the two best poses, no small feature is to blame


def match(
    moving: Surface, fixed: Surface, scale: float, mirrored: bool, tolerance: float, may_scale: bool = False
) -> Placement | None:
    """A placement of `moving` in which every probe of each surface fits the other, or None if none is found.

    `scale` converts the normalised units of `moving` to those of `fixed`, and is only a start if `may_scale`. The
    placement includes a reflection if `mirrored`. `tolerance` is extra slack, as a share of the diameter.
    """
    centred = Placement(moving, fixed, scale, np.eye(3), np.zeros(3))
    slack = slack_of(centred, tolerance)
    search = _Search(moving, fixed, slack, may_scale)
    shift = (moving.moments.centre - fixed.moments.centre) @ fixed.moments.axes / fixed.moments.radius
    unmoved = (moving.moments.axes.T @ fixed.moments.axes)[None]
    may_be_unmoved = not mirrored and np.linalg.norm(shift) < _ROUGH_START  # an export keeps the pose of its source
    return (
        (search.among(replace(centred, shift=shift), unmoved) if may_be_unmoved else None)
        or search.among(centred, _onto_vertices(centred, mirrored, slack))
        or search.among(centred, rotations_from_axes(moving, fixed, mirrored))
        or search.among(centred, rotations_from_corners(moving, fixed, mirrored, slack))
    )


def slack_of(placed: Placement, tolerance: float) -> float:
    """How far a probe may be outside its band: by the rounding of both files, and the user's `tolerance`."""
    return _MARGIN * (placed.fixed.rounding + placed.scale * placed.moving.rounding) + tolerance * placed.fixed.diameter


def _onto_vertices(start: Placement, mirrored: bool, slack: float) -> Array:
    """(n, 3, 3): the rotations, if any, that lay one mesh exactly on the other, as far as a few vertices show."""
    rotations = rotations_from_points(start.moving.shape.vertices, start.fixed.shape.vertices, mirrored, 2 * slack)
    for points in np.split(start.moving.landmarks.points[::-1][:_ROUGH_PROBES], [4]):
        rotations = rotations[turned_gaps(start, rotations, points).max(axis=1, initial=0) < _EXACT_START * slack]
    return rotations


class _Search:
    """A best-first search among rotations, which learns from those that fail.

    A rotation is refined on the landmarks of both surfaces, and then all probes are checked. Those that misfit become
    *witnesses*: they join the landmarks, and each untried rotation is judged by the worst. So a part that is symmetric
    but for one small feature soon finds the pose in which that feature fits, or shows that there is none.
    """

    def __init__(self, moving: Surface, fixed: Surface, slack: float, may_scale: bool) -> None:
        self._landmarks, self._slack, self._may_scale = (moving.landmarks, fixed.landmarks), slack, may_scale

    def among(self, start: Placement, rotations: Array) -> Placement | None:
        """The first of the most promising `rotations` (n, 3, 3) that can be refined until everything fits."""
        limit, few = _ROUGH_START + self._slack, start.moving.samples.at(slice(_ROUGH_PROBES))
        rough = self._excesses(start, rotations, few, 0).mean(axis=1)
        costs, misses = np.where(rough < limit, rough, np.inf), 0
        for _ in range(_TRIES):
            if misses == 2 or not np.isfinite(costs).any():
                break
            at = costs.argmin()
            costs[at] = np.inf
            fit = self._refined(replace(start, rotation=rotations[at]))
            if fit.worst <= self._slack:
                return fit.placement
            misses += int(np.mean(np.concatenate(fit.excesses) > max(self._slack, fit.worst / 4)) > _WIDESPREAD)
            rows = np.flatnonzero(np.isfinite(costs))
            for side in (0, 1) if len(rows) else ():
                witnesses = fit.probes[side].at(np.argsort(-fit.excesses[side])[:2])
                gaps = self._excesses(start, rotations[rows], witnesses, side).max(axis=1)
                costs[rows] += np.where(gaps < limit + 4 * rough[rows], gaps, np.inf)
        return None

    def _refined(self, start: Placement) -> Fit:
        """The best fit near this placement. If its own probes fit, then all probes do."""
        slack = self._slack
        fit = start.fitted(self._landmarks, slack, self._may_scale)
        if slack < fit.worst < FAR:
            bar = max(slack, np.quantile(np.concatenate(fit.excesses), 1 - _EXCUSED))
            own, other = (probes.excused(found > bar) for probes, found in zip(fit.probes, fit.excesses, strict=True))
            fit = fit.placement.fitted((own, other), slack, self._may_scale)
        for _ in range(_ROUNDS):
            if fit.worst > slack:
                return fit
            fit = _with_witnesses(fit, slack)
            if fit.worst <= slack or fit.worst >= FAR:
                return fit
            fit = fit.placement.fitted(fit.probes, slack, self._may_scale)
        return _with_witnesses(fit, slack)

    def _excesses(self, start: Placement, rotations: Array, probes: Probes, side: int) -> Array:
        """(m, n): the excess of n probes of the moving surface (side 0) or the fixed one (1), under m rotations."""
        if side == 0:
            return turned_misfits(start, rotations, probes, self._slack)[..., EXCESS]
        turned = turned_misfits(start.inverse(), rotations.transpose(0, 2, 1), probes, self._slack / start.scale)
        return turned[..., EXCESS] * start.scale


def _with_witnesses(fit: Fit, slack: float) -> Fit:
    """Check all probes of both surfaces, and add some of those that misfit to the fit's own."""
    probes, excesses = list(fit.probes), list(fit.excesses)
    for side, (placed, scale) in enumerate([(fit.placement, 1.0), (fit.placement.inverse(), fit.placement.scale)]):
        checked = _all_probes(placed, slack / scale)
        found = placed.misfits(checked, slack / scale, 8 * _WITNESSES)[:, EXCESS] * scale
        rows = np.flatnonzero(found > slack)
        if len(rows):
            rows = rows[np.argsort(-found[rows])][:: -(-len(rows) // _WITNESSES)]
            probes[side] = probes[side].joined(checked.at(rows))
            excesses[side] = np.concatenate([excesses[side], found[rows]])
    return Fit(fit.placement, (probes[0], probes[1]), (excesses[0], excesses[1]))


def _all_probes(placed: Placement, slack: float) -> Probes:
    """The probes of the moving surface, and more of them where the fixed surface ends.

    A hole in a solid shows by its wall. A hole in a sheet has none, and shows only by the other sheet going on there.
    """
    beyond = placed.fixed.beyond_rims(1.5 * placed.scale * placed.moving.facets.rim_sag + 4 * slack)
    if len(beyond) == 0:
        return placed.moving.probes
    return placed.moving.probes.joined(placed.moving.probes_near(placed.inverse().apply(beyond)))
