"""The rules `extract` and `extract_views`."""

from pathlib import Path

from shapeseek.core.machine import RunOptions
from shapeseek.datasets.files import shape_files, shard_of
from shapeseek.datasets.listing import Layout, list_dataset
from shapeseek.descriptors.definition import Descriptor
from shapeseek.descriptors.extraction import extract
from shapeseek.storage.store import write_store


def extract_shard(
    store: Path,
    descriptor: Descriptor,
    folder: Path,
    layout: Layout | None,
    shard: tuple[int, int],
    posed: bool,
    threads: int,
    timeout: float,
    device: str,
) -> None:
    """Describe one shard of the folder's files, or of those that `layout` lists. `shard` is (number, count)."""
    files = shape_files(folder)
    names = [entry.file for entry in list_dataset(layout).entries if entry.file] if layout else files
    own = {name: files[name] for name in names if shard_of(name, shard[1]) == shard[0]}
    write_store(store, "descriptors", extract(own, descriptor, RunOptions(threads, timeout, device), posed))
