"""Codes without a network: the descriptor itself, or its place in an embedding by an out-of-sample map."""

import time
from pathlib import Path

import numpy as np

from shapeseek.datasets.listing import TRAIN
from shapeseek.reduction.features import View, training_set
from shapeseek.reduction.regression import fit_rbf, median_distance
from shapeseek.storage.codes import write_codes
from shapeseek.storage.store import read_store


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
    """By the reducer's own projection if it is linear, else by an RBF network with σ = `spread` × median distance."""
    store, embedded = read_store(descriptors, "descriptors"), read_store(embedding, "embedding")
    training = training_set(corpus, splits, corpus_size).values
    known, features = (View(**view).apply(values, training) for values in (training, store.values))
    codes, start = [], time.process_time()
    for level in levels or range(features.shape[1]):
        if "projection" in embedded.extras:
            centre = known[:, level].mean(axis=0, dtype=np.float64)
            codes.append((features[:, level] - centre) @ embedded.extras["projection"][:, level])
        else:
            sigma = spread * median_distance(known[:, level])
            codes.append(fit_rbf(known[:, level], embedded.values[:, level], sigma, ridge)(features[:, level]))
    used = {name: embedded.settings[name] for name in ("reducer_settings", "training_shapes")}
    if "projection" not in embedded.extras:
        used |= {"rbf_spread": spread, "rbf_ridge": ridge}
    values = np.stack(codes, axis=1).astype(np.float32)
    write_codes(output, store, values, start, **used, distance=distance)
