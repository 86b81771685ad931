"""The Point Cloud Library's PCD, in text, binary and compressed form, through pypcd4."""

import io
import re
import struct

import numpy as np
from pypcd4 import Encoding, MetaData, PointCloud

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.clouds import cloud_of
from shapeseek.meshes.formats.text import scan_with_gaps, text_start
from shapeseek.meshes.limits import check_bytes, check_faces
from shapeseek.meshes.shape import Shape

_END_OF_HEADER = re.compile(rb"[\r\n]DATA[ \t]+\w+[ \t]*(?:\r\n|\n|\r|\Z)")


def parse(data: bytes) -> Shape:
    """The point cloud in the bytes of a PCD file, without the pixels that have no depth."""
    end = _END_OF_HEADER.search(data, 0, 65536)
    if end is None:
        raise ShapeError("not a point cloud: no PCD header")
    try:
        header = _header(data[text_start(data) : end.end()].decode(errors="replace"))
        check_faces(header.points, "points")
        if not {"x", "y", "z"} <= set(header.fields):
            raise ShapeError("not a point cloud: it has no fields x, y and z")
        points = (_text_points if header.data is Encoding.ASCII else _binary_points)(data, end.end(), header)
    except (ValueError, LookupError, TypeError, RuntimeError, struct.error) as error:
        raise ShapeError(f"damaged PCD ({' '.join(str(error).split())[:120]})") from error
    if len(points) != header.points:
        raise ShapeError(f"it has {len(points):,} points, but its header says {header.points:,}")
    return cloud_of(points)


def _header(text: str) -> MetaData:
    """pypcd4 takes only version 0.7 with all its lines, so we supply those that older files leave out."""
    lines = {words[0]: words[1:] for words in map(str.split, text.splitlines()) if words}
    lines["VERSION"] = ["0.7"]
    lines.setdefault("COUNT", ["1"] * len(lines["FIELDS"]))
    if "POINTS" not in lines:
        lines["POINTS"] = [str(int(lines["WIDTH"][0]) * int(lines.get("HEIGHT", "1")[0]))]
    lines.setdefault("WIDTH", lines["POINTS"])
    header = MetaData.parse_header([" ".join([key, *words]) for key, words in lines.items()])
    check_bytes(max(1, header.points) * sum(map(int.__mul__, header.size, header.count)), "it unpacks to more than")
    return header


def _text_points(data: bytes, start: int, header: MetaData) -> Array:
    """Our own scanner reads these, because pypcd4 fails on tabs and on blanks at the ends of lines."""
    lines = scan_with_gaps(data, start)
    rows = np.arange(len(lines))
    lines.refuse(rows, lines.widths(rows) != sum(header.count), "a line has other columns than the header says")
    return lines.measured_points([sum(header.count[: header.fields.index(axis)]) for axis in "xyz"])


def _binary_points(data: bytes, start: int, header: MetaData) -> Array:
    if header.data is Encoding.BINARY and len(data) - start < header.points * header.build_dtype().itemsize:
        raise ShapeError(f"shorter than its header says ({header.points:,} points)")
    records = PointCloud.from_fileobj(io.BufferedReader(io.BytesIO(header.compose_header().encode() + data[start:])))
    with np.errstate(invalid="ignore"):
        return np.column_stack([records.pc_data[axis] for axis in "xyz"]).astype(np.float64)
