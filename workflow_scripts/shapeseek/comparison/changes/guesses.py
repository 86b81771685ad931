"""Guesses at the pose that lays one revision of a part over another.

A pose (4, 4) takes the frame of side B to that of side A. Principal axes move when material is added, so most guesses
come from edges: laying an unchanged edge and its facet on their counterparts gives the exact pose at once.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from shapeseek.comparison.changes.points import dots, poses_of, stratified
from shapeseek.comparison.changes.sides import Side
from shapeseek.core.arrays import Array
from shapeseek.geometry.cameras import cube_rotations

_ANCHORS, _COUNTERPARTS = 64, 12  # edges of B that are tried, and edges of A that each is laid on
_MOST_CANDIDATES = 400_000  # edges of A among which counterparts are sought
_TURNS = 360


def from_axes() -> Array:
    """(24, 4, 4): the poses that lay the centres and the principal axes over each other."""
    return poses_of(cube_rotations(), np.zeros(3))


def from_edges(a: Side, b: Side) -> Array:
    """(n, 4, 4): poses that lay a prominent edge of B on an edge of A that is like it. There may be none.

    Edges are alike in their length, their bend and the areas of their two facets. An edge may have grown at either end,
    and a circle may be divided otherwise, so edges of unequal length are joined at their middles and at each end.
    """
    if not (len(a.borders.bends) and len(b.borders.bends)):
        return np.empty((0, 4, 4))
    anchors = np.unique(stratified(_prominence(b), _ANCHORS))
    anchor_sides = b.borders.areas[:, anchors].argmax(axis=0)
    candidates = np.argsort(-_prominence(a))[:_MOST_CANDIDATES]
    edges, sides = np.tile(candidates, 2), np.repeat([0, 1], len(candidates))
    ranks = list(range(1, min(_COUNTERPARTS, len(edges)) + 1))
    tree = KDTree(_likeness(a, edges, sides), balanced_tree=False, compact_nodes=False)
    found = tree.query(_likeness(b, anchors, anchor_sides), ranks)[1].ravel()
    own_frames, own_middles = (np.repeat(item, len(ranks), axis=0) for item in _frames(b, anchors, anchor_sides))
    frames, middles = _frames(a, edges[found], sides[found])
    turns = frames.transpose(0, 2, 1) @ own_frames
    shifts = middles - dots(turns, own_middles[:, None])
    slides = (a.borders.lengths[edges[found]] - np.repeat(b.borders.lengths[anchors], len(ranks)))[:, None] / 2
    return np.concatenate([poses_of(turns, shifts + end * slides * frames[:, 0]) for end in (0, -1, 1)])


def axis_of_revolution(side: Side) -> tuple[Array, Array] | None:
    """The direction (3,) and a point (3,) of the axis about which most of a mesh can turn unchanged, or None.

    A motion leaves a surface in place where it is perpendicular to the normal. Least absolute deviations find the
    motion for which that holds most widely, whatever holes and bosses the part also has.
    """
    if side.is_cloud:
        return None
    points, faces, _ = side.over_area(1024)
    slopes = np.hstack([np.cross(points / side.radius, side.normals[faces]), side.normals[faces]])
    misses = np.ones(len(points))
    for _ in range(8):
        terms = slopes.T / (misses + 0.01) @ slopes
        shift_of_turn = -np.linalg.solve(terms[3:, 3:] + 1e-6 * np.eye(3), terms[3:, :3])
        turn = np.linalg.eigh(terms[:3, :3] + terms[:3, 3:] @ shift_of_turn)[1][:, 0]
        misses = np.abs(slopes @ np.concatenate([turn, shift_of_turn @ turn]))
    return (turn, np.cross(turn, shift_of_turn @ turn) * side.radius) if np.median(misses) < 0.1 else None


def turns_about(direction: Array, point: Array) -> Array:
    """(360, 4, 4): the rotations about an axis, a degree apart."""
    turns = Rotation.from_rotvec(np.outer(np.arange(_TURNS) * 2 * np.pi / _TURNS, direction)).as_matrix()
    return poses_of(turns, point - turns @ point)


def end_over_end(side: Side, direction: Array, point: Array) -> Array:
    """(4, 4): a half turn that reverses an axis, and exchanges the two ends that the side has along it."""
    heights = (side.vertices - point) @ direction
    middle, across = point + direction * (heights.min() + heights.max()) / 2, np.linalg.svd(direction[None])[2][1]
    turn = 2 * np.outer(across, across) - np.eye(3)
    return poses_of(turn[None], middle - turn @ middle)[0]


def _prominence(side: Side) -> Array:
    """(E,): how good an anchor each edge makes. A long, sharp edge of a large facet fixes a pose most precisely."""
    borders = side.borders
    return borders.lengths * np.sqrt(borders.areas.max(axis=0) * borders.bends)


def _likeness(side: Side, edges: Array, sides: Array) -> Array:
    """(n, 4): coordinates in which edges lie close if they are alike, each seen from the facet on one of its sides."""
    borders = side.borders
    own, other = np.log(borders.areas[sides, edges]), np.log(borders.areas[1 - sides, edges])
    return np.column_stack([np.log(borders.lengths[edges]), 4 * borders.bends[edges], own, other / 4])


def _frames(side: Side, edges: Array, sides: Array) -> tuple[Array, Array]:
    """A right-handed frame (n, 3, 3) at each edge, and the edge's middle (n, 3).

    The rows point along the edge, into the facet on the given side, and to where the other facet bends. Only at the
    rim of a sheet do they depend on the direction of the file's normals.
    """
    start, end = side.vertices[side.borders.ends[:, edges]]
    middles, own, other = (start + end) / 2, side.borders.faces[sides, edges], side.borders.faces[1 - sides, edges]
    normals = side.normals[own]
    inwards = np.cross(normals, (end - start) / side.borders.lengths[edges, None])
    inwards *= np.copysign(1, dots(inwards, side.centres(own).points - middles))[:, None]
    normals *= np.where((own != other) & (dots(normals, side.centres(other).points - middles) < 0), -1, 1)[:, None]
    return np.stack([np.cross(inwards, normals), inwards, normals], axis=1), middles
