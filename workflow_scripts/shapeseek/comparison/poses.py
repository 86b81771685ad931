"""Candidates for the rotation R that aligns one surface with another, as `points @ R`.

The principal axes determine the rotation only for a shape without symmetry. Most parts have some exact symmetries and
further approximate ones, so several candidates must be tried.
"""

from itertools import product

import numpy as np

from shapeseek.comparison.surface import Surface
from shapeseek.core.arrays import Array
from shapeseek.geometry.cameras import cube_rotations
from shapeseek.meshes.natural_pose import box_axes

_ALIKE = 0.08  # if the spreads along two principal axes differ by less than this fraction, the axes are unreliable
_MOST_ANCHORED = 128
_ANGLES = 720
# The best turns are always tried, and more of them if they are nearly as good, as those of a gear with a keyway are.
_PEAKS, _MOST_PEAKS, _NEARLY_BEST = 10, 64, 0.9
_RINGS, _LAYERS = 8, 5


def rotations_from_points(moving: Array, fixed: Array, mirrored: bool, tolerance: float) -> Array:
    """(n, 3, 3): candidate rotations for two sets of points, of which one holds the other. There may be none.

    Two anchors are chosen, whose distances from the centre few other points have. Each candidate maps them onto a pair
    of the other set that has, within the tolerance, the same distances from the centre and from each other. If
    `mirrored`, every candidate includes a reflection.
    """
    if len(moving) > len(fixed):
        return rotations_from_points(fixed, moving, mirrored, tolerance).transpose(0, 2, 1)
    own_radii, radii = np.linalg.norm(moving, axis=1), np.linalg.norm(fixed, axis=1)
    order = np.argsort(radii)
    low, high = (np.searchsorted(radii[order], own_radii + side * tolerance) for side in (-1, 1))
    if len(moving) < 2 or (high == low).any():
        return np.empty((0, 3, 3))

    def rarest(leverage: Array) -> int:
        return int(np.where(leverage >= 0.3 * leverage.max(), high - low - leverage / (1 + leverage), np.inf).argmin())

    first = rarest(own_radii)
    second = rarest(np.linalg.norm(np.cross(moving, moving[first]), axis=1))
    own, pairs = moving[[first, second]], []
    rows, others = order[low[first] : high[first]], order[low[second] : high[second]]
    for point in fixed[rows[np.argsort(np.abs(radii[rows] - own_radii[first]))[:_MOST_ANCHORED]]]:
        errors = np.abs(np.linalg.norm(fixed[others] - point, axis=1) - np.linalg.norm(own[0] - own[1]))
        errors += np.abs(radii[others] - own_radii[second])
        pairs += [
            (errors[at], point, fixed[others[at]]) for at in np.argsort(errors)[:4] if errors[at] <= 2 * tolerance
        ]
    best = np.array([pair[1:] for pair in sorted(pairs, key=lambda pair: pair[0])[:_MOST_ANCHORED]]).reshape(-1, 2, 3)
    return (_frames(own[None])[0].T * (1, 1, -1 if mirrored else 1)) @ _frames(best)


def rotations_from_corners(moving: Surface, fixed: Surface, mirrored: bool, tolerance: float) -> Array:
    """(n, 3, 3): candidate rotations from the parts' true corners, if the principal axes are no guide, as for a ball.

    The tessellation shifts the centre, so the corners' distances from it may differ by more than the `tolerance`.
    """
    if not _is_alike(fixed).all():
        return np.empty((0, 3, 3))
    return rotations_from_points(moving.corners, fixed.corners, mirrored, tolerance + moving.mean_sag + fixed.mean_sag)


def rotations_from_axes(moving: Surface, fixed: Surface, mirrored: bool) -> Array:
    """(n, 3, 3): candidate rotations from the principal axes, for surfaces of any tessellation.

    The first candidates only reverse axes. Where the spreads along two axes are alike, the best turns about the third
    are added. Where all three are alike, so are the 24 rotations of a cube. If `mirrored`, every candidate includes a
    reflection.
    """
    flips = np.array([np.diag(signs) for signs in product((1.0, -1.0), repeat=3) if (np.prod(signs) < 0) == mirrored])
    is_alike, found = _is_alike(fixed), [flips]
    for axis in [2] * int(is_alike[0]) + [0] * int(is_alike[1]) + [1] * int(is_alike.all()):
        found += [flip @ _turns(moving.outline @ flip, fixed.outline, axis) for flip in _one_each_way(flips, axis)]
    if is_alike.all():
        own, other = box_axes(moving.shape), box_axes(fixed.shape)
        own, other = (np.eye(3), np.eye(3)) if own is None or other is None else (own, other)
        hand = np.sign(np.linalg.det(own) * np.linalg.det(other)) * (-1 if mirrored else 1)
        found.append(hand * own.T @ cube_rotations() @ other)
    return np.concatenate(found)


def _is_alike(surface: Surface) -> Array:
    """bool (2,): whether the first two spreads are alike, and whether the last two are."""
    return -np.diff(surface.spreads) < _ALIKE * surface.spreads[:2]


def _frames(pairs: Array) -> Array:
    first, third = pairs[:, 0], np.cross(pairs[:, 0], pairs[:, 1])
    frames = np.stack([first, np.cross(third, first), third], axis=1)
    return frames / (np.linalg.norm(frames, axis=2, keepdims=True) + 1e-300)


def _one_each_way(flips: Array, axis: int) -> Array:
    return flips[np.unique(flips[:, axis, axis], return_index=True)[1]]


def _turns(moving: Array, fixed: Array, axis: int) -> Array:
    """(n, 3, 3): the rotations about a coordinate axis at which two sets of points correlate best."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    reach, height = np.hypot(fixed[:, first], fixed[:, second]).max(), np.abs(fixed[:, axis]).max() + 1e-3

    def spectrum(points: Array) -> Array:
        angle = (np.arctan2(points[:, second], points[:, first]) / (2 * np.pi) % 1 * _ANGLES).astype(int) % _ANGLES
        radius = np.hypot(points[:, first], points[:, second]) / reach
        ring = np.minimum(radius * (_RINGS - 0.37), _RINGS - 1).astype(int)
        layer = np.clip((points[:, axis] / height + 1) / 2 * _LAYERS, 0, _LAYERS - 1).astype(int)
        counts = np.bincount((ring * _LAYERS + layer) * _ANGLES + angle, minlength=_RINGS * _LAYERS * _ANGLES)
        return np.fft.rfft(counts.reshape(-1, _ANGLES))

    blur = np.exp(-((np.arange(_ANGLES // 2 + 1) / 60) ** 2))
    likeness = np.fft.irfft((spectrum(fixed) * spectrum(moving).conj()).sum(axis=0) * blur)
    peaks = np.flatnonzero((likeness >= np.roll(likeness, 1)) & (likeness >= np.roll(likeness, -1)))
    count = np.clip(np.sum(likeness[peaks] - likeness.min() >= _NEARLY_BEST * np.ptp(likeness)), _PEAKS, _MOST_PEAKS)
    angles = peaks[np.argsort(-likeness[peaks])[:count]] * 2 * np.pi / _ANGLES
    turns = np.tile(np.eye(3), (len(angles), 1, 1))
    turns[:, first, first] = turns[:, second, second] = np.cos(angles)
    turns[:, first, second], turns[:, second, first] = np.sin(angles), -np.sin(angles)
    return turns
