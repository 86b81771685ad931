"""Reading a file of any supported format into a clean shape, or refusing it with a message that names the cause."""

import codecs
import stat
from dataclasses import replace
from pathlib import Path

from shapeseek.core.arguments import StrPath, user_path
from shapeseek.core.errors import ShapeError, reading
from shapeseek.meshes.assembly import Assembly
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.face_count import check_declared_faces
from shapeseek.meshes.formats import clouds, obj, off, ply, stl, xyz
from shapeseek.meshes.formats.gltf_buffers import GLTF_SUFFIXES
from shapeseek.meshes.limits import check_bytes
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.suffixes import (
    ARCHIVE_SUFFIXES,
    ASSIMP_SUFFIXES,
    CAD_SUFFIXES,
    CLOUD_SUFFIXES,
    MESHLAB_SUFFIXES,
    why_unreadable,
)

_PARSERS = {".off": off.parse, ".obj": obj.parse, ".stl": stl.parse, ".ply": ply.parse, ".xyz": xyz.parse}
_IMPOSTORS = {
    (b"<!doctype html", b"<html"): "not a mesh but a web page, perhaps from a failed download",
    (b"version https://git-lfs",): "not a mesh but a Git LFS pointer; run 'git lfs pull'",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "the text is UTF-16; save it as UTF-8 or ASCII",
}


def read_shape(path: StrPath, root: Path | None = None) -> Shape:
    """Read and clean one file, keeping its own units. Raises `FileError` if it cannot be read as a shape.

    A CAD assembly's links to other files are followed only within `root`, which by default is the file's folder.
    """
    path = user_path(path, "path")
    with reading(path):
        return cleaned(read_assembly(path, root).whole())


def cleaned(shape: Shape) -> Shape:
    """The clean shape, which keeps what its file said about it."""
    return replace(clean(shape), unit=shape.unit, exact=shape.exact)


def read_assembly(path: Path, root: Path | None = None) -> Assembly:
    """The parts of a file as it defines them, not cleaned yet. Raises `ShapeError` or `OSError`.

    `root` is as in `read_shape`.
    """
    status, suffix = path.stat(), path.suffix.lower()
    if not stat.S_ISREG(status.st_mode):
        raise ShapeError("not a file")
    if reason := why_unreadable(suffix):
        raise ShapeError(reason)
    check_bytes(status.st_size)
    check_declared_faces(path, suffix, status.st_size)
    with path.open("rb") as file:
        opening = file.read(4096).lstrip().lower()
    if not opening and status.st_size <= 4096:
        raise ShapeError("no geometry: the file is empty")
    try:
        assembly = _parse(path, suffix, root or path.parent)
    except ShapeError as error:
        for signatures, cause in _IMPOSTORS.items():
            if opening.startswith(signatures):
                raise ShapeError(cause) from error
        raise
    return assembly


def _parse(path: Path, suffix: str, root: Path) -> Assembly:
    """The readers that are slow to import are imported only for a file that needs them."""
    if suffix in CAD_SUFFIXES:
        from shapeseek.meshes.formats import cad

        return cad.read(path, root)
    if suffix in ARCHIVE_SUFFIXES:
        from shapeseek.meshes.formats import archive

        return archive.read(path, read_assembly)
    if suffix == ".3mf":
        from shapeseek.meshes.formats import threemf

        return threemf.read(path)
    if suffix in GLTF_SUFFIXES:
        from shapeseek.meshes.formats import gltf

        return gltf.read(path)
    if suffix in ASSIMP_SUFFIXES:
        from shapeseek.meshes.formats import assimp

        return assimp.read(path)
    if suffix in MESHLAB_SUFFIXES:
        from shapeseek.meshes.formats import meshlab

        return meshlab.read(path)
    shape = _parse_one_shape(path, suffix)
    if shape.is_cloud and len(shape.vertices) and suffix not in (".ply", *CLOUD_SUFFIXES):
        raise ShapeError("vertices but no faces; if it is meant as a point cloud, save it as PLY or XYZ")
    return Assembly.of(shape)


def _parse_one_shape(path: Path, suffix: str) -> Shape:
    if suffix in _PARSERS:
        return _PARSERS[suffix](path.read_bytes())
    if suffix == ".npy":
        return clouds.read_npy(path)
    if suffix == ".pcd":
        from shapeseek.meshes.formats import pcd

        return pcd.parse(path.read_bytes())
    from shapeseek.meshes.formats import las

    return las.read(path)
