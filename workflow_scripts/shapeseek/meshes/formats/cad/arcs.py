"""Mending the arcs of a STEP model that run the wrong way round their circle.

A STEP edge is a whole curve, two vertices and a sense. Some exporters write the wrong sense for arcs of mirrored
circles, so that each such edge takes the long way round, over its neighbours. No healing of the solid can undo that.
"""

from collections.abc import Iterator

import numpy as np
from OCP.StepGeom import (
    StepGeom_CartesianPoint,
    StepGeom_Circle,
    StepGeom_Conic,
    StepGeom_Direction,
    StepGeom_Ellipse,
    StepGeom_SurfaceCurve,
)
from OCP.StepShape import StepShape_EdgeCurve, StepShape_EdgeLoop, StepShape_OrientedEdge

from shapeseek.core.arrays import Array

_ON_CURVE = 1e-5  # of the radius
_TURN = 2 * np.pi


def mend_arcs(loops: list[StepShape_EdgeLoop]) -> int:
    """Reverse each arc and each whole circle that cannot be meant as it is written. Returns how many there were."""
    reversed_count = 0
    for find in (_overrunning_arcs, _backward_circles):  # a circle is judged by the arcs, once those are right
        for loop in loops:
            for edge in find([loop.EdgeListValue(at) for at in range(1, loop.NbEdgeList() + 1)]):
                edge.SetSameSense(not edge.SameSense())
                edge.SetEdgeGeometry(_conic(edge))  # its curves in the faces' own coordinates have the same mistake
                reversed_count += 1
    return reversed_count


def _overrunning_arcs(loop: list[StepShape_OrientedEdge]) -> Iterator[StepShape_EdgeCurve]:
    """The arcs that run over other vertices of their loop, while the rest of their circle is free of them."""
    edges = [use.EdgeElement() for use in loop]
    vertices = np.concatenate([_ends(edge) for edge in edges])
    for edge in edges:
        if (conic := _conic(edge)) and not _is_closed(edge):
            points = _to_unit_circle(conic, np.concatenate([_ends(edge), vertices]))
            angles = np.arctan2(points[:, 1], points[:, 0])
            turned = (angles - angles[0]) * (1 if edge.SameSense() else -1) % _TURN
            is_on = np.hypot(np.hypot(points[:, 0], points[:, 1]) - 1, points[:, 2]) < _ON_CURVE
            is_end = np.linalg.norm(points[:, None] - points[:2], axis=2).min(axis=1) < 10 * _ON_CURVE
            if len(others := turned[is_on & ~is_end]) and (others < turned[1]).all():
                yield edge


def _backward_circles(loop: list[StepShape_OrientedEdge]) -> Iterator[StepShape_EdgeCurve]:
    """The whole circle, if any, that makes the outline of a cylinder or the like go round its axis twice.

    Such an outline goes round one rim, along the seam, and back round the other rim, so its turns must cancel.
    """
    circles = [use for use in loop if _is_closed(use.EdgeElement()) and _conic(use.EdgeElement())]
    if circles and len(loop) > 2:
        conic = _conic(circles[0].EdgeElement())
        turns = [_turns(use.EdgeElement(), conic) * (1 if use.Orientation() else -1) for use in loop]
        if abs(sum(turns) - 2 * turns[loop.index(circles[0])]) < 0.01:
            yield circles[0].EdgeElement()


def _turns(edge: StepShape_EdgeCurve, around: StepGeom_Conic) -> float:
    """How far an edge goes round the axis of a circle. Any edge but an arc about that axis takes the short way."""
    start, end = _to_unit_circle(around, _ends(edge))
    turn = (np.arctan2(end[1], end[0]) - np.arctan2(start[1], start[0])) / _TURN
    if conic := _conic(edge):
        centre, axes = _frame(conic)
        on_axis = _to_unit_circle(around, np.array([centre, centre + axes[2]]))
        if np.abs(on_axis[:, :2]).max() < _ON_CURVE:
            sense = np.sign(on_axis[1, 2] - on_axis[0, 2]) * (1 if edge.SameSense() else -1)
            return float(sense * (1 if _is_closed(edge) else sense * turn % 1))
    return float((turn + 0.5) % 1 - 0.5)


def _is_closed(edge: StepShape_EdgeCurve) -> bool:
    return np.array_equal(*_ends(edge))


def _conic(edge: StepShape_EdgeCurve) -> StepGeom_Conic | None:
    curve = edge.EdgeGeometry()
    curve = curve.Curve3d() if isinstance(curve, StepGeom_SurfaceCurve) else curve
    return curve if isinstance(curve, StepGeom_Circle | StepGeom_Ellipse) else None


def _to_unit_circle(conic: StepGeom_Conic, points: Array) -> Array:
    """The points (n, 3) in the coordinates in which the conic is the unit circle about Z."""
    centre, axes = _frame(conic)
    radii = [conic.Radius()] * 2 if isinstance(conic, StepGeom_Circle) else [conic.SemiAxis1(), conic.SemiAxis2()]
    return (points - centre) @ axes.T / [*radii, radii[0]]


def _frame(conic: StepGeom_Conic) -> tuple[Array, Array]:
    """The conic's centre (3,), and its axes as rows (3, 3). The third is its normal."""
    placement = conic.Position().Axis2Placement3d()
    normal = _direction(placement.Axis()) if placement.HasAxis() else np.eye(3)[2]
    default = np.eye(3)[int(abs(normal[0]) > 0.9)]
    second = np.cross(normal, _direction(placement.RefDirection()) if placement.HasRefDirection() else default)
    second /= np.linalg.norm(second)
    return _coordinates(placement.Location()), np.array([np.cross(second, normal), second, normal])


def _direction(direction: StepGeom_Direction) -> Array:
    ratios = np.array([direction.DirectionRatiosValue(at) for at in (1, 2, 3)])
    return ratios / np.linalg.norm(ratios)


def _ends(edge: StepShape_EdgeCurve) -> Array:
    return np.array([_coordinates(vertex.VertexGeometry()) for vertex in (edge.EdgeStart(), edge.EdgeEnd())])


def _coordinates(point: StepGeom_CartesianPoint) -> Array:
    return np.array([point.CoordinatesValue(at) for at in (1, 2, 3)])
