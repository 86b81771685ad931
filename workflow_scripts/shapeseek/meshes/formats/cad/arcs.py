"""Mending the arcs of a STEP model that run the wrong way round their circle.

A STEP edge is a whole curve and two vertices. Some exporters swap the vertices of arcs of mirrored circles, so that
each such edge takes the long way round, over its neighbours. No healing of the solid can undo that.
"""

from collections import Counter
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


def mend_arcs(loops: list[StepShape_EdgeLoop], thoroughly: bool) -> int:
    """Swap the ends of each arc that cannot be meant as it is written. Returns how many there were.

    An arc that breaks the outlines of both its faces is always mended, since Open CASCADE might make a valid solid of
    the wrong arc. `thoroughly` is for a file with a faulty solid: it takes longer, and goes by weaker signs too.
    """
    edges = [[loop.EdgeListValue(at) for at in range(1, loop.NbEdgeList() + 1)] for loop in loops]
    votes = Counter(edge for loop in edges for edge in _backward_arcs(loop))
    swapped = {edge for edge, count in votes.items() if thoroughly or count > 1}
    for edge in swapped:
        _swap_ends(edge)
    for loop in edges if thoroughly else []:
        for edge in set(_overrunning_arcs(loop)) - swapped:
            _swap_ends(edge)
            swapped.add(edge)
    return len(swapped)


def _swap_ends(edge: StepShape_EdgeCurve) -> None:
    start, end = edge.EdgeStart(), edge.EdgeEnd()
    edge.SetEdgeStart(end)
    edge.SetEdgeEnd(start)


def _backward_arcs(loop: list[StepShape_OrientedEdge]) -> list[StepShape_EdgeCurve]:
    """The arcs that end where they should start, if the loop's edges follow each other but for those."""
    ends = [(use.EdgeStart(), use.EdgeEnd()) for use in loop]
    if all(ends[at - 1][1] is start for at, (start, _) in enumerate(ends)):
        return []
    edges = [use.EdgeElement() for use in loop]
    first = next((at for at, edge in enumerate(edges) if not _conic(edge)), None)
    if first is None:
        return []
    place, backward = ends[first][0], []
    for at in np.roll(np.arange(len(loop)), -first):
        start, end = ends[at]
        if place is not start and not (place is end and _conic(edges[at])):
            return []
        backward += [] if place is start else [edges[at]]
        place = end if place is start else start
    return backward if place is ends[first][0] else []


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
