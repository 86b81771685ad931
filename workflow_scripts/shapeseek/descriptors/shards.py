"""Extracting a descriptor from one shard of a data set's files. Labels play no part."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.files import shape_files, shard_of
from shapeseek.descriptors.extraction import extract
from shapeseek.storage.store import write_store


def extract_shard(
    output: Path,
    workers: int,
    *,
    folder: str,
    shard: int,
    shards: int,
    function: str,
    settings: dict[str, Any],
    timeout: float,
) -> None:
    files = {name: path for name, path in shape_files(Path(folder)).items() if shard_of(name, shards) == shard}
    write_store(output, "descriptors", extract(files, function, settings, workers, timeout))
