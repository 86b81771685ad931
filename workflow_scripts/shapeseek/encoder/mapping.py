"""Codes without a network: the descriptor itself, or its place in an embedding by an out-of-sample map."""

import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.datasets.listing import TRAIN
from shapeseek.reduction.features import View, training_set
from shapeseek.reduction.regression import RbfMap, fit_rbf, median_distance
from shapeseek.storage.codes import write_codes
from shapeseek.storage.store import Store, read_store


def fit_maps(known: Array, embedded: Store, levels: list[int] | None, spread: float, ridge: float) -> dict[str, Array]:
    """The arrays of one map for each level of the features `known` (n, levels, d).

    A linear reducer has its own projection, and any other gets an RBF network with σ = `spread` × median distance.
    """
    chosen = list(levels or range(known.shape[1]))
    if "projection" in embedded.extras:
        centre = known[:, chosen].mean(axis=0, dtype=np.float64)
        return {"levels": np.array(chosen), "centre": centre, "projection": embedded.extras["projection"][:, chosen]}
    maps = [
        fit_rbf(known[:, level], embedded.values[:, level], spread * median_distance(known[:, level]), ridge)
        for level in chosen
    ]
    parts = {name: np.array([getattr(item, name) for item in maps]) for name in ("weights", "offset", "sigma")}
    return parts | {"levels": np.array(chosen), "known": known[:, chosen]}


def mapped(features: Array, maps: Mapping[str, Array]) -> Array:
    """float32 (n, levels, dims)."""
    codes = []
    for number, level in enumerate(maps["levels"]):
        if "projection" in maps:
            codes.append((features[:, level] - maps["centre"][number]) @ maps["projection"][:, number])
        else:
            parts = (maps[name][number] for name in ("weights", "offset", "sigma"))
            codes.append(RbfMap(maps["known"][:, number].astype(np.float64), *parts)(features[:, level]))
    return np.stack(codes, axis=1).astype(np.float32)


def encode_directly(
    output: Path, descriptors: Path, *, view: dict[str, bool], levels: list[int] | None, distance: str
) -> None:
    store = read_store(descriptors, "descriptors")
    start = time.process_time()
    features = View(**view).apply(store.values, store.values[store.split == TRAIN])
    write_codes(output, store, features[:, levels or slice(None)], start, distance=distance)


def encode_by_map(
    output: Path,
    descriptors: Path,
    embedding: Path,
    corpus: list[Path],
    *,
    splits: list[str],
    corpus_size: int | None,
    view: dict[str, bool],
    levels: list[int] | None,
    distance: str,
    spread: float,
    ridge: float,
) -> None:
    store, embedded = read_store(descriptors, "descriptors"), read_store(embedding, "embedding")
    training = training_set(corpus, splits, corpus_size).values
    known, features = (View(**view).apply(values, training) for values in (training, store.values))
    start = time.process_time()
    codes = mapped(features, fit_maps(known, embedded, levels, spread, ridge))
    used = {name: embedded.settings[name] for name in ("reducer_settings", "training_shapes")}
    if "projection" not in embedded.extras:
        used |= {"rbf_spread": spread, "rbf_ridge": ridge}
    write_codes(output, store, codes, start, **used, distance=distance)
