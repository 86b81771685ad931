"""COLLADA and FBX, through Assimp. What one node of the scene draws is a part.

PyMeshLab is not used, because it silently drops COLLADA's scales, strips and polygons and FBX's skinned meshes, and
crashes on many ordinary FBX files.
"""

import codecs
import re
import struct
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.core.workers import in_guarded_process
from shapeseek.meshes.assembly import Assembly, Part
from shapeseek.meshes.formats.polygons import vertex_numbers
from shapeseek.meshes.formats.scene_graph import best_name
from shapeseek.meshes.limits import FaceBudget, check_placements
from shapeseek.meshes.shape import Shape

_METRE, _CENTIMETRE = 1000.0, 10.0
_BINARY_FBX_UNIT = re.compile(rb"\0UnitScaleFactor(?:S.\0\0\0[A-Za-z]*?)+?D(.{8})", re.DOTALL)
_TEXT_FBX_UNIT = re.compile(rb'"UnitScaleFactor"(?:\s*,\s*"\w*")*\s*,\s*(\d+\.?\d*(?:[eE][-+]?\d+)?)')
_FBX_SETTINGS_BYTES = 2**22  # the global settings come before all geometry, but after a thumbnail
_COLLADA_LINES = re.compile(rb"<(lines|linestrips)\b[^<>]*?(?:/>|>.*?(?:</\1\s*>|\Z))", re.DOTALL)
_SIGNS_OF_MESHES = {
    ".dae": re.compile(rb"<instance_(?:geometry|controller)"),
    ".fbx": re.compile(b"PolygonVertexIndex"),
}


def read(path: Path) -> Assembly:
    """The parts of a DAE or FBX file, in the file's own axes and unit."""
    # Assimp gives no cause for a file without meshes, and its binding refuses any scene that has lines.
    data, suffix = path.read_bytes(), path.suffix.lower()
    if suffix == ".dae":
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.decode("utf-16", errors="replace").encode()
        data = _COLLADA_LINES.sub(b"", data)
    if not _SIGNS_OF_MESHES[suffix].search(data):
        raise ShapeError(f"no geometry: it has no mesh, or is not {suffix[1:].upper()}")
    with tempfile.TemporaryDirectory(prefix="shapeseek-") as folder:
        copy = Path(folder, f"model{suffix}")
        copy.write_bytes(data)
        parts, root_scale = in_guarded_process(_parts, copy)
    unit = _fbx_unit(data) if suffix == ".fbx" else _METRE * root_scale
    return Assembly(parts, unit if 0 < unit < np.inf else None)


def _parts(path: Path) -> tuple[list[Part], float]:
    """The parts, and the scale of the scene's root. For COLLADA, Assimp puts the unit there, in metres."""
    import assimp_py

    try:
        scene: Any = assimp_py.import_file(str(path), assimp_py.Process_Triangulate)
    except (RuntimeError, ValueError) as error:
        cause = str(error).replace(f"Assimp error loading '{path}': ", "").replace(str(path), path.name).strip()
        if "assumes triangulated" in cause:
            cause = "it has curves, lines or points besides its surfaces; export it without those"
        raise ShapeError(f"cannot be read as {path.suffix[1:].upper()}: {cause or 'it is damaged'}") from error
    places: dict[tuple[int, ...], list[Array]] = defaultdict(list)
    names: dict[tuple[int, ...], str] = {}
    for count, (node, transform) in enumerate(_placed_nodes(scene.root_node)):
        check_placements(count)
        # Assimp splits a mesh by its materials.
        if pieces := tuple(number for number in node.mesh_indices or () if _is_surface(scene, number)):
            places[pieces].append(transform)
            names.setdefault(pieces, best_name(scene.meshes[pieces[0]].name, node.name))
    budget, parts = FaceBudget(), []
    for pieces, transforms in places.items():
        meshes = [scene.meshes[number] for number in pieces]
        budget.spend(sum(mesh.num_faces for mesh in meshes))
        shape = Assembly([Part("", _shape(mesh)) for mesh in meshes]).whole()
        parts.append(Part(names[pieces], shape, np.stack(transforms)))
    if not parts:
        raise ShapeError("no geometry: its scene shows no surface")
    return parts, float(f"{np.linalg.norm(scene.root_node.transformation[0][:3]):.7g}")  # Assimp has it as float32


def _placed_nodes(root: Any) -> Iterator[tuple[Any, Array]]:
    """Each node with its placement. The root's transform is left out: it converts to Assimp's own axes and unit."""
    stack = [(root, np.eye(4))]
    while stack:
        node, transform = stack.pop()
        yield node, transform
        stack += [(child, transform @ np.array(child.transformation)) for child in reversed(node.children or ())]


def _is_surface(scene: Any, number: int) -> bool:
    mesh = scene.meshes[number]
    is_made_up = scene.materials[mesh.material_index].get("NAME") == "SkeletonMaterial"  # Assimp draws bare nodes
    return mesh.num_faces > 0 and not is_made_up


def _shape(mesh: Any) -> Shape:
    vertices = np.array(mesh.vertices, np.float64).reshape(-1, 3)
    return Shape(vertices, vertex_numbers(np.array(mesh.indices).reshape(-1, 3), len(vertices)))


def _fbx_unit(data: bytes) -> float:
    """The millimetres in the file's unit, or NaN if it declares none."""
    if found := _BINARY_FBX_UNIT.search(data, 0, _FBX_SETTINGS_BYTES):
        return _CENTIMETRE * struct.unpack("<d", found[1])[0]
    found = _TEXT_FBX_UNIT.search(data, 0, _FBX_SETTINGS_BYTES)
    return _CENTIMETRE * float(found[1]) if found else np.nan
