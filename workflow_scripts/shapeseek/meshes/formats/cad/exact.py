"""The area, volume and size of CAD bodies, from their exact surfaces."""

from collections.abc import Iterator, Sequence

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
from OCP.TopoDS import TopoDS_Face

from shapeseek.core.arrays import Array
from shapeseek.meshes.dimensions import box_frame
from shapeseek.meshes.formats.cad.tessellation import Tessellation
from shapeseek.meshes.formats.cad.topology import location_of
from shapeseek.meshes.shape import ExactMeasures, Shape

_FLAT = 1e-9  # a face whose mesh has its area to within this share is a polygon, and the mesh is exact
_BULGE = 0.01  # of a curved face's size: the most by which it reaches beyond its mesh
_FACES_TRIED = 4  # for each side of the box


def exact_measures(mesh: Shape, bodies: Sequence[tuple[Tessellation, Array]]) -> ExactMeasures:
    """The measures of some bodies, each with its placements (n, 4, 4). `mesh` is all of them in all their places."""
    area = volume = 0.0
    for body, placements in bodies:
        scales = np.cbrt(np.abs(np.linalg.det(placements[:, :3, :3])))
        area += body.exact_areas.sum() * np.sum(scales**2)
        volume += body.volume * np.sum(scales**3)
    sides = [_reach(mesh, bodies, axis) + _reach(mesh, bodies, -axis) for axis in box_frame(mesh)]
    return ExactMeasures(float(area), float(volume), tuple(sorted(map(float, sides), reverse=True)))


def _reach(mesh: Shape, bodies: Sequence[tuple[Tessellation, Array]], direction: Array) -> float:
    """How far the exact surfaces reach in a direction. Only the few curved faces that may pass the mesh are asked."""
    reach = float((mesh.vertices @ direction).max())
    outermost = [face for body, placements in bodies for face in _outermost(body, placements, direction)]
    for _, limit, face, local, offset in sorted(outermost, key=lambda item: -item[0])[:_FACES_TRIED]:
        if limit > reach and (found := _face_reach(face, local) + offset) <= limit:
            reach = max(reach, found)
    return reach


def _outermost(
    body: Tessellation, placements: Array, direction: Array
) -> Iterator[tuple[float, float, TopoDS_Face, Array, float]]:
    """The curved faces that reach farthest, in the body's outermost place.

    Each comes with the reach of its mesh, a bound on its own reach, the direction in the body's coordinates, and the
    distance by which the placement shifts it along the direction.
    """
    vertices = body.mesh.vertices
    curved = np.flatnonzero(
        (np.abs(body.mesh_areas - body.exact_areas) > _FLAT * body.mesh_areas) & (body.mesh_areas > 0)
    )
    if not len(curved):
        return
    directions, offsets = direction @ placements[:, :3, :3], placements[:, :3, 3] @ direction
    distinct, which = np.unique(directions.round(9), axis=0, return_inverse=True)
    place = np.argmax(np.array([(vertices @ item).max() for item in distinct])[which.ravel()] + offsets)
    heights = np.append(vertices @ directions[place] + offsets[place], -np.inf)
    tops = np.maximum.reduceat(heights, body.starts[:-1])[curved]
    for at in np.argsort(-tops, kind="stable")[:_FACES_TRIED]:
        size = np.linalg.norm(np.ptp(vertices[body.starts[curved[at]] : body.starts[curved[at] + 1]], axis=0))
        yield tops[at], tops[at] + _BULGE * size, body.faces[curved[at]], directions[place], offsets[place]


def _face_reach(face: TopoDS_Face, direction: Array) -> float:
    """The greatest product of `direction`, which need not have unit length, with a point of the face."""
    length = np.linalg.norm(direction)
    across = np.linalg.svd(direction[None])[2][1]
    rotation = np.array([direction / length, across, np.cross(direction / length, across)])
    BRepBndLib.AddOptimal_s(face.Moved(location_of(rotation)), box := Bnd_Box(), False, False)
    return -np.inf if box.IsVoid() else float((box.GetXMax() - box.GetGap()) * length)
