"""Telling files by their content."""

import hashlib
import json
import stat
from pathlib import Path

from shapeseek.core.errors import FileError, ShapeError
from shapeseek.meshes.formats.gltf_buffers import GLTF_SUFFIXES, external_buffers, gltf_document
from shapeseek.meshes.limits import check_bytes


def file_state(path: str | Path) -> str:
    """Changes whenever the content may have. The time of the last change counts too, since `cp -p` keeps the other."""
    try:
        status = Path(path).stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def is_unchanged(path: Path, state: str) -> bool:
    """`state` is that which `identify` gave."""
    if not state.startswith("["):
        return state == file_state(path)
    own, others = json.loads(state)
    return own == file_state(path) and all(file_state(name) == other for name, other in others.items())


def identify(path: Path) -> tuple[str, str]:
    """The file's state, and the digest of its format and bytes, with those of any file that it refers to."""
    state, suffix = file_state(path), path.suffix.lower()
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise ShapeError("not a file")
        check_bytes(path.stat().st_size)
        others = _external_buffers(path) if suffix in GLTF_SUFFIXES else []
        if others:
            state = json.dumps([state, {str(file): file_state(file) for file in others}])
        digest = hashlib.sha256(suffix.encode(errors="replace"))
        for file in (path, *filter(Path.is_file, others)):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    except ShapeError as error:
        raise FileError(path, str(error)) from error
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from error
    return state, digest.hexdigest()[:32]


def _external_buffers(path: Path) -> list[Path]:
    try:
        return list(external_buffers(path, gltf_document(path)).values())
    except ShapeError:  # the reader will say what is wrong with it
        return []
