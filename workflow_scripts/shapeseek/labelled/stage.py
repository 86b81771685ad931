"""Training the classifier on a data set's training split, and coding the other shapes with it."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from shapeseek.adaptive.model import Ingredient, features
from shapeseek.arrays import Array
from shapeseek.datasets.listing import TRAIN
from shapeseek.encoder.optimising import Resume, Schedule, choose_device, describe_device
from shapeseek.encoder.tensors import read_tensors, write_tensors
from shapeseek.errors import FileError
from shapeseek.labelled.classifier import Classifier, train_classifier
from shapeseek.search.two_stage import TwoStageIndex, two_stage_rows
from shapeseek.storage.codes import read_inputs, write_codes
from shapeseek.storage.store import Store

_LEAST_STEPS, _MOST_STEPS = 600, 8000
_LEARNING_RATE = 4e-3


def train(
    output: Path,
    descriptors: list[Path],
    *,
    ingredients: list[Ingredient],
    epochs: int,
    steps: int | None,
    hide_every: int | None,
    seed: int,
    device: str,
    code: str,
) -> None:
    """With `hide_every` = n, every nth class in alphabetical order is left out, to test how new kinds fare."""
    stores = [store.part(TRAIN) for store in read_inputs(descriptors)]
    hidden = np.unique(stores[0].labels)[hide_every - 1 :: hide_every].tolist() if hide_every else []
    stores = [store.rows(~np.isin(store.labels, hidden)) for store in stores]
    names = np.unique(stores[0].labels).tolist()
    if len(names) < 2:
        raise FileError(descriptors[0], "a classifier needs training shapes of at least two classes")
    steps = steps or min(max(epochs * len(stores[0]) // Schedule.batch, _LEAST_STEPS), _MOST_STEPS)
    inputs, chosen, start = _inputs(ingredients, stores), choose_device(device), time.perf_counter()
    resume = Resume(output.with_suffix(".progress"), code)
    model = train_classifier(
        inputs, stores[0].classes, Schedule(steps, seed, learning_rate=_LEARNING_RATE), chosen, resume
    )
    print(f"trained on {chosen} in {time.perf_counter() - start:.0f} s")
    used = {
        "steps": steps,
        "training_shapes": len(stores[0]),
        "hidden_classes": hidden,
        "device": describe_device(chosen),
    }
    notes = {"classes": names, "shapes": [values.shape[1:] for values in inputs], "ingredients": ingredients}
    write_tensors(output, model.state_dict(), notes | {"settings": used | {"inputs": stores[0].settings["inputs"]}})
    resume.path.unlink(missing_ok=True)


def load_classifier(path: Path) -> tuple[Classifier, dict[str, Any]]:
    tensors, notes = read_tensors(path)
    model = Classifier(notes["shapes"], len(notes["classes"]))
    model.load_state_dict(tensors)
    return model.eval(), notes


def encode(output: Path, descriptors: list[Path], checkpoint: Path, *, code: str) -> None:
    """`code` is "plane", "class", "features" or "two-stage"."""
    stores = [store.rows(store.split != TRAIN) for store in read_inputs(descriptors)]
    model, notes = load_classifier(checkpoint)
    start = time.process_time()
    found, used = model.predict(_inputs(notes["ingredients"], stores)), dict(notes["settings"])
    values, distance = {
        "plane": (found.points.astype(np.float32), "l2"),
        "class": (found.probabilities.argmax(axis=1)[:, None].astype(np.uint16), "unequal"),
        "features": (found.features, "cosine"),
        "two-stage": (two_stage_rows(found.points, found.trusted, found.features), "two-stage"),
    }[code]
    if code == "two-stage":
        index = TwoStageIndex(values)
        used["untrusted"] = 1 - float(found.trusted.mean())
        used["shortlisted"] = float(
            np.mean([len(index.shortlist(row)) for row in values[found.trusted]] or 0) / len(values)
        )
    write_codes(output, stores[0], values[:, None], start, **used, distance=distance)


def _inputs(ingredients: list[Ingredient], stores: list[Store]) -> list[Array]:
    return [
        store.values if item["as_points"] else np.ascontiguousarray(features(item, store.values))
        for item, store in zip(ingredients, stores, strict=True)
    ]
