"""The rule `index`."""

from pathlib import Path

from shapeseek.core.digest import digest
from shapeseek.core.machine import RunOptions
from shapeseek.index.building import Build
from shapeseek.index.collection import folder_entries
from shapeseek.index.folder import writing
from shapeseek.index.options import with_weights
from shapeseek.index.settings import IndexSettings


def join_shards(
    place: Path,
    shards: list[Path],
    folder: Path,
    settings: IndexSettings,
    threads: int,
    timeout: float,
    device: str,
    code_version: str,
) -> None:
    """Build the index of a folder at `place`, from the descriptions in the shards.

    Snakemake deletes the index whenever a setting changes, so a trained network is also kept where `train` keeps its.
    """

    def kept(model: str) -> Path:
        return place.parents[1] / "checkpoints" / "kept" / f"{digest([model, code_version])}-index.safetensors"

    with writing(place):
        build = Build(place, None, folder.resolve(), with_weights(settings), kept)
        build.run(folder_entries(folder.resolve(), ()), RunOptions(threads, timeout, device), shards=shards)
