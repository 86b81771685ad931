"""Telling files by their content."""

import hashlib
import json
import os
import stat
from functools import partial
from pathlib import Path

from shapeseek.core.errors import ShapeError, reading
from shapeseek.meshes.formats.cad.links import STEP_SUFFIXES, linked_files
from shapeseek.meshes.formats.gltf_buffers import GLTF_SUFFIXES, external_buffers, gltf_document
from shapeseek.meshes.limits import check_bytes
from shapeseek.storage.file_state import file_state

_state = partial(file_state, change_time=True)


def is_unchanged(path: Path, state: str) -> bool:
    """Whether the file, and any file that it refers to, is still in the `state` that `identify` gave."""
    if not state.startswith("["):
        return state == _state(path)
    own, others = json.loads(state)
    return own == _state(path) and all(_state(name) == other for name, other in others.items())


def link_root(path: Path, collection: Path | None) -> Path:
    """The folder within which a file's links are followed: that of the collection if it lies there, else its own."""
    is_within = collection and Path(os.path.abspath(path)).is_relative_to(os.path.abspath(collection))  # noqa: PTH100
    return collection if collection and is_within else path.parent


def identify(path: Path, root: Path | None = None) -> tuple[str, str]:
    """The file's state, and the digest of its format and bytes, with those of any file that it refers to.

    `root` is as in `read_shape`.
    """
    state, suffix = _state(path), path.suffix.lower()
    with reading(path):
        if not stat.S_ISREG(path.stat().st_mode):
            raise ShapeError("not a file")
        check_bytes(path.stat().st_size)
        others = _external_buffers(path) if suffix in GLTF_SUFFIXES else []
        others += linked_files(path, root or path.parent) if suffix in STEP_SUFFIXES else []
        if others:
            state = json.dumps([state, {str(file): _state(file) for file in others}])
        digest = hashlib.sha256(suffix.encode(errors="replace"))
        for file in (path, *filter(Path.is_file, others)):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return state, digest.hexdigest()[:32]


def _external_buffers(path: Path) -> list[Path]:
    try:
        return list(external_buffers(path, gltf_document(path)).values())
    except ShapeError:  # the reader will say what is wrong with it
        return []
