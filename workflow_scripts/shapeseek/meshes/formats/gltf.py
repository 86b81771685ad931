"""glTF and GLB, through trimesh. Every instance in the scene is placed by its own transform. The unit is the metre."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.gltf_buffers import external_buffers, gltf_document
from shapeseek.meshes.formats.polygons import vertex_numbers
from shapeseek.meshes.limits import check_bytes, check_faces
from shapeseek.meshes.shape import Shape

_GEOMETRY_COMPRESSION = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}
_TRIANGLES = 4  # the mode of a primitive; strips and fans have about one face for each index


def read(path: Path) -> Shape:
    """The triangles of all instances in the scene of a glTF or GLB file, as one mesh in metres."""
    document = gltf_document(path)
    buffers = external_buffers(path, document)
    for address, file in buffers.items():
        if not file.is_file():
            raise ShapeError(f"a file that it refers to is missing: {address}")
    check_bytes(sum(file.stat().st_size for file in buffers.values()), "its buffers are larger than")
    try:
        _check(document)
        data = path.read_bytes()
        scene = trimesh.load_scene(
            io.BytesIO(data),
            "glb" if data.startswith(b"glTF") else "gltf",
            resolver={address: file.read_bytes() for address, file in buffers.items()},
            process=False,
            skip_materials=True,
        )
        return flattened(scene, 1000.0)
    except (ShapeError, MemoryError, OSError):
        raise
    except Exception as error:  # trimesh has no error type of its own: damage surfaces as whatever it breaks
        raise ShapeError(f"damaged glTF ({type(error).__name__}: {error})") from error


def flattened(scene: trimesh.Scene, unit: float | None) -> Shape:
    """All meshes of a scene as one, each placed by its transform. `unit` becomes the shape's `unit`."""
    placed = [scene.graph[node] for node in sorted(scene.graph.nodes_geometry, key=str)]
    meshes = [(at, mesh) for at, name in placed if isinstance(mesh := scene.geometry[name], trimesh.Trimesh)]
    check_faces(sum(len(mesh.faces) for _, mesh in meshes))
    check_faces(sum(len(mesh.vertices) for _, mesh in meshes) // 3)
    vertices, faces, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
    for transform, mesh in meshes:
        vertices.append(np.asarray(mesh.vertices, np.float64) @ transform[:3, :3].T + transform[:3, 3])
        faces.append(vertex_numbers(np.asarray(mesh.faces), len(mesh.vertices)) + count)
        count += len(mesh.vertices)
    return Shape(np.concatenate(vertices), np.concatenate(faces), unit)


def _check(document: dict[str, Any]) -> None:
    """Refuse compressed geometry, which trimesh may read as zeros, and huge counts, which it would try to allocate."""
    if compression := _GEOMETRY_COMPRESSION.intersection(document.get("extensionsRequired", [])):
        raise ShapeError(f"its geometry is compressed ({min(compression)}); export it without compression")
    accessors = document.get("accessors", [])
    check_faces(sum(item["count"] for item in accessors if "bufferView" not in item) // 3)
    check_faces(
        sum(
            accessors[primitive.get("indices", primitive["attributes"].get("POSITION", 0))]["count"]
            // (3 if primitive.get("mode", _TRIANGLES) <= _TRIANGLES else 1)
            for mesh in document.get("meshes", [])
            for primitive in mesh["primitives"]
        )
    )
