"""Changes to a body that leave its surfaces where they are, and may let Open CASCADE mesh it."""

from OCP.BRep import BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakeSolid, BRepBuilderAPI_Sewing
from OCP.BRepTools import BRepTools
from OCP.ShapeAnalysis import ShapeAnalysis_ShapeTolerance
from OCP.ShapeFix import ShapeFix_Shape, ShapeFix_Solid
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from shapeseek.meshes.formats.cad.topology import Kind, within


def fixed(body: TopoDS_Shape) -> TopoDS_Shape:
    """The body after Open CASCADE's general repairs."""
    (fix := ShapeFix_Shape(body)).Perform()
    return fix.Shape()


def without_seams(body: TopoDS_Shape) -> TopoDS_Shape:
    """Cut each face that closes on itself in two. The mesher fails on some seams that lean by a rounding error."""
    (divide := ShapeUpgrade_ShapeDivideClosed(body)).Perform()
    return fixed(divide.Result())


def with_single_bands(body: TopoDS_Shape) -> TopoDS_Shape | None:
    """Make each face anew that is said to go round its axis more than once, as a band that goes round once.

    The fillets at the tips of round pins are often written so. The result is None if the body has no such face, or if
    the bands do not fit their neighbours.
    """
    faces = [TopoDS.Face(face) for face in within(body, Kind.TopAbs_FACE)]
    bands = [_single_band(face) for face in faces]
    if body.ShapeType() != Kind.TopAbs_SOLID or not any(bands):
        return None
    sewing = BRepBuilderAPI_Sewing(10 * ShapeAnalysis_ShapeTolerance().Tolerance(body, 1))
    for face, band in zip(faces, bands, strict=True):
        sewing.Add(band or face)
    sewing.Perform()
    if sewing.NbFreeEdges():
        return None
    solid = BRepBuilderAPI_MakeSolid()
    for shell in within(sewing.SewedShape(), Kind.TopAbs_SHELL):
        solid.Add(TopoDS.Shell(shell))
    (fix := ShapeFix_Solid(solid.Solid())).Perform()  # it turns the shells the right way out
    return fix.Solid()


def _single_band(face: TopoDS_Face) -> TopoDS_Face | None:
    surface = BRep_Tool.Surface_s(face)
    if surface is None or not surface.IsUPeriodic():
        return None
    first, last, low, high = BRepTools.UVBounds_s(face)
    if last - first < 1.5 * surface.UPeriod():
        return None
    return BRepBuilderAPI_MakeFace(surface, first, first + surface.UPeriod(), low, high, 1e-7).Face()
