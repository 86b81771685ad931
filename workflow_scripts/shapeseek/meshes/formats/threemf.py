"""3MF, with the production extension that slicers use. The shape consists of all items in the file's build.

trimesh is not used, because it would take a slicer's modifiers for geometry, and because it expands nested components
before their faces can be counted against the limit.
"""

import lzma
import zipfile
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.polygons import vertex_numbers
from shapeseek.meshes.formats.slicers import SlicerModifiers, slicer_aids
from shapeseek.meshes.limits import check_bytes, check_faces
from shapeseek.meshes.shape import Shape

_UNITS = {"micron": 1e-3, "millimeter": 1.0, "centimeter": 10.0, "inch": 25.4, "foot": 304.8, "meter": 1000.0}
# Placing an instance takes as long as reading this many faces, so each counts as at least that many against the limit.
_INSTANCE_COST = 50
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, expat.ExpatError, ElementTree.ParseError, EOFError)
_NONSENSE = (LookupError, ValueError, OverflowError, RuntimeError)

Key = tuple[str, str]  # the member of the archive, and the object's id in it


@dataclass
class _Object:
    coordinates: array = field(default_factory=lambda: array("d"))
    corners: array = field(default_factory=lambda: array("q"))
    children: list[tuple[Key, Array]] = field(default_factory=list)  # each with its 4 × 4 transform of row vectors


def read(path: Path) -> Shape:
    """All objects that a 3MF file's build places, as one mesh in the file's unit. Supports and aids are left out."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise ShapeError("not a mesh: a 3MF file is a zip archive, and this is not")
        try:
            with zipfile.ZipFile(file) as package:
                check_bytes(sum(item.file_size for item in package.infolist()), "it unpacks to more than")
                return _Package(package).shape()
        except RecursionError as error:
            raise ShapeError("damaged 3MF: an object contains itself") from error
        except _DAMAGE + _NONSENSE as error:
            raise ShapeError(f"damaged 3MF ({type(error).__name__}: {error})") from error


class _Package:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self._package = package
        self._members = {_plain(name): name for name in package.namelist()}
        self._root = self._root_member()
        self._aids: SlicerModifiers = slicer_aids(package, self._members)
        self._objects: dict[Key, _Object] = {}
        self._units: dict[str, float] = {}

    def shape(self) -> Shape:
        @cache
        def cost(key: Key) -> int:
            item = self._object(key)
            own = max(len(item.corners) // 3, len(item.coordinates) // 9, _INSTANCE_COST)
            return own + sum(cost(child) for child, _ in item.children)

        build = (self._root, "")
        check_faces(cost(build))
        vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
        for key, transform in self._instances(build, np.eye(4)):
            points = np.frombuffer(self._objects[key].coordinates).reshape(-1, 3)
            vertices.append(points @ transform[:3, :3] + transform[3, :3])
            faces.append(vertex_numbers(self._faces(key), len(points)) + count)
            count += len(points)
        if count == 0 and any(name.endswith(".gcode") for name in self._members):
            raise ShapeError("no geometry: it holds only sliced G-code; save the project instead")
        return Shape(np.concatenate(vertices), np.concatenate(faces), self._units[self._root])

    def _root_member(self) -> str:
        if "_rels/.rels" in self._members:
            for relation in ElementTree.fromstring(self._package.read(self._members["_rels/.rels"])):
                if relation.get("Type", "").endswith("/3dmodel"):
                    return _plain(relation.attrib["Target"])
        return "3d/3dmodel.model"

    def _object(self, key: Key) -> _Object:
        if key[0] not in self._members:
            raise ShapeError(f"damaged 3MF: the archive lacks {key[0]}")
        if key[0] not in self._units:
            self._parse(key[0])
        if key not in self._objects:
            raise ShapeError(f"damaged 3MF: it places object {key[1]}, which is not there")
        return self._objects[key]

    def _instances(self, key: Key, transform: Array) -> Iterator[tuple[Key, Array]]:
        if self._objects[key].corners:
            yield key, transform
        for child, placement in self._objects[key].children:
            yield from self._instances(child, placement @ transform)

    def _faces(self, key: Key) -> Array:
        faces = np.frombuffer(self._objects[key].corners, np.int64).reshape(-1, 3)
        kept = np.ones(len(faces), bool)
        for aid in self._aids.triangles.get(key[1], []) if key[0] == self._root else []:
            kept[aid] = False
        return faces[kept]

    def _parse(self, member: str) -> None:
        build = self._objects[member, ""] = _Object()
        current, current_id = _Object(), ""
        self._units[member] = 1.0

        def start(tag: str, values: dict[str, str]) -> None:
            nonlocal current, current_id
            name = tag.rpartition(":")[2]
            if name == "triangle":
                current.corners.extend((int(values["v1"]), int(values["v2"]), int(values["v3"])))
            elif name == "vertex":
                current.coordinates.extend((float(values["x"]), float(values["y"]), float(values["z"])))
            elif name == "object":
                current, current_id = _Object(), values["id"]
                is_support = values.get("type") in ("support", "solidsupport")
                self._objects[member, current_id] = _Object() if is_support else current
            elif name == "item":
                build.children.append(_child(member, values))
            elif name == "component":
                if member != self._root or (current_id, values["objectid"]) not in self._aids.components:
                    current.children.append(_child(member, values))
            elif name == "model":
                self._units[member] = _UNITS[values.get("unit", "millimeter").lower().removesuffix("s")]

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.StartDoctypeDeclHandler = start, _refuse_doctype
        with self._package.open(self._members[member]) as file:
            while chunk := file.read(2**20):
                parser.Parse(chunk)
                check_faces(len(current.corners) // 3)
        parser.Parse(b"", True)


def _child(member: str, values: dict[str, str]) -> tuple[Key, Array]:
    elsewhere = next((value for name, value in values.items() if name.endswith(":path")), member)
    transform = np.eye(4)
    if "transform" in values:
        transform[:, :3] = np.array(values["transform"].split(), float).reshape(4, 3)
    return (_plain(elsewhere), values["objectid"]), transform


def _plain(member: str) -> str:
    return unquote(member).replace("\\", "/").lstrip("/").lower()


def _refuse_doctype(*_: object) -> None:
    raise ShapeError("damaged 3MF: the format allows no DOCTYPE")
