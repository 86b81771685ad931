"""The rule `generate`."""

from pathlib import Path

from shapeseek.datasets import generation
from shapeseek.datasets.folder_state import write_marker


def generate(folder: Path, marker: Path, classes: int, per_class: int, mechanical: bool) -> None:
    """Write a generated data set, and note its files in the marker."""
    generation.generate(folder, classes, per_class, mechanical)
    write_marker(marker, folder, [])
