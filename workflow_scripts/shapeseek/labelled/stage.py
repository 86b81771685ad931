"""Training the classifier on a data set's training split, and coding the other shapes with it."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shapeseek.adaptive.model import Ingredient, features
from shapeseek.arrays import Array
from shapeseek.datasets.listing import TRAIN
from shapeseek.encoder.optimising import Schedule, describe_device, steps_for, training_run
from shapeseek.encoder.tensors import read_tensors, write_tensors
from shapeseek.errors import FileError
from shapeseek.labelled.classifier import Classifier, Prediction, train_classifier
from shapeseek.search.two_stage import TwoStageIndex, two_stage_rows
from shapeseek.storage.codes import read_inputs, write_codes

CODE_DISTANCES = {"plane": "l2", "class": "unequal", "features": "cosine", "two-stage": "two-stage"}
_MOST_STEPS = 8000
_LEARNING_RATE = 4e-3


def train(output: Path, descriptors: list[Path], *, hide_every: int | None, **settings: Any) -> None:
    """With `hide_every` = n, every nth class in alphabetical order is left out, to test how new kinds fare."""
    stores = [store.part(TRAIN) for store in read_inputs(descriptors)]
    hidden = np.unique(stores[0].labels)[hide_every - 1 :: hide_every].tolist() if hide_every else []
    stores = [store.rows(~np.isin(store.labels, hidden)) for store in stores]
    if len(set(stores[0].labels)) < 2:
        raise FileError(descriptors[0], "a classifier needs training shapes of at least two classes")
    facts = {"hidden_classes": hidden, "inputs": stores[0].settings["inputs"]}
    train_on(output, [store.values for store in stores], stores[0].labels, facts, **settings)


def train_on(
    output: Path,
    descriptors: Sequence[Array],
    labels: Array,
    facts: dict[str, Any],
    *,
    ingredients: list[Ingredient],
    epochs: int,
    steps: int | None,
    seed: int,
    device: str,
    code: str,
) -> None:
    names, classes = np.unique(labels, return_inverse=True)
    inputs, steps = _inputs(ingredients, descriptors), steps or steps_for(len(labels), epochs, _MOST_STEPS)
    with training_run(output, code, device) as (chosen, resume):
        schedule = Schedule(steps, seed, learning_rate=_LEARNING_RATE)
        model = train_classifier(inputs, classes, schedule, chosen, resume, _depths(ingredients))
        used = {"steps": steps, "training_shapes": len(labels), "device": describe_device(chosen)}
        notes = {"classes": names.tolist(), "shapes": [values.shape[1:] for values in inputs]}
        write_tensors(output, model.state_dict(), notes | {"ingredients": ingredients, "settings": used | facts})


def load_classifier(path: Path) -> tuple[Classifier, dict[str, Any]]:
    tensors, notes = read_tensors(path)
    model = Classifier(notes["shapes"], len(notes["classes"]), _depths(notes["ingredients"]))
    model.load_state_dict(tensors)
    return model.eval(), notes


def predict(model: Classifier, notes: dict[str, Any], descriptors: Sequence[Array]) -> Prediction:
    return model.predict(_inputs(notes["ingredients"], descriptors))


def codes_of(found: Prediction, code: str) -> Array:
    """(n, 1, d), for one of the `CODE_DISTANCES`."""
    return {
        "plane": found.points.astype(np.float32),
        "class": found.probabilities.argmax(axis=1)[:, None].astype(np.uint16),
        "features": found.features,
        "two-stage": two_stage_rows(found.points, found.trusted, found.features),
    }[code][:, None]


def encode(output: Path, descriptors: list[Path], checkpoint: Path, *, code: str) -> None:
    stores = [store.without(TRAIN) for store in read_inputs(descriptors)]
    model, notes = load_classifier(checkpoint)
    start = time.process_time()
    found, used = predict(model, notes, [store.values for store in stores]), dict(notes["settings"])
    codes = codes_of(found, code)
    if code == "two-stage":
        index = TwoStageIndex(codes[:, 0])
        used["untrusted"] = 1 - float(found.trusted.mean())
        used["shortlisted"] = float(
            np.mean([len(index.shortlist(row)) for row in codes[found.trusted, 0]] or 0) / len(codes)
        )
    write_codes(output, stores[0], codes, start, **used, distance=CODE_DISTANCES[code])


def _depths(ingredients: list[Ingredient]) -> list[int]:
    return [number for number, item in enumerate(ingredients) if item.get("drawn_as") == "depths"]


def _inputs(ingredients: list[Ingredient], descriptors: Sequence[Array]) -> list[Array]:
    return [
        values if item["as_points"] else np.ascontiguousarray(features(item, values))
        for item, values in zip(ingredients, descriptors, strict=True)
    ]
