"""Training the ResNets of Wang et al."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor

from shapeseek.core.arrays import Array
from shapeseek.encoder.model import Architecture, Encoder
from shapeseek.encoder.optimising import Resume, Schedule, optimise


def train(
    descriptors: Array,
    points: Array,
    architecture: Architecture,
    schedule: Schedule,
    device: torch.device,
    resume: Resume | None = None,
) -> Encoder:
    """Train a new encoder to map float32 `descriptors` (n, ...) to `points` (n, dims)."""
    torch.manual_seed(schedule.seed)
    encoder = Encoder(architecture)
    encoder.calibrate(torch.from_numpy(descriptors), points)
    inputs, targets = encoder.prepared(torch.from_numpy(descriptors)).to(device), encoder.targets(points).to(device)
    encoder.to(device)
    resume = resume and resume.of(architecture, descriptors, points)
    with _side_by_side(architecture.dims if device.type == "cpu" else 1) as each:

        def backpropagate(rows: Array, _step: int) -> Tensor:
            losses = each(partial(_backpropagate, encoder, inputs[rows], targets[rows]), range(architecture.dims))
            return torch.stack(list(losses)).sum()

        optimise(encoder, backpropagate, len(inputs), schedule, resume)
    return encoder


def _backpropagate(encoder: Encoder, inputs: Tensor, targets: Tensor, axis: int) -> Tensor:
    loss = encoder.loss(inputs, targets, axis)
    loss.backward()
    return loss.detach()


@contextmanager
def _side_by_side(count: int) -> Iterator[Callable[..., Iterator[Tensor]]]:
    """Yield a `map` that runs `count` networks in parallel, each on its own share of the threads.

    Their layers are too small for one network to make good use of all threads.
    """
    threads = torch.get_num_threads()
    workers = min(count, threads)
    if workers == 1:
        yield map
        return
    torch.set_num_threads(threads // workers)
    try:
        with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(threads // workers,)) as pool:
            yield pool.map
    finally:
        torch.set_num_threads(threads)
