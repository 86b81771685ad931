"""The rule `describe_for_index`: one share of the describing for an index, which may run on a machine of its own."""

from pathlib import Path

from shapeseek.core.machine import RunOptions
from shapeseek.datasets.files import shard_of
from shapeseek.index.collection import folder_entries, identify_all, report_formats
from shapeseek.index.describing import describe_missing
from shapeseek.index.descriptions import Descriptions
from shapeseek.index.options import with_weights
from shapeseek.index.settings import IndexSettings


def describe_shard(
    descriptions: Path,
    folder: Path,
    settings: IndexSettings,
    shard: tuple[int, int],
    threads: int,
    timeout: float,
    device: str,
) -> None:
    """`shard` is (number, count). What a killed job has described is kept, and its next try goes on from there."""
    root, progress = folder.resolve(), descriptions.with_suffix(".progress")
    entries = [entry for entry in folder_entries(root, ()) if shard_of(entry.name, shard[1]) == shard[0]]
    report_formats(entries)
    with Descriptions.opened(progress) as known:
        identify_all(entries, root, known, threads)
        describe_missing(entries, root, with_weights(settings), known, RunOptions(threads, timeout, device))
    progress.replace(descriptions)
