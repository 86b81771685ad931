"""Laser scans as LAS and LAZ, through laspy."""

import struct
from pathlib import Path

import numpy as np

from shapeseek.core.errors import ShapeError
from shapeseek.core.workers import in_guarded_process
from shapeseek.meshes.limits import check_faces
from shapeseek.meshes.shape import Shape

_CHUNK = 1_000_000  # points
_RECORD_COUNT = slice(100, 104)  # the bytes of the header that count its variable-length records
_LEAST_RECORD_BYTES = 54


def read(path: Path) -> Shape:
    """The point cloud of a LAS or LAZ file, without the points that it marks as withheld, which means deleted."""
    with path.open("rb") as file:
        opening = file.read(_RECORD_COUNT.stop)
    if not opening.startswith(b"LASF"):
        raise ShapeError("not a point cloud: no LAS header")
    # laspy would go on reading records for as long as a damaged count says.
    if int.from_bytes(opening[_RECORD_COUNT], "little") * _LEAST_RECORD_BYTES > path.stat().st_size:
        raise ShapeError("shorter than its header says")
    return in_guarded_process(_read, path.absolute())


def _read(path: Path) -> Shape:
    import laspy
    import lazrs

    chunks = [np.empty((0, 3))]
    try:
        with laspy.open(path, laz_backend=laspy.LazBackend.Lazrs, read_evlrs=False) as file:
            header = file.header
            check_faces(header.point_count, "points")
            size = header.offset_to_point_data + header.point_count * header.point_format.size
            if not header.are_points_compressed and size > path.stat().st_size:
                raise ShapeError(f"shorter than its header says ({header.point_count:,} points)")
            for points in file.chunk_iterator(_CHUNK):
                chunks.append(np.column_stack([points.x, points.y, points.z])[np.asarray(points.withheld) == 0])
    except (laspy.LaspyException, lazrs.LazrsError, ValueError, LookupError, OverflowError, struct.error) as error:
        raise ShapeError(f"damaged LAS, or cut short ({error})") from error
    return Shape.cloud(np.concatenate(chunks))
