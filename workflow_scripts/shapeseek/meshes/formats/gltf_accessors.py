"""From the bytes of a glTF file to its tables of numbers, which may be strided, sparse, normalized or compressed."""

import base64
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.gltf_buffers import binary_chunk
from shapeseek.meshes.formats.gltf_schema import Accessor, Document, Draco
from shapeseek.meshes.limits import check_bytes, check_faces

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    """The accessors of one file. `files` holds its external buffers by URI, and each is read only if it is needed."""

    def __init__(self, path: Path, document: Document, files: Mapping[str, Path]) -> None:
        self._path, self._document, self._files = path, document, files
        self._buffers: dict[int, bytes] = {}
        self._views: dict[int, memoryview] = {}
        self._bytes = 0

    def count(self, number: int) -> int:
        """How many rows an accessor says that it has."""
        return self._document.accessors[number].count

    def stored(self, number: int, width: int) -> Array:
        """(count, width): an accessor's values in the type that the file gives them."""
        accessor = self._document.accessors[number]
        if _WIDTHS.get(accessor.type) != width:
            raise ShapeError(f"damaged glTF: accessor {number} is {accessor.type}, where {width} columns are needed")
        check_faces(accessor.count // 3)
        shape, kind = (accessor.count, width), accessor.component_type
        if accessor.buffer_view is None:
            values = np.zeros(shape, _TYPES[kind])
        else:
            values = self._table(accessor.buffer_view, accessor.byte_offset, kind, shape)
        if sparse := accessor.sparse:
            at, new = sparse.indices, sparse.values
            rows = self._table(at.buffer_view, at.byte_offset, at.component_type, (sparse.count, 1))[:, 0]
            values = values.copy()
            values[rows] = self._table(new.buffer_view, new.byte_offset, kind, (sparse.count, width))
        return values

    def floats(self, number: int, width: int, rows: Array | slice = slice(None)) -> Array:
        """float64 (rows, width): the numbers that these rows of an accessor stand for."""
        return _meant(self.stored(number, width)[rows], self._document.accessors[number])

    def decode_draco(self, draco: Draco, attributes: Mapping[str, int]) -> tuple[Array, dict[str, Array]]:
        """The triangles (F, 3) of a compressed primitive, and its float64 attributes by name.

        `attributes` gives the accessor that describes each attribute.
        """
        import DracoPy

        try:
            decoded = DracoPy.decode(bytes(self._view(draco.buffer_view)))
        except (DracoPy.FileTypeException, DracoPy.EncodingFailedException, ValueError, TypeError) as error:
            raise ShapeError(f"damaged glTF: its Draco data cannot be decoded ({error})") from error
        by_id = {attribute["unique_id"]: attribute["data"] for attribute in decoded.attributes}
        values = {
            name: _meant(by_id[number], self._document.accessors[attributes[name]])
            for name, number in draco.attributes.items()
            if name in attributes and name.startswith(("POSITION", "JOINTS_", "WEIGHTS_"))
        }
        return np.asarray(getattr(decoded, "faces", ()), np.int64).reshape(-1, 3), values

    def _table(self, view: int, offset: int, component_type: int, shape: tuple[int, int]) -> Array:
        dtype, data = np.dtype(_TYPES[component_type]), self._view(view)
        row = shape[1] * dtype.itemsize
        stride = self._document.buffer_views[view].byte_stride or row
        if offset + (shape[0] - 1) * stride + row > len(data):
            raise ShapeError(f"damaged glTF: an accessor reaches past the end of buffer view {view}")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))

    def _view(self, number: int) -> memoryview:
        if number not in self._views:
            view = self._document.buffer_views[number]
            packed = view.extensions.meshopt or view.extensions.ratified_meshopt
            source = packed or view
            data = memoryview(self._buffer(source.buffer))[source.byte_offset :][: source.byte_length]
            if len(data) < source.byte_length:
                raise ShapeError(f"cut short: buffer {source.buffer} is shorter than its glTF file says")
            if packed:
                import meshopt

                self._count_bytes(packed.count * packed.byte_stride)
                rule = None if packed.filter == "NONE" else packed.filter
                rows = meshopt.decode_gltf_buffer(bytes(data), packed.count, packed.byte_stride, packed.mode, rule)
                data = memoryview(rows.tobytes())
            self._views[number] = data
        return self._views[number]

    def _buffer(self, number: int) -> bytes:
        if number not in self._buffers:
            address = self._document.buffers[number].uri
            if address is None:
                self._buffers[number] = binary_chunk(self._path) if number == 0 else b""
            elif address.startswith("data:"):
                kind, _, payload = address.partition(",")
                data = unquote_to_bytes(payload)
                self._buffers[number] = base64.b64decode(data + b"==") if kind.endswith(";base64") else data
            elif self._files[address].is_file():
                self._count_bytes(self._files[address].stat().st_size)
                self._buffers[number] = self._files[address].read_bytes()
            else:
                raise ShapeError(f"a file that it refers to is missing: {address}")
        return self._buffers[number]

    def _count_bytes(self, count: int) -> None:
        self._bytes += count
        check_bytes(self._bytes, "its buffers are larger than")


def _meant(values: Array, accessor: Accessor) -> Array:
    """Normalized integers stand for the range from 0 to 1, or from −1 to 1 if they have a sign."""
    if accessor.normalized and values.dtype.kind in "iu":
        return np.maximum(values / np.iinfo(np.dtype(_TYPES[accessor.component_type])).max, -1.0)
    return values.astype(np.float64)
