"""STL, binary and text. Binary files often start with `solid` too, so that word cannot tell the two apart."""

from dataclasses import replace

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.text import scan, text_start
from shapeseek.meshes.shape import Shape

_HEADER_BYTES = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_COORDINATES = (1e-12, 1e9)  # the largest coordinate of any real facet lies in this range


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
    elif present > declared and _holds_facets(data, _HEADER_BYTES + declared * _FACET.itemsize):
        raise ShapeError(f"longer than its header says (room for {present} faces, not {declared})")
    with np.errstate(invalid="ignore"):  # a signalling NaN is refused with the others, later
        return np.frombuffer(data, _FACET, declared, _HEADER_BYTES)["corners"].astype(np.float64).reshape(-1, 3)


def _holds_facets(data: bytes, start: int) -> bool:
    """Whether the bytes from `start` on are more facets or a second STL file, and not an exporter's note or padding."""
    for offset in (start, start + _HEADER_BYTES):
        sample = data[offset : offset + 100 * _FACET.itemsize]
        facets = np.frombuffer(sample, _FACET, len(sample) // _FACET.itemsize)
        is_text = (facets.view(np.uint8).reshape(-1, _FACET.itemsize) >= ord("\t")).all(axis=1)
        corners = facets["corners"]
        with np.errstate(invalid="ignore"):
            largest = np.abs(corners).max(axis=(1, 2))
            is_triangle = (corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)
            is_facet = is_triangle & ~is_text & (_COORDINATES[0] < largest) & (largest < _COORDINATES[1])
        if 2 * is_facet.sum() > corners.view(np.uint32).any(axis=(1, 2)).sum():
            return True
    return False


def _text_corners(data: bytes) -> Array:
    # The format has no use for commas, so any in a number is a decimal comma. Messages quote the file as it is.
    lines = replace(scan(data.replace(b",", b"."), text_start(data)), data=data)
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
