"""The file format of checkpoints: safetensors with a JSON header. Loading one runs no code."""

import hashlib
import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from shapeseek.core.errors import FileError
from shapeseek.storage.atomic import replacing

FORMAT_VERSION = 2


def write_tensors(path: Path, tensors: dict[str, Tensor], notes: dict[str, Any]) -> None:
    """Write the tensors, with `notes`, the format's version and a checksum as the JSON header."""
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    header = {"format_version": FORMAT_VERSION, "checksum": _checksum(tensors), **notes}
    with replacing(path) as temporary:
        temporary.write_bytes(save(tensors, {"shapeseek": json.dumps(header)}))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors, on the processor, and the JSON header. Raises `FileError`."""
    if not path.is_file():
        raise FileError(path, "not a file" if path.exists() else "no such file")
    try:
        with safe_open(path, "pt") as file:
            notes = json.loads((file.metadata() or {})["shapeseek"])
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 - not a dict
        if notes["format_version"] > FORMAT_VERSION:
            raise FileError(path, "written by a later version of shapeseek; upgrade to read it")
        if notes["checksum"] != _checksum(tensors):
            raise ValueError("its checksum does not match")
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise FileError(path, f"damaged, or not a checkpoint; delete it to have it made again ({error})") from error
    return tensors, notes


def _checksum(tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].reshape(-1).view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()


def is_sound(checkpoint: Path) -> bool:
    """Whether a checkpoint exists and is whole. A damaged one is deleted."""
    try:
        read_tensors(checkpoint)
    except FileError:
        checkpoint.unlink(missing_ok=True)
    return checkpoint.exists()
