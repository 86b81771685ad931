"""The rule `merge`: joining rows of descriptors with a data set's labels and split."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.datasets.listing import Layout, list_dataset
from shapeseek.storage.store import Store, read_store, strings, write_store


def merge_shards(store: Path, shards: list[Path], layout: Layout, descriptor: str) -> None:
    """Join the shards of one descriptor into the store of the whole data set."""
    stores = [read_store(path, "descriptors") for path in shards]
    rows = {name: row for shard in stores for name, row in zip(shard.ids, shard.values, strict=True)}
    reasons = {name: reason for shard in stores for name, reason in shard.left_out.items()}
    seconds = np.concatenate([shard.extras["cpu_seconds"] for shard in stores])
    settings = {"descriptor": descriptor, "describe_seconds": float(np.median(seconds)) if rows else None}
    write_store(store, "descriptors", with_labels(layout, rows, reasons, stores[0].settings | settings))


def with_labels(layout: Layout, rows: dict[str, Array], reasons: dict[str, str], settings: dict[str, Any]) -> Store:
    """A store in the data set's order, with a reason for each gap. `rows` and `reasons` go by relative path."""
    listing = list_dataset(layout)
    kept = [entry for entry in listing.entries if entry.file in rows]
    left_out = {
        entry.id: reasons.get(entry.file, "listed, but its file is missing")
        for entry in listing.entries
        if entry.file not in rows
    }
    for name, reason in left_out.items():
        print(f"left out {name}: {reason}")
    if not kept:
        reason, count = Counter(left_out.values()).most_common(1)[0]
        hint = "; declare the data set with `points: true`" if "point cloud" in reason else ""
        raise FileError(layout.folder, f"no shape could be described ({count} of {len(left_out)}: {reason}){hint}")
    if len({rows[entry.file].shape for entry in kept}) > 1:
        raise FileError(layout.folder, f"the descriptor {settings['descriptor']} differs in length between shapes")
    ids, files, labels, split = map(strings, zip(*kept, strict=True))
    values, settings = np.array([rows[file] for file in files], np.float32), settings | {"files": listing.files}
    return Store(ids, labels, split, values, settings | {"parents": listing.parents}, left_out)
