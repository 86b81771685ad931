"""The training set of a reducer, which may come from several data sets."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapeseek.core.errors import FileError
from shapeseek.retrievers.shapes import LEAST_TRAINING_SHAPES, thinned
from shapeseek.storage.store import Store, read_store, strings


def read_corpus(paths: Sequence[Path], splits: Sequence[str], overlaps: Sequence[Path], size: int | None) -> Store:
    """The descriptors of one split ("train") or of all splits ("all") of each store, joined and thinned to `size`.

    `overlaps` is empty, or has an output of `find_overlap` for each store. The shapes in those are left out, and the
    setting "test_shapes_in_corpus" counts them.
    """
    stores, excluded = [], 0
    for number, (path, split) in enumerate(zip(paths, splits, strict=True)):
        store = read_store(path, "descriptors")
        store = store if split == "all" else store.only(split)
        if overlaps:
            tests = json.loads(overlaps[number].read_bytes())
            is_kept = np.array([name not in tests for name in store.ids], bool)
            store, excluded = store.rows(is_kept), excluded + int(np.count_nonzero(~is_kept))
        stores.append(store)
        if store.values.shape[1:] != stores[0].values.shape[1:]:
            raise FileError(path, f"its descriptors differ in length from those of {paths[0]}")
    joined = stores[0]
    if len(stores) > 1:
        ids = strings(f"{number}/{name}" for number, store in enumerate(stores) for name in store.ids)
        columns = ((store.labels, store.split, store.values) for store in stores)
        labels, splits_of, values = map(np.concatenate, zip(*columns, strict=True))
        joined = Store(ids, labels, splits_of, values, joined.settings, joined.left_out)
    if len(joined) < LEAST_TRAINING_SHAPES:
        besides = f", besides {excluded} that are test shapes" * bool(excluded)
        raise FileError(paths[0], f"learning needs at least 4 training shapes, and there are {len(joined)}{besides}")
    joined = joined.rows(thinned(len(joined), size)) if size else joined
    return joined.with_values(joined.values, test_shapes_in_corpus=excluded if overlaps else None)
