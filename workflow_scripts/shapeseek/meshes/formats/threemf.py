"""3MF, with the production extension that slicers use. Its parts are the meshes and printed objects of its build.

trimesh is not used, because it would take a slicer's modifiers for geometry, and because it expands nested components
before their faces can be counted against the limit.
"""

import lzma
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.assembly import Assembly, Part, RefusedPart
from shapeseek.meshes.formats.scene_graph import placements
from shapeseek.meshes.formats.slicers import PrintedObject, Role, printed_objects
from shapeseek.meshes.formats.threemf_model import Key, Link, Model, ModelObject, plain_name
from shapeseek.meshes.limits import FaceBudget, check_bytes
from shapeseek.meshes.shape import Shape

USUAL_ROOT = "3d/3dmodel.model"
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, expat.ExpatError, ElementTree.ParseError, EOFError)
_NONSENSE = (LookupError, ValueError, OverflowError, RuntimeError)


def read(path: Path) -> Assembly:
    """The parts that a 3MF file's build places, in the file's unit. Supports and a slicer's aids are left out."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise ShapeError("not a mesh: a 3MF file is a zip archive, and this is not")
        try:
            with zipfile.ZipFile(file) as package:
                check_bytes(sum(item.file_size for item in package.infolist()), "it unpacks to more than")
                return _Package(package).assembly()
        except _DAMAGE + _NONSENSE as error:
            raise ShapeError(f"damaged 3MF ({type(error).__name__}: {error})") from error


class _Package:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self._package = package
        self._members = {plain_name(name): name for name in package.namelist()}
        self._root = self._root_member()
        self._printed = {(self._root, number): item for number, item in printed_objects(package, self._members).items()}
        self._models: dict[str, Model] = {}
        self._parsed, self._built = FaceBudget(), FaceBudget()

    def assembly(self) -> Assembly:
        root = self._model(self._root)
        parts, refused = [], []
        inherited: dict[Key, str] = {}
        for key, placed in placements(self._without_aids(root.build), self._subparts).items():
            item, subparts = self._object(key), self._subparts(key)
            name = self._settings(key).name or item.name or inherited.get(key, "")
            if len(subparts) == 1:  # an object that only places another one often has the name that the other lacks
                inherited.setdefault(subparts[0][0], name)
            try:
                shape = self._fused(key) if self._is_fused(key) else item.mesh()
            except ShapeError as error:
                refused.append(RefusedPart(name or f"object {key[1]}", len(placed), str(error)))
            else:
                parts += [Part(name, shape, placed)] if len(shape.faces) else []
        if not parts and not refused:
            is_sliced = any(name.endswith(".gcode") for name in self._members)
            cause = "it holds only sliced G-code; save the project instead" if is_sliced else "it places no triangles"
            raise ShapeError(f"no geometry: {cause}")
        return Assembly(parts, root.unit, refused)

    def _root_member(self) -> str:
        if "_rels/.rels" in self._members:
            for relation in ElementTree.fromstring(self._package.read(self._members["_rels/.rels"])):
                if relation.get("Type", "").endswith("/3dmodel"):
                    return plain_name(relation.attrib["Target"])
        return USUAL_ROOT

    def _model(self, member: str) -> Model:
        if member not in self._members:
            raise ShapeError(f"damaged 3MF: the archive lacks {member}")
        if member not in self._models:
            with self._package.open(self._members[member]) as file:
                self._models[member] = Model(file, member, self._parsed)
        return self._models[member]

    def _object(self, key: Key) -> ModelObject:
        objects = self._model(key[0]).objects
        if key[1] not in objects:
            raise ShapeError(f"damaged 3MF: it places object {key[1]}, which is not there")
        return objects[key[1]]

    def _settings(self, key: Key) -> PrintedObject:
        return self._printed.get(key) or PrintedObject("", [], [])

    def _without_aids(self, links: Sequence[Link]) -> list[Link]:
        return [link for link in links if not self._object(link[0]).is_aid]

    def _components(self, key: Key, role: Role = Role.SOLID) -> list[Link]:
        links = self._object(key).components
        roles = self._settings(key).roles([number for (_, number), _ in links])
        return self._without_aids([link for link, its_role in zip(links, roles, strict=True) if its_role is role])

    def _is_fused(self, key: Key) -> bool:
        """Whether a slicer makes one piece of this object's volumes, so that they are not parts of their own."""
        if key not in self._printed:
            return False
        has_several = len(self._components(key)) > 1 or bool(self._components(key, Role.NEGATIVE))
        return has_several or any(role is not Role.SOLID for _, role in self._printed[key].triangles)

    def _subparts(self, key: Key) -> list[Link]:
        return [] if self._is_fused(key) else self._components(key)

    def _fused(self, key: Key) -> Shape:
        solids, negatives = self._volumes(key, Role.SOLID), self._volumes(key, Role.NEGATIVE)
        if negatives:
            from shapeseek.meshes.formats.negative_volumes import subtracted

            solids = [subtracted(solid, negatives) for solid in solids]
        return Assembly([Part("", solid) for solid in solids]).whole()

    def _volumes(self, key: Key, role: Role) -> list[Shape]:
        """The meshes of a printed object that have this role, in the object's coordinates."""
        own, volumes = self._object(key).mesh(), []
        unlisted = np.ones(len(own.faces), bool)
        for triangles, its_role in self._settings(key).triangles:
            unlisted[triangles] = False
            if its_role is role:
                self._built.spend(len(own.faces[triangles]))
                volumes.append(own.with_faces(own.faces[triangles]))
        if role is Role.SOLID:
            volumes.append(own.with_faces(own.faces[unlisted]))
        for child, placed in placements(self._components(key, role), self._components).items():
            mesh = self._object(child).mesh()
            self._built.spend(len(placed) * len(mesh.faces), len(placed) * len(mesh.vertices))
            if len(mesh.faces):
                volumes += [Shape(mesh.vertices @ at[:3, :3].T + at[:3, 3], mesh.faces) for at in placed]
        return [volume for volume in volumes if len(volume.faces)]
