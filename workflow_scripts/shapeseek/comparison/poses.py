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
_ANGLES, _PEAKS = 720, 10
_RINGS, _LAYERS = 8, 5


def rotations_from_vertices(moving: Surface, fixed: Surface, mirrored: bool, tolerance: float) -> Array:
    """(n, 3, 3): candidate rotations for two surfaces that share their vertices. There may be none.

    Two anchor vertices are chosen, whose distances from the centre few other vertices have. Each candidate maps them
    onto a pair of the other surface's vertices that has, within the tolerance, the same distances from the centre and
    from each other. If `mirrored`, every candidate includes a reflection.
    """
    if len(moving.shape.vertices) > len(fixed.shape.vertices):
        return rotations_from_vertices(fixed, moving, mirrored, tolerance).transpose(0, 2, 1)
    order = np.argsort(fixed.radii)
    low, high = (np.searchsorted(fixed.radii[order], moving.radii + side * tolerance) for side in (-1, 1))
    if (high == low).any():
        return np.empty((0, 3, 3))

    def rarest(leverage: Array) -> int:
        return int(np.where(leverage >= 0.3 * leverage.max(), high - low - leverage / (1 + leverage), np.inf).argmin())

    first = rarest(moving.radii)
    second = rarest(np.linalg.norm(np.cross(moving.shape.vertices, moving.shape.vertices[first]), axis=1))
    own, pairs = moving.shape.vertices[[first, second]], []
    others = fixed.shape.vertices[order[low[second] : high[second]]]
    rows = order[low[first] : high[first]]
    for point in fixed.shape.vertices[
        rows[np.argsort(np.abs(fixed.radii[rows] - moving.radii[first]))[:_MOST_ANCHORED]]
    ]:
        errors = np.abs(np.linalg.norm(others - point, axis=1) - np.linalg.norm(own[0] - own[1]))
        errors += np.abs(np.linalg.norm(others, axis=1) - moving.radii[second])
        pairs += [(errors[at], point, others[at]) for at in np.argsort(errors)[:4] if errors[at] <= 2 * tolerance]
    best = np.array([pair[1:] for pair in sorted(pairs, key=lambda pair: pair[0])[:_MOST_ANCHORED]]).reshape(-1, 2, 3)
    return (_frames(own[None])[0].T * (1, 1, -1 if mirrored else 1)) @ _frames(best)


def rotations_from_axes(moving: Surface, fixed: Surface, mirrored: bool) -> Array:
    """(n, 3, 3): candidate rotations from the principal axes, for surfaces of any tessellation.

    The first candidates only reverse axes. Where the spreads along two axes are alike, the best turns about the third
    are added. Where all three are alike, so are the 24 rotations of a cube. If `mirrored`, every candidate includes a
    reflection.
    """
    flips = np.array([np.diag(signs) for signs in product((1.0, -1.0), repeat=3) if (np.prod(signs) < 0) == mirrored])
    is_alike = -np.diff(fixed.spreads) < _ALIKE * fixed.spreads[:2]
    found = [flips]
    for axis in [2] * int(is_alike[0]) + [0] * int(is_alike[1]) + [1] * int(is_alike.all()):
        found += [flip @ _turns(moving.outline @ flip, fixed.outline, axis) for flip in _one_each_way(flips, axis)]
    if is_alike.all():
        own, other = box_axes(moving.shape), box_axes(fixed.shape)
        own, other = (np.eye(3), np.eye(3)) if own is None or other is None else (own, other)
        hand = np.sign(np.linalg.det(own) * np.linalg.det(other)) * (-1 if mirrored else 1)
        found.append(hand * own.T @ cube_rotations() @ other)
    return np.concatenate(found)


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
    angles = peaks[np.argsort(-likeness[peaks])[:_PEAKS]] * 2 * np.pi / _ANGLES
    turns = np.tile(np.eye(3), (len(angles), 1, 1))
    turns[:, first, first] = turns[:, second, second] = np.cos(angles)
    turns[:, first, second], turns[:, second, first] = np.sin(angles), -np.sin(angles)
    return turns
