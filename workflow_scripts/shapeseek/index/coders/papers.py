"""The methods of both papers. The collection is its own training corpus."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.encoder.mapping import fit_maps, mapped
from shapeseek.index.coders.interface import CHECKPOINT, Fitted, Task
from shapeseek.labels.stage import refined
from shapeseek.reduction.features import LEAST_TRAINING_SHAPES, View, quasi_random_rows
from shapeseek.reduction.stage import embedded
from shapeseek.storage.store import Store, strings
from shapeseek.core.version import __version__

_MOST_LEARNED = {"direct": 10_000, "map": 5000, "network": 10_000}  # shapes; this bounds the reducers' matrices
_log = logging.getLogger(__name__)


def fit(task: Task) -> Fitted:
    blueprint = task.blueprint
    rows = np.flatnonzero((task.labels != "") | (not blueprint["needs_labels"]))
    most = min(blueprint.get("corpus_size") or len(rows), _MOST_LEARNED[blueprint["coder"]])
    rows = rows if len(rows) <= most else rows[quasi_random_rows(len(rows), most)]
    if len(rows) < LEAST_TRAINING_SHAPES and blueprint["coder"] != "direct":
        _log.warning("too few shapes to learn from: until there are four, their descriptors are compared directly")
        blueprint = blueprint | {"coder": "direct", "distance": blueprint["reduction"]["distance"]}
    training = Store(strings(map(str, rows)), task.labels[rows], task.labels[rows], task.load(rows)[0])
    arrays = {"reference": training.values[: None if blueprint["view"]["standardise"] else 0]}
    if blueprint["coder"] == "map":
        known = View(**blueprint["view"]).apply(training.values, training.values)
        settings = (blueprint[name] for name in ("levels", "spread", "ridge"))
        arrays |= fit_maps(known, embedded(training, **blueprint["reduction"]), *settings)
    elif blueprint["coder"] == "network" and not (task.folder / CHECKPOINT).exists():
        _train(task, training)
    fitted = Fitted(blueprint, arrays, task.folder)
    return replace(fitted, arrays=arrays | {"codes": task.stacked(lambda block: encode(fitted, block))})


def encode(fitted: Fitted, descriptors: list[Array]) -> Array:
    blueprint = fitted.blueprint
    if blueprint["coder"] == "network":
        return fitted.kept("encoder", lambda: _load(fitted)).encode(descriptors[0])[:, None]
    features = View(**blueprint["view"]).apply(descriptors[0], fitted.arrays["reference"])
    return (
        mapped(features, fitted.arrays)
        if blueprint["coder"] == "map"
        else features[:, blueprint["levels"] or slice(None)]
    )


def _train(task: Task, training: Store) -> None:
    from shapeseek.encoder.stage import train_on  # only a network needs torch

    points = refined(embedded(training, **task.blueprint["reduction"]), **task.blueprint["refinement"])
    settings = task.blueprint["training"] | {"seed": 0, "device": task.device, "code": __version__}
    train_on(task.folder / CHECKPOINT, training.with_ids(points.ids).values, points, **settings)


def _load(fitted: Fitted) -> Any:
    from shapeseek.encoder.checkpoint import load_encoder

    return load_encoder(fitted.folder / CHECKPOINT)[0]
