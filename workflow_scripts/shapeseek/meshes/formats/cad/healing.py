"""Checking the mesh of a body, and healing the body where a check fails."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.TopoDS import TopoDS_Shape

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.formats.cad.remedies import fixed, with_single_bands, without_seams
from shapeseek.meshes.formats.cad.tessellation import Tessellation, tessellate
from shapeseek.meshes.formats.cad.topology import Kind
from shapeseek.meshes.holes import hole_patches
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

_HARMLESS = 0.002  # of a body's area: the total error that may remain in a few slivers, if no remedy removes it


def fault_of(found: Tessellation) -> str:
    """What is wrong with a body or its mesh, in words that name a face, or "" if nothing is."""
    if len(found.wrong_faces) == 0:
        return _solid_fault(found)
    worst = found.wrong_faces[0]
    areas = f"its area is {found.exact_areas[worst]:.4g}, and that of its mesh {found.mesh_areas[worst]:.4g}"
    return f"{found.describe_face(worst)}, cannot be meshed correctly ({areas})"


def healed(faulty: Tessellation) -> Tessellation | None:
    """The first mesh without a fault that a remedy gives, or None.

    Failing that, a mesh is still accepted if its wrong faces are too small to matter.
    """
    tried = [faulty]
    for found in _after_remedies(faulty.body):
        if not fault_of(found):
            return found
        tried.append(found)
    tried.sort(key=lambda found: np.abs(found.mesh_areas - found.exact_areas)[found.wrong_faces].sum())
    return next(filter(None, map(_nearly_right, tried)), None)


def _solid_fault(found: Tessellation) -> str:
    """Many real solids are invalid only in that an edge strays a little farther from its faces than the file admits.

    Such a solid is accepted if its mesh is watertight. Faces that overlap or leave a gap cannot give such a mesh.
    """
    if found.body.ShapeType() != Kind.TopAbs_SOLID or len(found.mesh.faces) == 0 or _is_valid(found.body):
        return ""
    if topology(clean(found.mesh)).watertight:
        return ""
    invalid = next((number for number, face in enumerate(found.faces) if not _is_valid(face)), None)
    cause = "its faces do not close" if invalid is None else f"{found.describe_face(invalid)}, has a faulty outline"
    return f"the solid is invalid: {cause}"


def _is_valid(shape: TopoDS_Shape) -> bool:
    return BRepCheck_Analyzer(shape).IsValid()


def _nearly_right(found: Tessellation) -> Tessellation | None:
    """The mesh with its holes closed, if its wrong faces are slivers that together are too small to matter."""
    meshed, exact = found.mesh_areas[found.wrong_faces], found.exact_areas[found.wrong_faces]
    limit = _HARMLESS * found.mesh_areas.sum()
    if np.abs(meshed - exact).sum() > limit or not found.has_right_area:
        return None
    if not meshed.all():
        if found.body.ShapeType() != Kind.TopAbs_SOLID:
            return None
        patches = Shape(found.mesh.vertices, hole_patches(found.mesh))
        found = replace(found, mesh=Shape(patches.vertices, np.concatenate([found.mesh.faces, patches.faces])))
        is_covered = patches.areas.sum() >= exact[meshed == 0].sum() / 2 or not topology(clean(found.mesh)).rim.any()
        if patches.areas.sum() > limit or not is_covered:
            return None
    return None if _solid_fault(found) else found


def _after_remedies(body: TopoDS_Shape) -> Iterator[Tessellation]:
    # Each remedy comes with how much finer the edges and the faces are meshed after it. None changes nothing else.
    remedies = [(with_single_bands, 1, 1), (None, 1, 2), (None, 2, 2), (fixed, 1, 1), (without_seams, 1, 1)]
    for remedy, edges, interior in [*remedies, (with_single_bands, 2, 2), (without_seams, 2, 2), (without_seams, 4, 4)]:
        copy = BRepBuilderAPI_Copy(body).Shape()  # Open CASCADE changes shapes in place
        try:
            if (changed := remedy(copy) if remedy else copy) is not None:
                yield tessellate(changed, edges, interior)
        except (ShapeError, MemoryError):
            raise
        except Exception:  # Open CASCADE's errors share no base class, and each only means that this remedy failed
            continue
