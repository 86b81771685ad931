"""glTF 2 and GLB. Each mesh of the scene is a part, and the unit is the metre.

trimesh is not used, because it silently misreads instances, skins, morph targets and sparse or normalized accessors.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.core.workers import in_guarded_process
from shapeseek.meshes.assembly import Assembly, Part
from shapeseek.meshes.formats.gltf_accessors import Accessors
from shapeseek.meshes.formats.gltf_buffers import external_buffers, gltf_document
from shapeseek.meshes.formats.gltf_meshes import POINTS, SURFACES, MeshReader
from shapeseek.meshes.formats.gltf_schema import Document, Extensions, Node
from shapeseek.meshes.formats.scene_graph import best_name, placements
from shapeseek.meshes.limits import check_placements

_METRE = 1000.0
_SUPPORTED = {"KHR_mesh_quantization", *(item.encode_name for item in msgspec.structs.fields(Extensions))}
_ONLY_APPEARANCE = re.compile(
    r"(KHR|EXT|MSFT|ADOBE)_(materials|texture|lights|techniques?|packing|xmp|animation|audio)"
)

_Variant = tuple[int, tuple[float, ...], int | None]  # a mesh, the weights of its morph targets, and its skin


def read(path: Path) -> Assembly:
    """The meshes that the default scene of a glTF or GLB file shows, each with all its placements.

    A scene without any triangles gives the cloud of its points.
    """
    content = gltf_document(path)
    try:
        document = msgspec.convert(content, Document, strict=False)
    except msgspec.ValidationError as error:
        raise ShapeError(f"damaged glTF ({error})") from error
    for name in document.extensions_required:
        if name not in _SUPPORTED and not _ONLY_APPEARANCE.match(name):
            raise ShapeError(f"it requires the glTF extension {name}, which is not supported; export it without that")
    arguments = path.absolute(), document, external_buffers(path, content)
    if any(primitive.extensions.draco for mesh in document.meshes for primitive in mesh.primitives):
        return in_guarded_process(_assembly, *arguments)
    return _assembly(*arguments)


def _assembly(path: Path, document: Document, files: Mapping[str, Path]) -> Assembly:
    try:
        with np.errstate(all="ignore"):  # numbers that are not finite are refused afterwards
            scene = _Scene(document, Accessors(path, document, files))
            if parts := scene.parts(SURFACES):
                return Assembly(parts, _METRE)
            if parts := scene.parts([POINTS]):
                return Assembly.of(Assembly(parts, _METRE).whole())
    except (LookupError, ValueError, OverflowError) as error:
        raise ShapeError(f"damaged glTF ({type(error).__name__}: {error})") from error
    raise ShapeError("no geometry: its scene shows no triangles or points")


class _Scene:
    def __init__(self, document: Document, accessors: Accessors) -> None:
        self._document, self._accessors = document, accessors
        # A file without nodes is a library of meshes, and each of them is placed once.
        self._nodes = document.nodes or tuple(Node(mesh=number) for number in range(len(document.meshes)))
        self._transforms = _node_transforms(self._nodes)
        self._parents = {child: number for number, node in enumerate(self._nodes) for child in node.children}
        self._tops = [number for number in range(len(self._nodes)) if number not in self._parents]
        has_scene = document.scenes and document.nodes
        self._roots = document.scenes[document.scene].nodes if has_scene else self._tops

    def parts(self, modes: Sequence[int]) -> list[Part]:
        """A part for each mesh that has primitives of these modes."""
        places: dict[_Variant, list[Array]] = defaultdict(list)
        names: dict[_Variant, str] = {}
        node_names: dict[int | None, str] = {}
        total = 0
        for number, placed in self._placements(self._roots, only_visible=True).items():
            node = self._nodes[number]
            node_names[number] = node.name or node_names.get(self._parents.get(number), "")
            if node.mesh is None:
                continue
            mesh = self._document.meshes[node.mesh]
            is_skinned = node.skin is not None and any("JOINTS_0" in item.attributes for item in mesh.primitives)
            variant = node.mesh, node.weights or mesh.weights, node.skin if is_skinned else None
            instances = self._instances(node)
            total += len(placed) * len(instances)
            check_placements(total)
            # Only its joints place a skinned mesh, and the transform of its own node does not count.
            places[variant].append(instances if is_skinned else (placed[:, None] @ instances).reshape(-1, 4, 4))
            names.setdefault(variant, best_name(mesh.name or "", node_names[number]))
        reader, parts = MeshReader(self._accessors, modes), []
        for variant, found in places.items():
            number, weights, skin = variant
            shape = reader.shape(self._document.meshes[number], weights, None if skin is None else self._joints(skin))
            placed = np.concatenate(found)
            placed = placed[placed[:, :3, :3].any(axis=(1, 2))]  # exporters hide a node by scaling it to nothing
            if len(placed) and len(shape.vertices if POINTS in modes else shape.faces):
                parts.append(Part(names[variant], shape, placed))
        return parts

    def _placements(self, roots: Sequence[int], only_visible: bool) -> dict[int, Array]:
        def is_shown(number: int) -> bool:
            visibility = self._nodes[number].extensions.visibility
            return visibility is None or visibility.visible or not only_visible

        def links(numbers: Sequence[int]) -> list[tuple[int, Array]]:
            return [(number, self._transforms[number]) for number in dict.fromkeys(numbers) if is_shown(number)]

        return placements(links(roots), lambda number: links(self._nodes[number].children))

    @cached_property
    def _every_placement(self) -> dict[int, Array]:
        """Also of the nodes that are hidden or outside the scene, as a joint may be."""
        return self._placements(self._tops, only_visible=False)

    def _joints(self, number: int) -> Array:
        skin = self._document.skins[number]
        joints = np.stack([self._every_placement[joint][0] for joint in skin.joints])
        if skin.inverse_bind_matrices is None:
            return joints
        by_columns = self._accessors.floats(skin.inverse_bind_matrices, 16)[: len(joints)].reshape(-1, 4, 4)
        return joints @ by_columns.transpose(0, 2, 1)

    def _instances(self, node: Node) -> Array:
        """(n, 4, 4): where the node draws its mesh, in its own coordinates."""
        attributes = node.extensions.instancing.attributes if node.extensions.instancing else {}
        if not attributes:
            return np.eye(4)[None]
        count = max(map(self._accessors.count, attributes.values()))
        check_placements(count)
        plain = Node()
        factors = [
            self._accessors.floats(attributes[name], len(default)) if name in attributes else [default]
            for name, default in (
                ("TRANSLATION", plain.translation),
                ("ROTATION", plain.rotation),
                ("SCALE", plain.scale),
            )
        ]
        instances = _composed(count, *factors)
        if not np.isfinite(instances).all():
            raise ShapeError("a transform is not finite")
        return instances


def _node_transforms(nodes: Sequence[Node]) -> Array:
    if not nodes:
        return np.empty((0, 4, 4))
    transforms = _composed(
        len(nodes), *zip(*((node.translation, node.rotation, node.scale) for node in nodes), strict=True)
    )
    for transform, node in zip(transforms, nodes, strict=True):
        if node.matrix:
            transform[:3] = np.reshape(node.matrix, (4, 4)).T[:3]
    return transforms


def _composed(count: int, translations: ArrayLike, rotations: ArrayLike, scales: ArrayLike) -> Array:
    """(count, 4, 4): scale, then rotate by a quaternion (x, y, z, w), then translate. A single row serves all."""
    quaternions = np.asarray(rotations, np.float64)
    squares = (quaternions**2).sum(axis=1)
    crossing = np.cross(np.eye(3), quaternions[:, None, :3])  # the matrix of the cross product with the vector part
    turn = quaternions[:, 3, None, None] * crossing + crossing @ crossing
    transforms = np.tile(np.eye(4), (count, 1, 1))
    transforms[:, :3, :3] += 2 * turn / np.where(squares, squares, 1)[:, None, None]
    transforms[:, :3, :3] *= np.asarray(scales)[:, None]
    transforms[:, :3, 3] = translations
    return transforms
