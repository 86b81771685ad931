"""STL, binary and text. Binary files often start with `solid` too, so that word cannot tell the two apart."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.text import scan, text_start
from shapeseek.meshes.shape import Shape

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def parse(data: bytes) -> Shape:
    """The mesh in the bytes of an STL file. Each face has three vertices of its own."""
    # In a binary file, the header's last byte is the top byte of the face count. Below 150 million faces, that is a
    # control character which text does not contain.
    is_binary = len(data) >= _HEADER_BYTES and data[_HEADER_BYTES - 1] < ord("\t")
    corners = _binary_corners(data) if is_binary else _text_corners(data)
    return Shape(corners, np.arange(len(corners)).reshape(-1, 3))


def _binary_corners(data: bytes) -> Array:
    declared = int.from_bytes(data[80:_HEADER_BYTES], "little")
    present, spare_bytes = divmod(len(data) - _HEADER_BYTES, _FACET.itemsize)
    if present < declared:
        raise ShapeError(f"shorter than its header says ({present} of {declared} faces)")
    if declared == 0 and spare_bytes == 0:
        declared = present  # exporters that stream never go back to fill in the count
    elif present > declared and data[_HEADER_BYTES + declared * _FACET.itemsize :].strip(b"\0 \r\n"):
        raise ShapeError(f"longer than its header says (room for {present} faces, not {declared})")
    with np.errstate(invalid="ignore"):  # a signalling NaN is refused with the others, later
        return np.frombuffer(data, _FACET, declared, _HEADER_BYTES)["corners"].astype(np.float64).reshape(-1, 3)


def _text_corners(data: bytes) -> Array:
    lines = scan(data, text_start(data))
    solids, facets, rows = lines.led_by(b"solid"), lines.led_by(b"facet"), lines.led_by(b"vertex")
    if len(solids) == 0 and len(facets) == 0:
        raise ShapeError("not a mesh: neither binary nor text STL")
    ends = np.concatenate([lines.led_by(b"endsolid"), lines.led_by(b"end")])
    if len(rows) and ends.max(initial=-1) < rows[-1]:
        raise ShapeError("cut short: it ends without 'endsolid'")
    corners_of_facet = np.diff(np.searchsorted(rows, facets), append=len(rows))
    lines.refuse(facets, corners_of_facet != 3, "a facet does not have three vertices")
    if len(rows) != 3 * len(facets):
        raise ShapeError("a vertex stands outside any facet")
    return lines.points(rows, skip=1)
