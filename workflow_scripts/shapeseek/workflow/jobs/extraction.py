"""Extracting a descriptor from one shard of a data set's files."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.files import shape_files, shard_of
from shapeseek.datasets.listing import Layout, list_dataset
from shapeseek.descriptors.extraction import extract
from shapeseek.storage.store import write_store


def extract_shard(
    output: Path, workers: int, *, folder: str, shard: int, shards: int, layout: dict[str, Any] | None, **settings: Any
) -> None:
    """All the folder's files, whatever their labels, or with a `layout` only those that it lists."""
    files = shape_files(Path(folder))
    names = [entry.file for entry in list_dataset(Layout.of(layout)).entries if entry.file] if layout else files
    own = {name: files[name] for name in names if shard_of(name, shards) == shard}
    write_store(output, "descriptors", extract(own, workers=workers, **settings))
