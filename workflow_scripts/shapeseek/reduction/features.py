"""Descriptors as a reducer or a distance sees them, and the training set that a reducer learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError, UserError
from shapeseek.search.distances import unit_rows
from shapeseek.storage.store import Store, read_store, strings

LEAST_TRAINING_SHAPES = 4


@dataclass(frozen=True)
class View:
    multiresolution: bool = False
    square_root: bool = False
    standardise: bool = False
    unit_length: bool = False

    def apply(self, values: Array, training: Array) -> Array:
        """float32 (n, levels, d). Only `training` descriptors set the mean and deviation."""
        features = self._rooted(values)
        if self.standardise:
            if len(training) == 0:
                raise UserError("this descriptor is standardised by a training split, and the data set has none")
            reference = self._rooted(training).astype(np.float64)
            deviation = reference.std(axis=0)
            features = (features - reference.mean(axis=0)) / np.where(deviation > 1e-12, deviation, 1)
        if self.unit_length:
            features = unit_rows(features.reshape(-1, features.shape[2])).reshape(features.shape)
        return features.astype(np.float32, copy=False)

    def _rooted(self, values: Array) -> Array:
        features = values.reshape(len(values), values.shape[1] if self.multiresolution else 1, -1)
        return np.sign(features) * np.sqrt(np.abs(features)) if self.square_root else features


def training_set(paths: Sequence[Path], splits: Sequence[str], size: int | None) -> Store:
    """The descriptors of one split ("train") or all splits ("all") of each store, joined and thinned to `size`."""
    parts = []
    for path, split in zip(paths, splits, strict=True):
        store = read_store(path, "descriptors")
        parts.append(store if split == "all" else store.part(split))
        if parts[-1].values.shape[1:] != parts[0].values.shape[1:]:
            raise FileError(path, f"its descriptors differ in length from those of {paths[0]}")
    joined = parts[0]
    if len(parts) > 1:
        joined = replace(
            joined,
            ids=strings(f"{number}/{name}" for number, part in enumerate(parts) for name in part.ids),
            labels=np.concatenate([part.labels for part in parts]),
            split=np.concatenate([part.split for part in parts]),
            values=np.concatenate([part.values for part in parts]),
        )
    if len(joined) < LEAST_TRAINING_SHAPES:
        raise FileError(paths[0], f"learning needs at least 4 training shapes, and there are {len(joined)}")
    return joined if size is None or size >= len(joined) else joined.rows(quasi_random_rows(len(joined), size))


def quasi_random_rows(count: int, size: int) -> Array:
    """`size` of `count` rows, evenly spread; a smaller sample is part of a larger one.

    Sobol's sequence stands in for the Niederreiter sequence of Kobayashi et al.
    """
    from scipy.stats import qmc  # slow to import

    rows = (qmc.Sobol(1, scramble=False).random_base2(count.bit_length())[:, 0] * count).astype(np.int64)
    return np.sort(rows[np.sort(np.unique(rows, return_index=True)[1])[:size]])
