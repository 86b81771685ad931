"""The rules `download` and `download_model`."""

import json
from pathlib import Path
from typing import TextIO

from shapeseek.datasets.download import fetch
from shapeseek.datasets.folder_state import write_marker
from shapeseek.datasets.source import Source
from shapeseek.descriptors.pretrained import prepare
from shapeseek.storage.atomic import write_text


def download(marker: Path, source: Source, folder: Path, label_files: list[str], terminal: TextIO) -> None:
    """Fetch a data set unless its folder exists, and note its files in the marker."""
    fetch(source, folder, terminal)
    write_marker(marker, folder, label_files)


def download_model(marker: Path, model: str, revision: str) -> None:
    """Fetch a pretrained model into Hugging Face's cache, and identify its weights in the marker."""
    write_text(marker, json.dumps(prepare(model=model, revision=revision)))
