"""Getting the shape of an entry again, after its file was surveyed.

Tessellating a CAD file and finding the parts of an assembly are slow, so those meshes are kept with the descriptions.
Any other shape is read from its file.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from shapeseek.core.errors import reading
from shapeseek.index.contents import identify, is_unchanged, link_root
from shapeseek.index.descriptions import MESH_KEY, Descriptions, read_values
from shapeseek.index.entry import Entry
from shapeseek.meshes.assembly import Assembly
from shapeseek.meshes.shape import ExactMeasures, Shape
from shapeseek.storage.packing import packed, unpacked

_CAD_BITS = np.uint64(2**64 - 2**16)  # 36 bits of a tessellation's coordinates are kept, far more than are accurate


class _KeptMesh(msgspec.Struct, array_like=True):
    vertices: bytes
    steps: bytes  # from each vertex number of the faces to the next
    unit: float | None
    exact: ExactMeasures | None


def mesh_bytes(shape: Shape) -> bytes:
    """A clean shape in the form in which it is kept."""
    vertices = np.ascontiguousarray(shape.vertices, np.float64)
    vertices = (vertices.view(np.uint64) & _CAD_BITS).view(np.float64) if shape.exact else vertices
    steps = np.diff(shape.faces.ravel().astype(np.int64), prepend=0)
    return msgspec.msgpack.encode(_KeptMesh(packed(vertices.T), packed(steps), shape.unit, shape.exact))


@dataclass(frozen=True)
class ShapeSource:
    """Call it to get an entry's clean shape, with the unit that its file declares. It can be sent to a worker.

    Raises `FileError` if the shape is not kept, and its file is out of reach or no longer holds what was surveyed.
    """

    entry: Entry
    root: Path
    stores: tuple[Path, ...]  # the files of descriptions that may keep its mesh

    def __call__(self) -> Shape:
        """The shape."""
        return self.kept() or self._read()

    def __fspath__(self) -> str:
        return str(self.root / self.entry.file)

    def kept(self) -> Shape | None:
        """The shape if its mesh is kept, and undamaged."""
        for store in self.stores:
            for data in read_values(store, MESH_KEY, [self.entry.content]).values():
                try:
                    mesh = msgspec.msgpack.decode(data, type=_KeptMesh)
                    vertices = np.ascontiguousarray(unpacked(mesh.vertices, "<f8").reshape(3, -1).T)
                    return Shape(vertices, unpacked(mesh.steps, "<i8").cumsum().reshape(-1, 3), mesh.unit, mesh.exact)
                except (msgspec.DecodeError, zlib.error):
                    continue
        return None

    def _read(self) -> Shape:
        from shapeseek.meshes.reading import read_assembly  # the kernels load only where shapes are read

        entry, path = self.entry, self.root / self.entry.file
        root = link_root(path, self.root)
        state, digest = (entry.state, entry.digest) if is_unchanged(path, entry.state) else identify(path, root)
        with reading(path):
            if digest == entry.digest:
                shape = _part(read_assembly(path, root), entry.part_number)
                if is_unchanged(path, state):
                    return shape
            raise OSError("it has changed since it was first read")


def _part(assembly: Assembly, number: int) -> Shape:
    from shapeseek.meshes.reading import cleaned

    if number == 0:
        return cleaned(assembly.whole())
    from shapeseek.comparison.parts import distinct_parts

    if number > len(parts := distinct_parts(assembly)[0]):
        raise OSError("it has other parts than when it was first read")
    return parts[number - 1].shape


def shape_sources(entries: Sequence[Entry], root: Path, descriptions: Descriptions) -> list[ShapeSource]:
    """A source for each of the entries that `survey` has returned. They serve while the descriptions are open."""
    descriptions.commit()
    return [ShapeSource(entry, root, descriptions.files) for entry in entries]
