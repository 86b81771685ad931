"""glTF, GLB and 3MF, through trimesh. Every instance in the scene is placed by its own transform."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import trimesh

from shapeseek.errors import ShapeError
from shapeseek.meshes.formats.polygons import vertex_numbers
from shapeseek.meshes.shape import Shape

_GEOMETRY_COMPRESSION = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


def parse(data: bytes, path: Path, most_bytes: int) -> Shape:
    kind = path.suffix.lower().lstrip(".")
    try:
        if kind == "3mf":
            _check_package(data, most_bytes)
        else:
            kind = _check_gltf(data)
        resolver = trimesh.resolvers.FilePathResolver(str(path))
        scene = trimesh.load_scene(io.BytesIO(data), kind, resolver=resolver, process=False, skip_materials=True)
        return _flatten(scene)
    except (ShapeError, MemoryError):
        raise
    except FileNotFoundError as error:
        raise ShapeError(f"a file that it refers to is missing: {error.filename or error}") from error
    except Exception as error:  # trimesh has no error type of its own: damage surfaces as whatever it breaks
        raise ShapeError(f"damaged {kind.upper()} ({type(error).__name__}: {error})") from error


def _check_package(data: bytes, most_bytes: int) -> None:
    if not data.startswith(b"PK"):
        raise ShapeError("not a mesh: a 3MF file is a zip archive, and this is not")
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(member.file_size for member in package.infolist()) > most_bytes:
            raise ShapeError(f"it unpacks to more than the limit of {most_bytes:,} bytes")


def _check_gltf(data: bytes) -> str:
    """Whether this is "glb" or "gltf". Compressed geometry is refused, as trimesh may read it as zeros."""
    is_binary = data.startswith(b"glTF")
    if is_binary and int.from_bytes(data[8:12], "little") > len(data):
        raise ShapeError("shorter than its header says")
    if not is_binary and b"{" not in data[:64]:
        raise ShapeError("not a mesh: neither binary nor JSON glTF")
    document = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")] if is_binary else data)
    if compression := _GEOMETRY_COMPRESSION.intersection(document.get("extensionsRequired", [])):
        raise ShapeError(f"its geometry is compressed ({min(compression)}); export it without compression")
    return "glb" if is_binary else "gltf"


def _flatten(scene: trimesh.Scene) -> Shape:
    vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
    for node in sorted(scene.graph.nodes_geometry, key=str):
        transform, name = scene.graph[node]
        mesh = scene.geometry[name]
        if isinstance(mesh, trimesh.Trimesh):
            vertices.append(np.asarray(mesh.vertices, np.float64) @ transform[:3, :3].T + transform[:3, 3])
            faces.append(vertex_numbers(np.asarray(mesh.faces), len(mesh.vertices)) + count)
            count += len(mesh.vertices)
    return Shape(np.concatenate(vertices), np.concatenate(faces))
