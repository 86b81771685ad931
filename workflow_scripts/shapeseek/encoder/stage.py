"""Training an encoder on a data set, and encoding all its shapes."""

import time
from pathlib import Path

from shapeseek.encoder.checkpoint import load_encoder, save_encoder
from shapeseek.encoder.model import Architecture
from shapeseek.encoder.optimising import Resume, Schedule, choose_device, describe_device
from shapeseek.encoder.training import train
from shapeseek.storage.codes import write_codes
from shapeseek.storage.store import read_store

_EPOCHS = 12
_LEAST_STEPS, _MOST_STEPS = 600, 6000


def train_encoder(
    output: Path,
    descriptors: Path,
    targets: Path,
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
    points = read_store(targets, "targets")
    inputs = read_store(descriptors, "descriptors").with_ids(points.ids).values
    if steps is None:
        steps = min(max(_EPOCHS * len(inputs) // Schedule.batch, _LEAST_STEPS), _MOST_STEPS)
    architecture = Architecture(inputs.shape[1:], points.values.shape[1], width, intervals, regression, logarithm)
    # Beside the output and not one itself, so that Snakemake leaves it when it clears up after a killed job.
    resume = Resume(output.with_suffix(".progress"), code)
    chosen, start = choose_device(device), time.perf_counter()
    encoder = train(inputs, points.values, architecture, Schedule(steps, seed), chosen, resume)
    print(f"trained on {chosen} in {time.perf_counter() - start:.0f} s")
    used = {"steps": steps, "M": None if regression else intervals, "device": describe_device(chosen)}
    save_encoder(output, encoder, points.settings | used)
    resume.path.unlink(missing_ok=True)


def encode_by_network(output: Path, descriptors: Path, checkpoint: Path) -> None:
    store = read_store(descriptors, "descriptors")
    encoder, settings = load_encoder(checkpoint)
    start = time.process_time()
    write_codes(output, store, encoder.encode(store.values)[:, None], start, **settings, distance="l2")
