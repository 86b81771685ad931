"""Training the ResNets of Wang et al."""

import torch

from shapeseek.arrays import Array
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
    """Teach an encoder to give `points` (n, dims) for float32 `descriptors` (n, ...)."""
    torch.manual_seed(schedule.seed)
    encoder = Encoder(architecture)
    encoder.calibrate(torch.from_numpy(descriptors), points)
    inputs, targets = encoder.prepared(torch.from_numpy(descriptors)).to(device), encoder.targets(points).to(device)
    encoder.to(device)
    resume = resume and resume.of(architecture, descriptors, points)
    optimise(encoder, lambda rows: encoder.loss(inputs[rows], targets[rows]), len(inputs), schedule, resume)
    return encoder
