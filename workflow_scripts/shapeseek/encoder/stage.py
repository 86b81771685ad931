"""Training an encoder on a data set, and encoding all its shapes."""

import time
from pathlib import Path
from typing import Any

from shapeseek.core.arrays import Array
from shapeseek.encoder.checkpoint import load_encoder, save_encoder
from shapeseek.encoder.model import Architecture
from shapeseek.encoder.optimising import Schedule, describe_device, steps_for, training_run
from shapeseek.encoder.training import train
from shapeseek.storage.codes import write_codes
from shapeseek.storage.store import Store, read_store

_EPOCHS, _MOST_STEPS = 12, 6000


def train_encoder(output: Path, descriptors: Path, targets: Path, **settings: Any) -> None:
    points = read_store(targets, "targets")
    train_on(output, read_store(descriptors, "descriptors").with_ids(points.ids).values, points, **settings)


def train_on(
    output: Path,
    inputs: Array,
    points: Store,
    *,
    width: int,
    intervals: int,
    regression: bool,
    logarithm: bool,
    steps: int | None,
    seed: int,
    device: str,
    code: str,
) -> None:
    """Without `steps`, their number follows the size of the training set."""
    steps = steps or steps_for(len(inputs), _EPOCHS, _MOST_STEPS)
    architecture = Architecture(inputs.shape[1:], points.values.shape[1], width, intervals, regression, logarithm)
    with training_run(output, code, device) as (chosen, resume):
        encoder = train(inputs, points.values, architecture, Schedule(steps, seed), chosen, resume)
        used = {"steps": steps, "M": None if regression else intervals, "device": describe_device(chosen)}
        save_encoder(output, encoder, points.settings | used)


def encode_by_network(output: Path, descriptors: Path, checkpoint: Path) -> None:
    store = read_store(descriptors, "descriptors")
    encoder, settings = load_encoder(checkpoint)
    start = time.process_time()
    write_codes(output, store, encoder.encode(store.values)[:, None], start, **settings, distance="l2")
