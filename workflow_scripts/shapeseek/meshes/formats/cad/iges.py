"""The visible surfaces of an IGES file, sewn into shells."""

import codecs
import tempfile
from pathlib import Path

from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing
from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.IGESControl import IGESControl_Reader
from OCP.TopoDS import TopoDS_Shape

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.cad.step import Structure
from shapeseek.meshes.formats.cad.topology import Kind, compound_of, within

_SEWING = 1e-5  # of the diagonal: edges of different faces that are this near are one edge
_SURFACES = {143, 144, 186, 510, 514}  # the types of entity for trimmed surfaces, solids, faces and shells


def read_iges(path: Path) -> Structure:
    """The file's shapes, in millimetres. Hidden ones are read only if nothing else has a face."""
    data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if data.rstrip(b"\0\x1a \t\r\n")[-8:-7] != b"T":  # Open CASCADE would convert as much as it can without complaint
        raise ShapeError("cut short, or not IGES: its last line is missing")
    for only_visible in (True, False):
        reader = IGESControl_Reader()
        reader.SetReadVisible(only_visible)
        with tempfile.TemporaryDirectory() as folder:  # this reader takes no stream, and not every file name
            (copy := Path(folder, "file.igs")).write_bytes(data)
            if reader.ReadFile(str(copy)) != IFSelect_ReturnStatus.IFSelect_RetDone:
                raise ShapeError("no geometry: it is damaged IGES")
        reader.TransferRoots()
        shape = compound_of([reader.Shape(at) for at in range(1, reader.NbShapes() + 1)])
        if any(within(shape, Kind.TopAbs_FACE)):
            break
    return Structure([_sewn(shape)], lost=_losses(reader))


def _sewn(shape: TopoDS_Shape) -> TopoDS_Shape:
    """Most IGES files hold each face by itself. Sewn together, neighbours get the same vertices on their edge."""
    loose = list(within(shape, Kind.TopAbs_FACE, Kind.TopAbs_SOLID))
    if len(loose) < 2:
        return shape
    BRepBndLib.Add_s(faces := compound_of(loose), box := Bnd_Box())
    sewing = BRepBuilderAPI_Sewing(1e-3 if box.IsOpen() else _SEWING * box.SquareExtent() ** 0.5)
    sewing.Add(faces)
    sewing.Perform()
    return compound_of([*within(shape, Kind.TopAbs_SOLID), sewing.SewedShape()])


def _losses(reader: IGESControl_Reader) -> list[str]:
    """The surfaces that Open CASCADE tried to build, and dropped."""
    process = reader.WS().TransferReader().TransientProcess()
    tried = [(process.Mapped(at), process.MapItem(at)) for at in range(1, process.NbMapped() + 1)]
    lost = [entity for entity, result in tried if entity.TypeNumber() in _SURFACES and not result.HasResult()]
    return [
        f"the surface at line D{reader.IGESModel().DNum(entity)} is damaged, and cannot be built" for entity in lost
    ]
