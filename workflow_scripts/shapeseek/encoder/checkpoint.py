"""Saving and loading the ResNet encoder."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from shapeseek.encoder.model import Architecture, Encoder
from shapeseek.encoder.tensors import read_tensors, write_tensors


def save_encoder(path: Path, encoder: Encoder, settings: dict[str, Any]) -> None:
    write_tensors(path, encoder.state_dict(), {"architecture": asdict(encoder.architecture), "settings": settings})


def load_encoder(path: Path) -> tuple[Encoder, dict[str, Any]]:
    """The encoder, on the CPU, and the settings that it was trained with."""
    tensors, notes = read_tensors(path)
    encoder = Encoder(Architecture(**notes["architecture"]))
    encoder.load_state_dict(tensors)
    return encoder.eval(), notes["settings"]
