"""The XML of one model in a 3MF archive: its objects, its build and its unit."""

from array import array
from dataclasses import dataclass, field
from typing import IO
from urllib.parse import unquote
from xml.parsers import expat

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.polygons import vertex_numbers
from shapeseek.meshes.formats.slicers import marks_cura_aid
from shapeseek.meshes.limits import FaceBudget, check_faces, check_placements
from shapeseek.meshes.shape import Shape

Key = tuple[str, str]  # the member of the archive, and the object's id in it
Link = tuple[Key, Array]  # an object, and the 4 × 4 transform of column vectors that places it

_UNITS = {"micron": 1e-3, "millimeter": 1.0, "centimeter": 10.0, "inch": 25.4, "foot": 304.8, "meter": 1000.0}
# A file may require the extensions whose namespaces have these words. They either leave an object's mesh as it is, or
# show in one of the elements below, which refuse only the object that has them.
_KNOWN_EXTENSIONS = {"core", "production", "material", "trianglesets", "slice", "beamlattice", "booleanoperations"}
_UNSUPPORTED = {
    "beam": "a beam lattice",
    "ball": "a beam lattice",
    "booleanshape": "boolean operations",
    "displacementmesh": "a displacement map",
    "levelset": "an implicit function",
}


@dataclass
class ModelObject:
    """A mesh, or components that place other objects. `unsupported` names what else defines its shape, if anything."""

    name: str = ""
    is_aid: bool = False  # a support, or a mesh that only guides the slicer
    unsupported: str = ""
    coordinates: array = field(default_factory=lambda: array("d"))
    corners: array = field(default_factory=lambda: array("q"))
    components: list[Link] = field(default_factory=list)

    def mesh(self) -> Shape:
        """Its own triangles. Raises `ShapeError` if they are damaged, or are not all of its shape."""
        if self.unsupported:
            raise ShapeError(f"its shape needs {self.unsupported}, which is not supported; export it as a plain mesh")
        vertices = np.array(self.coordinates).reshape(-1, 3)
        return Shape(vertices, vertex_numbers(np.array(self.corners, np.int64).reshape(-1, 3), len(vertices)))


class Model:
    """The model that `file` holds, which is the archive's `member`. Its meshes are counted against `budget`.

    `objects` has the objects by their ids, `build` what the model places, and `unit` is in millimetres.
    """

    def __init__(self, file: IO[bytes], member: str, budget: FaceBudget) -> None:
        self.objects: dict[str, ModelObject] = {}
        self.build: list[Link] = []
        self.unit = 1.0
        self._member = member
        self._object = ModelObject()
        self._in_build = self._is_item_kept = False
        self._setting, self._value = "", ""
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.StartDoctypeDeclHandler = self._start, _refuse_doctype
        self._face_count = self._link_count = 0
        while chunk := file.read(2**20):
            self._parser.Parse(chunk)
            check_faces(self._face_count + self._size_of_object())
        self._parser.Parse(b"", True)
        budget.spend(self._face_count + self._size_of_object())

    def _size_of_object(self) -> int:
        return max(len(self._object.corners) // 3, len(self._object.coordinates) // 9)

    def _start(self, tag: str, values: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if name == "triangle":
            self._object.corners.extend((int(values["v1"]), int(values["v2"]), int(values["v3"])))
        elif name == "vertex":
            self._object.coordinates.extend((float(values["x"]), float(values["y"]), float(values["z"])))
        elif name == "object":
            self._start_object(values)
        elif name == "component":
            self._object.components.append(self._link(values))
        elif name == "item":
            self.build.append(self._link(values))
            self._in_build = self._is_item_kept = True
        elif name in ("metadata", "setting"):
            self._setting, self._value = values.get("name") or values.get("key", ""), ""
            self._parser.CharacterDataHandler, self._parser.EndElementHandler = self._add_text, self._end_setting
        elif name == "slicestack":  # its vertices are those of plane outlines
            self._parser.StartElementHandler, self._parser.EndElementHandler = None, self._end_slices
        elif name == "model":
            _check_extensions(values)
            self.unit = _UNITS[values.get("unit", "millimeter").lower().removesuffix("s")]
        elif name in _UNSUPPORTED:
            self._object.unsupported = _UNSUPPORTED[name]

    def _start_object(self, values: dict[str, str]) -> None:
        self._face_count += self._size_of_object()
        self._object = ModelObject(values.get("name", ""), values.get("type") in ("support", "solidsupport"))
        self.objects[values["id"]], self._in_build = self._object, False
        if _prefixed(values, "meshresolution") == "lowres":
            self._object.unsupported = "a stack of slices"

    def _add_text(self, text: str) -> None:
        self._value = (self._value + text)[:256]

    def _end_setting(self, _: str) -> None:
        # These handlers are set only while they are needed, because calling them for every vertex would be slow.
        self._parser.CharacterDataHandler = self._parser.EndElementHandler = None
        if marks_cura_aid(self._setting, self._value):
            if not self._in_build:
                self._object.is_aid = True
            elif self._is_item_kept:
                self.build.pop()
                self._is_item_kept = False

    def _end_slices(self, tag: str) -> None:
        if tag.rpartition(":")[2] == "slicestack":
            self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, None

    def _link(self, values: dict[str, str]) -> Link:
        self._link_count += 1
        check_placements(self._link_count)
        transform = np.eye(4)
        if values.get("transform", "").strip():
            transform[:3] = np.array(values["transform"].split(), float).reshape(4, 3).T
        return (plain_name(_prefixed(values, "path") or self._member), values["objectid"]), transform


def plain_name(member: str) -> str:
    """A member's name in one spelling. Names in a 3MF archive are URIs, in which letter case does not count."""
    return unquote(member).replace("\\", "/").lstrip("/").lower()


def _prefixed(values: dict[str, str], name: str) -> str:
    """The value of an extension's attribute, whichever prefix the file gives that extension."""
    return next((value for key, value in values.items() if key.endswith(f":{name}")), "")


def _check_extensions(values: dict[str, str]) -> None:
    for prefix in values.get("requiredextensions", "").split():
        namespace = values.get(f"xmlns:{prefix}", prefix)
        if _KNOWN_EXTENSIONS.isdisjoint(namespace.split("/")):
            raise ShapeError(f"it requires the 3MF extension {namespace}, which is not supported")


def _refuse_doctype(*_: object) -> None:
    raise ShapeError("damaged 3MF: the format allows no DOCTYPE")
