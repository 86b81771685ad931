"""Small STEP files with known answers, written by Open CASCADE."""

from OCP.BRepAlgoAPI import BRepAlgoAPI_Common
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder
from OCP.gp import gp_Ax1, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.STEPControl import STEPControl_StepModelType, STEPControl_Writer
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_DocumentTool


def box(*sides):
    return BRepPrimAPI_MakeBox(*sides).Shape()


def cylinder(radius, height):
    return BRepPrimAPI_MakeCylinder(radius, height).Shape()


def half_moon():
    """The segment that a flat cut takes from a cylinder. It has two arcs."""
    return BRepAlgoAPI_Common(cylinder(10, 5), moved(box(40, 20, 20), (-20, 4, -5))).Shape()


def location(shift, angle=0.0):
    transform = gp_Trsf()
    transform.SetRotation(gp_Ax1(gp_Pnt(), gp_Dir(1, 2, 3)), angle)
    transform.SetTranslationPart(gp_Vec(*shift))
    return TopLoc_Location(transform)


def moved(shape, shift, angle=0.0):
    return shape.Moved(location(shift, angle))


def write_step(shape, path):
    writer = STEPControl_Writer()
    writer.Transfer(shape, STEPControl_StepModelType.STEPControl_AsIs)
    path.parent.mkdir(parents=True, exist_ok=True)
    writer.Write(str(path))
    return path


def write_assembly(parts, path):
    """`parts` maps each name to a shape and the shifts at which it is placed."""
    document = TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
    tool = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    assembly = tool.NewShape()
    for name, (shape, shifts) in parts.items():
        TDataStd_Name.Set_s(label := tool.AddShape(shape, False), TCollection_ExtendedString(name, True))
        for shift in shifts:
            tool.AddComponent(assembly, label, location(shift))
    tool.UpdateAssemblies()
    writer = STEPCAFControl_Writer()
    writer.Transfer(document)
    path.parent.mkdir(parents=True, exist_ok=True)
    writer.Write(str(path))
    return path
