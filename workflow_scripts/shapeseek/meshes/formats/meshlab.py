"""3DS, VRML, X3D and E57, through PyMeshLab. It is under the GPL, so it is an optional extra."""

import contextlib
import shutil
import tempfile
from pathlib import Path

import numpy as np

from shapeseek.core.errors import ShapeError
from shapeseek.core.workers import in_guarded_process
from shapeseek.meshes.assembly import Assembly, Part
from shapeseek.meshes.formats import vrml
from shapeseek.meshes.formats.clouds import cloud_of
from shapeseek.meshes.formats.polygons import vertex_numbers
from shapeseek.meshes.limits import FaceBudget, check_faces
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.suffixes import VRML_SUFFIXES

_METRE = 1000.0
_SYSTEM_LIBRARIES = "on Debian and Ubuntu it needs the packages libgl1 and libopengl0"


def read(path: Path) -> Assembly:
    """The meshes of a 3DS, VRML or X3D file, or all scans of an E57 file as one point cloud in metres.

    The meshes have no unit. 3DS declares none, and few VRML and X3D files keep to the metre of their standards.
    """
    suffix = path.suffix.lower()
    # PyMeshLab gets a copy in an empty folder, where the file's references to other files lead nowhere.
    with tempfile.TemporaryDirectory(prefix="shapeseek-") as folder:
        copy = Path(folder, "model.wrl" if suffix in VRML_SUFFIXES else f"model{suffix}")
        if suffix in (*VRML_SUFFIXES, ".x3d"):
            copy.write_bytes(vrml.prepared(path))
        else:
            _check_length(path)
            shutil.copyfile(path, copy)
        parts = in_guarded_process(_layers, copy)
    if suffix == ".e57":
        check_faces(sum(len(part.shape.vertices) for part in parts), "points")
        cloud = cloud_of(Assembly(parts).whole().vertices)
        return Assembly.of(Shape(cloud.vertices, cloud.faces, _METRE))
    if surfaces := [part for part in parts if not part.shape.is_cloud]:
        return Assembly(surfaces)
    raise ShapeError("no geometry: its scene shows no surface")


def _check_length(path: Path) -> None:
    """Refuse a 3DS or E57 file that is not one or is cut short, because PyMeshLab may read a piece of it."""
    with path.open("rb") as file:
        opening = file.read(24)
    signature, length = (b"MM", opening[2:6]) if path.suffix.lower() == ".3ds" else (b"ASTM-E57", opening[16:24])
    if not opening.startswith(signature):
        raise ShapeError(f"not a mesh: no {path.suffix[1:].upper()} header")
    if int.from_bytes(length, "little") > path.stat().st_size:
        raise ShapeError("shorter than its header says")


def _layers(path: Path) -> list[Part]:
    try:
        import pymeshlab
    except ImportError as error:
        raise OSError(f"PyMeshLab cannot be loaded ({error}); {_SYSTEM_LIBRARIES}") from error

    layers, budget, parts = pymeshlab.MeshSet(), FaceBudget(), []
    try:
        with contextlib.chdir(path.parent):  # MeshLab changes the working folder, and after an error leaves it so
            layers.load_new_mesh(path.name)
    except (pymeshlab.PyMeshLabException, RuntimeError, ValueError) as error:
        if "Unknown format" in str(error):
            raise OSError(f"PyMeshLab could not load its reader of this format; {_SYSTEM_LIBRARIES}") from error
        cause = str(error).strip().rpartition("\n")[2].removeprefix("Error details:").strip(" -")
        raise ShapeError(f"cannot be read as {path.suffix[1:].upper()}: {cause}") from error
    for layer in layers:
        budget.spend(layer.face_number(), layer.vertex_number())
        vertices = np.array(layer.vertex_matrix(), np.float64, order="C")
        faces = vertex_numbers(np.ascontiguousarray(layer.face_matrix()), len(vertices)).reshape(-1, 3)
        name = "" if layer.label() == path.name else layer.label()
        parts.append(Part(name, Shape(vertices, faces), np.array(layer.transform_matrix(), np.float64)[None]))
    return parts
