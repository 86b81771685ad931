"""Seeded training. A run that is killed and resumed ends with the very weights of an undisturbed one."""

import hashlib
import math
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from shapeseek.arrays import Array
from shapeseek.encoder.checkpoint import read_tensors, write_tensors
from shapeseek.encoder.model import Architecture, Encoder
from shapeseek.errors import FileError, UserError

_WARM_UP = 0.1  # of the steps


@dataclass(frozen=True)
class Schedule:
    steps: int
    seed: int
    batch: int = 64
    learning_rate: float = 1e-2
    weight_decay: float = 0.1


@dataclass(frozen=True)
class Resume:
    """Where progress is kept while training runs. Only the same `code`, a digest of the program, resumes it."""

    path: Path
    code: str = ""
    every_seconds: float = 15.0


def choose_device(name: str) -> torch.device:
    """From "auto", "cpu" or "cuda"."""
    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("device is cuda, but this PyTorch sees no GPU; install a CUDA build, or set device=cpu")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def train(
    descriptors: Array,
    points: Array,
    architecture: Architecture,
    schedule: Schedule,
    device: torch.device,
    resume: Resume | None = None,
) -> Encoder:
    """Teach an encoder to give `points` (n, dims) for float32 `descriptors` (n, ...), by AdamW with a cosine decay."""
    torch.manual_seed(schedule.seed)
    torch.backends.cudnn.deterministic = True
    encoder = Encoder(architecture)
    encoder.calibrate(torch.from_numpy(descriptors), points)
    inputs, targets = encoder.prepared(torch.from_numpy(descriptors)).to(device), encoder.targets(points).to(device)
    encoder.to(device).train()
    optimiser = torch.optim.AdamW(encoder.parameters(), weight_decay=schedule.weight_decay, fused=True)

    run = hashlib.sha256(repr((architecture, schedule, resume and resume.code)).encode())
    run.update(np.ascontiguousarray(descriptors).data)
    run.update(np.ascontiguousarray(points).data)
    first = _restore(resume.path, run.hexdigest(), encoder, optimiser) if resume else 0
    saved_at = time.monotonic()
    for step in range(first, schedule.steps):
        optimiser.param_groups[0]["lr"] = _learning_rate(step, schedule)
        rows = torch.from_numpy(_batch(step, len(inputs), schedule)).to(device)
        optimiser.zero_grad()
        loss = encoder.loss(inputs[rows], targets[rows])
        loss.backward()
        optimiser.step()
        if resume and time.monotonic() - saved_at >= resume.every_seconds:
            _save(resume.path, run.hexdigest(), step + 1, encoder, optimiser)
            print(f"step {step + 1} of {schedule.steps}: loss {loss.item():.4f}", flush=True)
            saved_at = time.monotonic()
    return encoder.eval()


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


def _save(path: Path, run: str, step: int, encoder: Encoder, optimiser: torch.optim.Optimizer) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in encoder.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": tensor for name, tensor in state.items()}
    write_tensors(path, tensors, {"run": run, "step": step})


def _restore(path: Path, run: str, encoder: Encoder, optimiser: torch.optim.Optimizer) -> int:
    """Load the saved progress, if it belongs to this very run, and return the next step."""
    if not path.exists():
        return 0
    try:
        tensors, notes = read_tensors(path)
    except FileError:
        print(f"{path} is damaged: training starts again")
        return 0
    if notes.get("run") != run:
        return 0
    encoder.load_state_dict({name: tensors[f"model/{name}"] for name in encoder.state_dict()})
    state = optimiser.state_dict()
    for number, parameter in enumerate(encoder.parameters()):
        # The fused step reads the moments in the parameter's own memory order, which the file does not keep.
        moments = {
            name: torch.empty_like(parameter).copy_(tensors[f"optimiser/{number}/{name}"])
            for name in ("exp_avg", "exp_avg_sq")
        }
        state["state"][number] = moments | {"step": tensors[f"optimiser/{number}/step"]}
    optimiser.load_state_dict(state)
    print(f"resuming at step {notes['step']}", flush=True)
    return int(notes["step"])
