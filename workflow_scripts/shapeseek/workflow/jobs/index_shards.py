"""The rule `describe_for_index`: one share of the describing for an index, which may run on a machine of its own."""

from pathlib import Path

from shapeseek.core.machine import RunOptions
from shapeseek.core.workers import keeping_workers
from shapeseek.datasets.files import shard_of
from shapeseek.index.collection import folder_entries, report_formats
from shapeseek.index.describing import describe_missing
from shapeseek.index.descriptions import Descriptions
from shapeseek.index.options import with_weights
from shapeseek.index.settings import IndexSettings
from shapeseek.index.surveying import survey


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
    run = RunOptions(threads, timeout, device)
    with Descriptions.opened(progress) as known, keeping_workers():
        describe_missing(survey(entries, root, known, run), root, with_weights(settings), known, run)
    progress.replace(descriptions)
