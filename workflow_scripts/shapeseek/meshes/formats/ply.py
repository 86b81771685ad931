"""Stanford PLY, text or binary, with faces of any size, triangle strips, or neither."""

import re
from dataclasses import dataclass, field

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.clouds import cloud_of
from shapeseek.meshes.formats.polygons import ranges, strip_triangles, triangulate
from shapeseek.meshes.formats.text import Lines, scan_with_gaps, text_start
from shapeseek.meshes.limits import check_faces
from shapeseek.meshes.shape import Shape

_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8"}
_TYPES |= {np.dtype(code).name: code for code in [*_TYPES.values(), "i8", "u8"]}
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_SURFACES = ("face", "tristrips")
_END_OF_HEADER = re.compile(rb"[\r\n]\s{0,8}end_header[ \t]*(\r\n|\n|\r|\Z)")


@dataclass(frozen=True)
class _Property:
    name: str
    dtype: np.dtype
    length_dtype: np.dtype | None = None  # lists only


@dataclass(frozen=True)
class _Element:
    name: str
    count: int
    properties: list[_Property] = field(default_factory=list)


def parse(data: bytes) -> Shape:
    """The mesh in the bytes of a PLY file, with its polygons triangulated, or a point cloud if it lists no faces."""
    is_text, elements, start = _header(data)
    elements = [element for element in elements if element.count and element.properties]
    # The body is one flat array of units, which are numbers in a text file and bytes in a binary one.
    if is_text:
        lines = scan_with_gaps(data, start)
        body, borders = lines.values, _record_borders(lines, sum(element.count for element in elements))
    else:
        body, borders = np.frombuffer(data, np.uint8, offset=start), np.empty(0, np.int64)
    columns: dict[str, Array] = {}
    for element in elements:
        end = _read_element(element, body, borders[: element.count + 1], columns)
        body, borders = body[end:], borders[element.count :] - end
    if is_text and np.isfinite(body).any():
        raise ShapeError("longer than its header says")
    if not {"vertex.x", "vertex.y", "vertex.z"} <= columns.keys():
        raise ShapeError("no geometry")
    with np.errstate(invalid="ignore"):
        vertices = np.column_stack([columns[f"vertex.{axis}"] for axis in "xyz"]).astype(np.float64)
    if is_text and np.isnan(vertices).any():
        raise ShapeError(f"a coordinate of vertex {np.isnan(vertices).any(axis=1).argmax()} is not a number")
    if not any(element.name in _SURFACES for element in elements):
        return cloud_of(vertices)
    mesh = Shape(vertices, _faces(vertices, columns))
    # A mesh from a depth image may keep the pixels without depth as vertices that no face uses.
    return mesh if np.isfinite(vertices).all() else mesh.with_faces(mesh.faces)


def _record_borders(lines: Lines, records: int) -> Array:
    """(records + 1,): where each record starts if each has a line of its own, and otherwise an empty array.

    Going by lines steps over the columns that some programs write without declaring them.
    """
    if len(lines) < records or np.isfinite(lines.values[lines.starts[records] :]).any():
        return np.empty(0, np.int64)
    return lines.starts[: records + 1]


def _faces(vertices: Array, columns: dict[str, Array]) -> Array:
    faces = np.empty((0, 3), np.int64)
    if "face.corners" in columns:
        faces = triangulate(vertices, columns["face.corners"], columns["face.sizes"])
    if "tristrips.corners" in columns:
        corners, sizes = columns["tristrips.corners"], columns["tristrips.sizes"]
        # In a list of unsigned numbers, the −1 between two strips becomes the largest number of that type.
        is_break = corners == (np.iinfo(corners.dtype).max if corners.dtype.kind == "u" else -1)
        is_break &= (corners < 0) | (corners >= len(vertices))
        check_faces(len(faces) + len(corners) - 3 * int(is_break.sum()) - 2 * len(sizes))
        strips = np.insert(np.where(is_break, -1, corners.astype(np.float64)), np.cumsum(sizes), -1)
        faces = np.concatenate([faces, strip_triangles(strips, len(vertices))])
    if len(faces) == 0:
        raise ShapeError("no geometry: no face has three corners")
    return faces


def _header(data: bytes) -> tuple[bool, list[_Element], int]:
    if data[text_start(data) :][:64].lstrip()[:3].lower() != b"ply":
        raise ShapeError("not a mesh: no PLY header")
    end = _END_OF_HEADER.search(data)
    if end is None:
        raise ShapeError("cut short: the header has no end")
    order = None
    elements: list[_Element] = []
    for line in data[: end.start()].splitlines():
        match line.decode(errors="replace").split():
            case ["format", name, *_] if name in _BYTE_ORDERS:
                order = _BYTE_ORDERS[name]
            case ["element", name, count] if count.isdecimal() and len(count) < 20:
                elements.append(_Element(name, int(count)))
            case ["property", "list", length, kind, name] if order and elements and {length, kind} <= _TYPES.keys():
                dtypes = (np.dtype(order + _TYPES[kind]), np.dtype(order + _TYPES[length]))
                elements[-1].properties.append(_Property(name, *dtypes))
            case ["property", kind, name] if order and elements and kind in _TYPES:
                elements[-1].properties.append(_Property(name, np.dtype(order + _TYPES[kind])))
            case ["format" | "element" | "property", *_] as words:
                raise ShapeError(f"the header has a line that makes no sense: {' '.join(words)[:60]!r}")
    return order == "=", elements, end.end()


def _read_element(element: _Element, body: Array, borders: Array, columns: dict[str, Array]) -> int:
    """Add the element's geometry to `columns`, and return where it ends in the body. `borders` is as in `_locate`."""
    is_text = body.dtype != np.uint8

    def units(dtype: np.dtype | None) -> int:
        return 0 if dtype is None else 1 if is_text else dtype.itemsize

    widths = np.array([(units(item.dtype), units(item.length_dtype)) for item in element.properties])
    too_short = ShapeError(f"shorter than its header says ({element.count} of element '{element.name}')")
    if element.count * int(np.where(widths[:, 1], widths[:, 1], widths[:, 0]).sum()) > len(body):
        raise too_short
    big_endian = any(item.length_dtype and item.length_dtype.byteorder == ">" for item in element.properties)
    for number, item in enumerate(element.properties):
        is_list = item.length_dtype is not None
        is_coordinate = element.name == "vertex" and item.name in ("x", "y", "z") and not is_list
        is_corners = element.name in _SURFACES and item.name in ("vertex_indices", "vertex_index") and is_list
        if not (is_coordinate or is_corners or number == 0):
            continue
        starts, sizes, end = _locate(body, element.count, borders, widths, number, big_endian)
        if end < 0:
            raise too_short
        if is_coordinate:
            columns[f"vertex.{item.name}"] = _take(body, starts, item.dtype)
        elif is_corners:
            step = units(item.dtype)
            positions = np.repeat(starts, sizes) + step * ranges(np.zeros_like(sizes), sizes)
            columns[f"{element.name}.corners"] = _take(body, positions, item.dtype)
            columns[f"{element.name}.sizes"] = sizes
    if element.name in _SURFACES and f"{element.name}.corners" not in columns:
        raise ShapeError("its faces have no list named vertex_indices")
    return end


def _take(body: Array, positions: Array, dtype: np.dtype) -> Array:
    if body.dtype != np.uint8:
        return body[positions]
    at_every_byte: Array = np.ndarray(max(0, len(body) - dtype.itemsize + 1), dtype, body.data, strides=(1,))
    return at_every_byte[positions]


@kernel
def _locate(
    body: Array, count: int, borders: Array, widths: Array, wanted: int, big_endian: bool
) -> tuple[Array, Array, int]:
    """Walk an element's `count` records to find the property whose number is `wanted`.

    `widths` (properties, 2) gives the units that one item of each property takes, and those that its list length takes,
    or 0 if it is no list. `borders` (count + 1,) says where the records start and end, or is empty if each one simply
    follows the last. Returns where the wanted property starts in each record, how many items it has there, and where
    the element ends, which is -1 if the body or a record is too short.
    """
    starts, sizes = np.empty(count, np.int64), np.empty(count, np.int64)
    position = 0
    for record in range(count):
        for number in range(len(widths)):
            item_width, length_width = widths[number, 0], widths[number, 1]
            if position + length_width > len(body):
                return starts, sizes, -1
            length = 0.0 if length_width else 1.0
            for unit in range(length_width):
                length = length * 256 + body[position + (unit if big_endian else length_width - 1 - unit)]
            position += length_width
            if not 0 <= length * item_width <= len(body) - position:
                return starts, sizes, -1
            if number == wanted:
                starts[record], sizes[record] = position, int(length)
            position += int(length) * item_width
        if len(borders):
            if position > borders[record + 1]:
                return starts, sizes, -1
            position = borders[record + 1]
    return starts, sizes, position
