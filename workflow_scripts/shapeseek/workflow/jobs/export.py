"""The rules `export_classes` and `export_matrix`: the test split in Princeton's formats, for outside tools."""

from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.datasets.cla import cla_text
from shapeseek.datasets.listing import TEST, Entry, Layout, list_dataset
from shapeseek.evaluation.codes import distances_between
from shapeseek.evaluation.matrix import write_matrix
from shapeseek.storage.atomic import write_text
from shapeseek.storage.store import read_store, strings


def export_classes(classes: Path, layout: Layout) -> None:
    """Write the `.cla` file, whose order is that of every exported matrix."""
    entries = _test_entries(layout)
    write_text(classes, cla_text((entry.id for entry in entries), (entry.label for entry in entries)))


def export_matrix(matrix: Path, codes: Path, layout: Layout) -> None:
    """One `.cla` serves all methods, so a shape that this one could not describe gets the greatest distance."""
    ids = strings(entry.id for entry in _test_entries(layout))
    store = read_store(codes, "codes")
    known = set(store.ids)
    described = np.array([name in known for name in ids])
    test, row_of = store.with_ids(ids[described]), np.cumsum(described) - 1

    def distances(rows: Array) -> Array:
        block = np.full((len(rows), len(ids)), np.inf)
        if described[rows].any():
            block[np.ix_(described[rows], described)] = distances_between(test, test)(row_of[rows[described[rows]]])
        return block

    write_matrix(matrix, distances, len(ids))


def _test_entries(layout: Layout) -> list[Entry]:
    entries = [entry for entry in list_dataset(layout).entries if entry.split == TEST and entry.file]
    return sorted(entries, key=lambda entry: entry.label)
