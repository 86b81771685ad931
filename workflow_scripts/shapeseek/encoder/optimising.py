"""Seeded training. A run that is killed and resumed ends with the very weights of an undisturbed one."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from shapeseek.core.arrays import Array
from shapeseek.core.errors import DeviceError, FileError, UserError
from shapeseek.core.gpu import gpu_problem
from shapeseek.encoder.tensors import read_tensors, write_tensors
from shapeseek.storage.arrays import digest_arrays

_WARM_UP = 0.1  # of the steps
_LEAST_STEPS = 600
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    """The length, seed and rates of one training run."""

    steps: int
    seed: int
    batch: int = 64
    learning_rate: float = 1e-2
    weight_decay: float = 0.1


@dataclass(frozen=True)
class Resume:
    """Where progress is kept while training runs. Only the same `task` resumes it."""

    path: Path
    task: str = ""  # a digest of the program, and then of all that it trains on
    every_seconds: float = 15.0

    def of(self, description: object, *arrays: Array) -> "Resume":
        """The same place, for a task that also depends on this description and these arrays."""
        return replace(self, task=digest_arrays(repr((self.task, description)).encode(), *arrays))


def choose_device(name: str) -> torch.device:
    """The device that "auto", "cpu" or "cuda" means on this machine."""
    problem = name == "cpu" or gpu_problem()
    if name == "cuda" and problem:
        raise UserError(f"device is cuda, but {problem}; install a CUDA build that suits the GPU, or set device=cpu")
    return torch.device("cpu" if problem else "cuda")


def describe_device(device: torch.device) -> str:
    """The GPU's name, or the number of threads, for the record of a run."""
    return torch.cuda.get_device_name(device) if device.type == "cuda" else f"cpu, threads: {torch.get_num_threads()}"


def steps_for(shapes: int, epochs: int, most: int) -> int:
    """The steps that make this many epochs, but at least 600 and at most `most`."""
    return min(max(epochs * shapes // Schedule.batch, _LEAST_STEPS), most)


@contextmanager
def training_run(output: Path, code: str, device: str) -> Iterator[tuple[torch.device, Resume]]:
    """For a block that trains and then writes `output`. Until it has, progress is kept beside that file.

    The progress is no output itself, so Snakemake leaves it when it clears up after a killed job.
    """
    chosen, resume, start = choose_device(device), Resume(output.with_suffix(".progress"), code), time.perf_counter()
    try:
        yield chosen, resume
    except torch.OutOfMemoryError as error:
        raise DeviceError.of(error) from error
    resume.path.unlink(missing_ok=True)
    _log.info("trained on %s in %.0f s", chosen, time.perf_counter() - start)


def optimise(
    model: nn.Module,
    backpropagate: Callable[[Array, int], Tensor],
    count: int,
    schedule: Schedule,
    resume: Resume | None,
) -> None:
    """AdamW with a cosine decay.

    `backpropagate` takes the numbers of a batch of the `count` examples, and the step. It leaves their gradients in the
    model and returns the loss. It may draw from torch's generator.
    """
    torch.backends.cudnn.deterministic = True
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=schedule.weight_decay, fused=True)
    run = f"{schedule} {resume and resume.task}"
    first = _restore(resume.path, run, model, optimiser) if resume else 0
    started = saved_at = time.monotonic()
    model.train()
    for step in range(first, schedule.steps):
        torch.manual_seed(schedule.seed * 1_000_003 + step)
        optimiser.param_groups[0]["lr"] = _learning_rate(step, schedule)
        optimiser.zero_grad()
        loss = backpropagate(_batch(step, count, schedule), step)
        optimiser.step()
        if resume and time.monotonic() - saved_at >= resume.every_seconds:
            _save(resume.path, run, step + 1, model, optimiser)
            left = (time.monotonic() - started) * (schedule.steps - step - 1) / (step + 1 - first)
            _log.info("step %d of %d: loss %.4f, %.0f s left", step + 1, schedule.steps, loss.item(), left)
            saved_at = time.monotonic()
    model.eval()


def _learning_rate(step: int, schedule: Schedule) -> float:
    done = (step + 0.5) / schedule.steps
    return schedule.learning_rate * min(done / _WARM_UP, 1.0) * (1 + math.cos(math.pi * done)) / 2


def _batch(step: int, count: int, schedule: Schedule) -> Array:
    """A function of the step alone, so that no generator's state needs saving."""
    size = min(schedule.batch, count)
    epoch, number = divmod(step, count // size)
    return _shuffle(schedule.seed, epoch, count)[number * size : (number + 1) * size]


@lru_cache(maxsize=1)
def _shuffle(seed: int, epoch: int, count: int) -> Array:
    return np.random.default_rng([seed, epoch]).permutation(count)


def _save(path: Path, run: str, step: int, model: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": tensor for name, tensor in state.items()}
    write_tensors(path, tensors, {"run": run, "step": step})


def _restore(path: Path, run: str, model: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Load the saved progress, if it belongs to this very run, and return the next step."""
    if not path.exists():
        return 0
    try:
        tensors, notes = read_tensors(path)
    except FileError:
        _log.warning("%s is damaged: training starts again", path)
        return 0
    if notes.get("run") != run:
        return 0
    model.load_state_dict({name: tensors[f"model/{name}"] for name in model.state_dict()})
    state = optimiser.state_dict()
    for number, parameter in enumerate(model.parameters()):
        # The fused step reads the moments in the parameter's own memory order, which the file does not keep.
        moments = {
            name: torch.empty_like(parameter).copy_(tensors[f"optimiser/{number}/{name}"])
            for name in ("exp_avg", "exp_avg_sq")
        }
        state["state"][number] = moments | {"step": tensors[f"optimiser/{number}/step"]}
    optimiser.load_state_dict(state)
    _log.info("resuming at step %d", notes["step"])
    return int(notes["step"])
