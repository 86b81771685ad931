"""Those properties of a glTF 2 document that bear on its geometry, with the specification's names and defaults."""

from typing import Annotated, Literal

import msgspec
from msgspec import field

Natural = Annotated[int, msgspec.Meta(ge=0)]
Vector = tuple[float, float, float]


class _Object(msgspec.Struct, rename="camel", kw_only=True):
    name: str | None = None


class Buffer(_Object):
    """Bytes in another file, in a data URI, or without `uri` in the binary chunk of a GLB file."""

    uri: str | None = None


class Meshopt(_Object):
    """Where the compressed form of a buffer view is, and how to decode it."""

    buffer: Natural
    byte_length: Natural
    byte_stride: Natural
    count: Natural
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Natural = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class Draco(_Object):
    """The buffer view that holds a compressed primitive, and Draco's id for each of its attributes."""

    buffer_view: Natural
    attributes: dict[str, Natural]


class Instancing(_Object):
    """The accessors of the translation, rotation and scale of each instance of a node's mesh."""

    attributes: dict[str, Natural]


class Visibility(_Object):
    """Whether a node and all below it are shown."""

    visible: bool = True


class Extensions(msgspec.Struct, frozen=True):
    """The extensions that change geometry, on whichever object they stand."""

    meshopt: Meshopt | None = field(default=None, name="EXT_meshopt_compression")
    ratified_meshopt: Meshopt | None = field(default=None, name="KHR_meshopt_compression")
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")
    instancing: Instancing | None = field(default=None, name="EXT_mesh_gpu_instancing")
    visibility: Visibility | None = field(default=None, name="KHR_node_visibility")


class BufferView(_Object):
    """A range of a buffer."""

    buffer: Natural
    byte_length: Natural
    byte_offset: Natural = 0
    byte_stride: Natural = 0
    extensions: Extensions = field(default_factory=Extensions)


class SparseArray(_Object):
    """The indices or the values of a sparse accessor. Only the indices have a type of their own."""

    buffer_view: Natural
    byte_offset: Natural = 0
    component_type: int = 0


class Sparse(_Object):
    """The rows that differ from the rest of their accessor."""

    count: Natural
    indices: SparseArray
    values: SparseArray


class Accessor(_Object):
    """A table of numbers. Without a buffer view it starts as zeros."""

    component_type: int
    count: Natural
    type: str
    buffer_view: Natural | None = None
    byte_offset: Natural = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Primitive(_Object):
    """Points, lines or triangles, with the accessors of their attributes and of their morph targets."""

    attributes: dict[str, Natural]
    indices: Natural | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, Natural], ...] = ()
    extensions: Extensions = field(default_factory=Extensions)


class Mesh(_Object):
    """Primitives, and the default weight of each morph target."""

    primitives: tuple[Primitive, ...] = ()
    weights: tuple[float, ...] = ()


class Node(_Object):
    """A transform, as a matrix by columns or as its three factors, and what it places."""

    children: tuple[Natural, ...] = ()
    mesh: Natural | None = None
    skin: Natural | None = None
    weights: tuple[float, ...] = ()
    matrix: tuple[float, ...] = ()
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: Vector = (1.0, 1.0, 1.0)
    extensions: Extensions = field(default_factory=Extensions)


class Skin(_Object):
    """The nodes that move the vertices of a skinned mesh."""

    joints: tuple[Natural, ...]
    inverse_bind_matrices: Natural | None = None


class Scene(_Object):
    """The nodes at the top of a scene."""

    nodes: tuple[Natural, ...] = ()


class Document(_Object):
    """The whole document. Its objects refer to each other by their places in these lists."""

    accessors: tuple[Accessor, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    nodes: tuple[Node, ...] = ()
    skins: tuple[Skin, ...] = ()
    scenes: tuple[Scene, ...] = ()
    scene: Natural = 0
    extensions_required: tuple[str, ...] = ()
