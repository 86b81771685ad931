"""Getting a mesh of a body that passes every check, by healing the body where its first mesh does not."""

from collections.abc import Callable

import numpy as np
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_NurbsConvert
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.ShapeFix import ShapeFix_Shape
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopoDS import TopoDS_Shape

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.formats.cad.tessellation import Tessellation, tessellate
from shapeseek.meshes.formats.cad.topology import Kind
from shapeseek.meshes.topology import topology

_GAPS = 1e-3  # the length of open edges, in square roots of the area, that a solid's mesh may have
import os


def _note(*a):
    if os.environ.get("CADLOG"):
        print("NOTE", *a, file=open(os.environ["CADLOG"], "a"))


def healed(faulty: Tessellation) -> Tessellation | None:
    """The first mesh without a fault that ever stronger remedies give, or None."""
    remedies: list[tuple[Callable[[TopoDS_Shape], TopoDS_Shape], int]] = [
        (lambda same: same, 2),
        (_fixed, 1),
        (_without_seams, 1),
        (_without_seams, 4),
        (_as_splines, 2),
    ]
    import time

    for n, (remedy, fineness) in enumerate(remedies):
        t = time.process_time()
        try:  # on a copy, since Open CASCADE changes shapes in place
            found = tessellate(remedy(BRepBuilderAPI_Copy(faulty.body).Shape()), fineness)
        except (ShapeError, MemoryError):
            raise
        except Exception as e:  # Open CASCADE's errors share no base class, and each only means that this remedy failed
            _note("error", repr(e))
            continue
        if not (w := fault_of(found)):
            _note("healed", n, round(time.process_time() - t, 2), fault_of(faulty))
            return found
        _note("failed", n, round(time.process_time() - t, 2), w)
    return None


def is_valid(body: TopoDS_Shape) -> bool:
    """Whether Open CASCADE finds no fault in a body's geometry and topology."""
    return BRepCheck_Analyzer(body).IsValid()


def fault_of(found: Tessellation) -> str:
    """What is wrong with a mesh, or "" if nothing is.

    Many real solids are invalid only in that an edge strays from its faces by a little more than the file admits. Such
    a solid is accepted if every face has the right area and the faces close.
    """
    if len(found.wrong_faces):
        worst = found.wrong_faces[0]
        areas = f"its area is {found.exact_areas[worst]:.4g}, and that of its mesh {found.mesh_areas[worst]:.4g}"
        return f"{found.describe_face(worst)}, cannot be meshed correctly ({areas})"
    if found.body.ShapeType() != Kind.TopAbs_SOLID or not len(found.mesh.faces) or is_valid(found.body):
        return ""
    if topology(clean(found.mesh)).rim.sum() <= _GAPS * np.sqrt(found.mesh_areas.sum()):
        _note("invalid but closed")
        return ""
    invalid = next((number for number, face in enumerate(found.faces) if not is_valid(face)), None)
    return "the solid is not closed" + ("" if invalid is None else f", and {found.describe_face(invalid)}, is invalid")


def _fixed(body: TopoDS_Shape) -> TopoDS_Shape:
    (fix := ShapeFix_Shape(body)).Perform()
    return fix.Shape()


def _without_seams(body: TopoDS_Shape) -> TopoDS_Shape:
    """Cut each face that closes on itself in two. The mesher fails on some seams that lean by a rounding error."""
    (divide := ShapeUpgrade_ShapeDivideClosed(body)).Perform()
    return _fixed(divide.Result())


def _as_splines(body: TopoDS_Shape) -> TopoDS_Shape:
    """The same surfaces as exact rational splines, for which the mesher has another algorithm."""
    return _fixed(BRepBuilderAPI_NurbsConvert(body, True).Shape())
