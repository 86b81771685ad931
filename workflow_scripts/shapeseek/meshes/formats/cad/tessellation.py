"""Meshing one body, and checking the mesh against the body's exact surfaces."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepGProp import BRepGProp
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.GProp import GProp_GProps
from OCP.IMeshTools import IMeshTools_Parameters
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from shapeseek.core.arrays import Array
from shapeseek.meshes.formats.cad.topology import Kind, matrix_of, within
from shapeseek.meshes.limits import check_faces
from shapeseek.meshes.shape import Shape

# Both tolerances are relative, so a part has the same facets at any size. This angle gives a circle 42 sides.
_ANGLE, _DEFLECTION = 0.3, 0.02
_FACE_ERROR, _BODY_ERROR = 0.03, 0.007  # the shares by which the area of a mesh may differ from the exact area
_NEGLIGIBLE = 1e-4  # of a body's area: a face's area may be off by this much more, as that of a curved sliver is
_NO_AREA = 1e-7  # of a body's area: a face that is no larger needs no mesh


@dataclass(frozen=True, eq=False)
class Tessellation:
    """The mesh of a body that has n faces. The arrays of areas have one value for each face."""

    body: TopoDS_Shape
    faces: list[TopoDS_Face]
    mesh: Shape
    starts: Array  # (n + 1,): the first vertex of each face, and then the number of vertices
    exact_areas: Array
    mesh_areas: Array

    @property
    def has_right_area(self) -> bool:
        """Whether the mesh as a whole has the area of the exact surfaces."""
        return bool(abs(self.mesh_areas.sum() - self.exact_areas.sum()) <= _BODY_ERROR * self.mesh_areas.sum())

    @cached_property
    def wrong_faces(self) -> Array:
        """The numbers of the faces whose meshes do not cover their exact surfaces, the worst first."""
        errors, total = np.abs(self.mesh_areas - self.exact_areas), self.mesh_areas.sum()
        is_wrong = ~(errors <= _FACE_ERROR * np.abs(self.exact_areas) + _NEGLIGIBLE * total)
        is_wrong |= (self.mesh_areas == 0) & (errors > _NO_AREA * total)
        if not (is_wrong.any() or self.has_right_area):
            is_wrong = errors == errors.max()
        return np.flatnonzero(is_wrong)[np.argsort(-errors[is_wrong])]

    @cached_property
    def volume(self) -> float:
        """The exact volume if the body is a solid, and else NaN."""
        if self.body.ShapeType() != Kind.TopAbs_SOLID:
            return np.nan
        properties = GProp_GProps()
        BRepGProp.VolumeProperties_s(self.body, properties)
        return abs(properties.Mass())

    def describe_face(self, number: int) -> str:
        """Words by which a person can find a face in a CAD program."""
        box, face = Bnd_Box(), self.faces[number]
        BRepBndLib.Add_s(face, box, False)
        words = f"face {number + 1} of {len(self.faces)}"
        if box.IsVoid() or box.IsOpen():
            return words
        kind = BRepAdaptor_Surface(face).GetType().name.removeprefix("GeomAbs_").lower()
        kind = kind if kind in ("plane", "cylinder", "cone", "sphere", "torus") else "free-form surface"
        middle = np.add(box.CornerMin().Coord(), box.CornerMax().Coord()) / 2
        return f"{words}, a {kind} around ({', '.join(f'{value + 0:.4g}' for value in middle.round(6))})"


def tessellate(body: TopoDS_Shape, edges: int = 1, interior: int = 1) -> Tessellation:
    """Mesh a body that has no mesh yet. `edges` and `interior` make its edges and its faces so many times finer."""
    parameters = IMeshTools_Parameters()
    parameters.Relative, parameters.InParallel = True, False
    parameters.Angle, parameters.Deflection = _ANGLE / edges, _DEFLECTION / edges**2
    parameters.AngleInterior, parameters.DeflectionInterior = 2 * _ANGLE / interior, _DEFLECTION / interior**2
    BRepMesh_IncrementalMesh(body, parameters)
    faces = [TopoDS.Face(face) for face in within(body, Kind.TopAbs_FACE)]
    meshes = [_face_mesh(face) for face in faces]
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    vertices = np.concatenate([np.empty((0, 3)), *(vertices for vertices, _ in meshes)])
    triangles = [corners + start for (_, corners), start in zip(meshes, starts, strict=False)]
    mesh = Shape(vertices, np.concatenate([np.empty((0, 3), np.int64), *triangles]))
    owners = np.repeat(np.arange(len(faces)), [len(corners) for corners in triangles])
    mesh_areas = np.bincount(owners, mesh.areas, len(faces)).astype(np.float64)
    exact_areas = np.array([_exact_area(face, area) for face, area in zip(faces, mesh_areas, strict=True)])
    return Tessellation(body, faces, mesh, starts, exact_areas, mesh_areas)


def _face_mesh(face: TopoDS_Face) -> tuple[Array, Array]:
    mesh = BRep_Tool.Triangulation_s(face, location := TopLoc_Location())
    if mesh is None:
        return np.empty((0, 3)), np.empty((0, 3), np.int64)
    check_faces(mesh.NbTriangles())
    vertices = np.array([node.Coord() for node in map(mesh.Node, range(1, mesh.NbNodes() + 1))]).reshape(-1, 3)
    triangles = [triangle.Get() for triangle in map(mesh.Triangle, range(1, mesh.NbTriangles() + 1))]
    corners = np.array(triangles, np.int64).reshape(-1, 3) - 1
    if not location.IsIdentity():
        matrix = matrix_of(location)
        vertices = vertices @ matrix[:3, :3].T + matrix[:3, 3]
    return vertices, corners[:, ::-1] if face.Orientation() == TopAbs_Orientation.TopAbs_REVERSED else corners


def _exact_area(face: TopoDS_Face, mesh_area: float) -> float:
    """A face of a tessellated STEP file has no surface, so its area is that of its mesh."""
    if not BRep_Tool.IsGeometric_s(face):
        return mesh_area
    BRepGProp.SurfaceProperties_s(face, properties := GProp_GProps())
    if abs(properties.Mass() - mesh_area) > _BODY_ERROR * mesh_area:
        # The quick rule has a fixed number of samples, which is too few for a face with a long, winding outline.
        BRepGProp.SurfaceProperties_s(face, properties := GProp_GProps(), 1e-5)
    return properties.Mass()
