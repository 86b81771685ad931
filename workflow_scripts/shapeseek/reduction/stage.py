"""Embedding the training shapes: one manifold for each level of the descriptor."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.reduction.features import View, training_set
from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.storage.store import Store, write_store

_SHAPES_PER_DIMENSION = 2


def embed(output: Path, corpus: list[Path], *, splits: list[str], corpus_size: int | None, **settings: Any) -> None:
    write_store(output, "embedding", embedded(training_set(corpus, splits, corpus_size), **settings))


def embedded(
    training: Store, *, view: dict[str, bool], distance: str, function: str, settings: dict[str, Any], dims: int
) -> Store:
    """Points (n, levels, dims), by the reducer "module:function". A small corpus gives fewer dimensions."""
    features = View(**view).apply(training.values, training.values)
    dims = min(dims, max(3, len(training) // _SHAPES_PER_DIMENSION))
    reducer = resolve_name(function)
    levels: list[Embedding] = []
    for level in range(features.shape[1]):
        sample = Sample(np.ascontiguousarray(features[:, level]), distance, training.classes)
        levels.append(reducer(sample, dims, **settings))
    points = _stacked([level.points for level in levels])
    if not np.isfinite(points).all():
        raise UserError(f"the reducer {function} gave coordinates that are not finite")
    store = training.with_values(points, reducer_settings=settings, training_shapes=len(training))
    projections = [level.projection for level in levels if level.projection is not None]
    if projections:
        store.extras["projection"] = _stacked(projections)
    return store


def _stacked(levels: list[Array]) -> Array:
    """(rows, levels, dims). A level of lower rank is padded with zeros."""
    dims = max(level.shape[1] for level in levels)
    return np.stack([np.pad(level, ((0, 0), (0, dims - level.shape[1]))) for level in levels], axis=1)
