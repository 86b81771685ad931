"""The one reader: from a file of any supported format to a clean shape, or to a refusal that names the cause."""

import codecs
import stat
from pathlib import Path

from shapeseek.errors import FileError, ShapeError
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.formats import obj, off, ply, stl
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.suffixes import SUFFIXES

MOST_BYTES = 4 * 2**30

_PARSERS = {".off": off.parse, ".obj": obj.parse, ".stl": stl.parse, ".ply": ply.parse}
_IMPOSTORS = {
    (b"<!doctype html", b"<html"): "not a mesh but a web page, perhaps from a failed download",
    (b"version https://git-lfs",): "not a mesh but a Git LFS pointer; run 'git lfs pull'",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "the text is UTF-16; save it as UTF-8 or ASCII",
}


def read_shape(path: Path) -> Shape:
    """Read and clean one file, in its own units. Raises `FileError`."""
    try:
        return clean(_parse(path))
    except ShapeError as error:
        raise FileError(path, str(error)) from error
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error


def _parse(path: Path) -> Shape:
    status, suffix = path.stat(), path.suffix.lower()
    if not stat.S_ISREG(status.st_mode):
        raise ShapeError("not a file")
    if suffix not in SUFFIXES:
        raise ShapeError(f"not a supported format ({', '.join(SUFFIXES)})")
    if status.st_size > MOST_BYTES:
        raise ShapeError(f"larger than the limit of {MOST_BYTES:,} bytes")
    data = path.read_bytes()
    if not data or data.isspace():
        raise ShapeError("no geometry: the file is empty")
    try:
        if suffix in _PARSERS:
            shape = _PARSERS[suffix](data)
        else:
            from shapeseek.meshes.formats import scenes  # trimesh is slow to import

            shape = scenes.parse(data, path, MOST_BYTES)
    except ShapeError as error:
        opening = data[:256].lstrip().lower()
        for signatures, cause in _IMPOSTORS.items():
            if opening.startswith(signatures):
                raise ShapeError(cause) from error
        raise
    if shape.is_cloud and len(shape.vertices) and suffix != ".ply":
        raise ShapeError("vertices but no faces; if it is meant as a point cloud, save it as PLY")
    return shape
