"""Building an index in several jobs, which may run on different machines."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.files import shard_of
from shapeseek.index.building import Build
from shapeseek.index.collection import announce, folder_entries, identify_all
from shapeseek.index.describing import Effort, describe_missing
from shapeseek.index.descriptions import Descriptions
from shapeseek.index.folder import writing
from shapeseek.index.options import with_weights
from shapeseek.index.settings import Settings


def describe_shard(
    output: Path, jobs: int, *, folder: str, settings: dict[str, Any], effort: dict[str, Any], shard: int, shards: int
) -> None:
    """What a killed job has described is kept beside the output, and its next try goes on from there."""
    root, progress = Path(folder).resolve(), output.with_suffix(".progress")
    entries = [entry for entry in folder_entries(root, ()) if shard_of(entry.name, shards) == shard]
    announce(entries)
    with Descriptions.opened(progress) as descriptions:
        identify_all(entries, root, descriptions, jobs)
        describe_missing(entries, root, with_weights(Settings.of(settings)), descriptions, Effort(jobs, **effort))
    progress.replace(output)


def join_shards(
    output: Path, shards: list[Path], jobs: int, *, folder: str, settings: dict[str, Any], effort: dict[str, Any]
) -> None:
    root = Path(folder).resolve()
    with writing(output):
        build = Build(output, None, root, with_weights(Settings.of(settings)))
        build.run(folder_entries(root, ()), Effort(jobs, **effort), shards=shards)
