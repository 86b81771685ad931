"""Saving and loading Wang et al.'s networks."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from shapeseek.core.arguments import StrPath, user_path
from shapeseek.core.errors import FileError
from shapeseek.encoder.model import Architecture, Encoder
from shapeseek.encoder.tensors import read_tensors, write_tensors


def save_encoder(path: Path, encoder: Encoder, settings: dict[str, Any], inputs: object = ()) -> None:
    """Write a checkpoint. Its header records, as JSON, the settings of the training and the descriptors it reads."""
    notes = {"architecture": asdict(encoder.architecture), "inputs": inputs, "settings": settings}
    write_tensors(path, encoder.state_dict(), notes)


def load_encoder(path: StrPath) -> tuple[Encoder, dict[str, Any]]:
    """The networks, on the processor, and the settings that they were trained with.

    They take descriptors. `shapeseek.load_encoder` takes shapes, and loads every kind of checkpoint.
    """
    tensors, notes = read_tensors(user_path(path))
    if "architecture" not in notes:
        raise FileError(user_path(path), "not Wang et al.'s networks; `shapeseek.load_encoder` loads any checkpoint")
    encoder = Encoder(Architecture(**notes["architecture"]))
    encoder.load_state_dict(tensors)
    return encoder.eval(), notes["settings"]
