"""The encoder: from a descriptor to its short code, through one ResNet for each coordinate."""

import copy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.encoder.intervals import Intervals
from shapeseek.encoder.resnet import ResNet
from shapeseek.reduction.logarithm import logarithm_floor

_BATCH = 256


@dataclass(frozen=True)
class Architecture:
    """The sizes and choices from which an `Encoder` is built."""

    shape: tuple[int, ...]  # of one descriptor. A 3-D block keeps its axes, and anything else is read as a vector.
    dims: int
    width: int
    intervals: int
    regression: bool  # fit the coordinates by least squares, instead of classifying them
    logarithm: bool


class Encoder(nn.Module):
    """Wang et al.'s networks. The buffers hold the training set's scaling and intervals, so its state is complete."""

    floor: Tensor
    mean: Tensor
    deviation: Tensor
    low: Tensor
    interval_width: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        shape = tuple(architecture.shape)
        self._input_shape = shape if len(shape) == 3 else (int(np.prod(shape)),)
        outputs = 1 if architecture.regression else architecture.intervals
        # Twins that start alike and see the same batches tend to err on the same shapes, which spoils fewer codes.
        first = ResNet(len(self._input_shape), architecture.width, outputs)
        self.networks = nn.ModuleList(copy.deepcopy(first) for _ in range(architecture.dims))
        if len(shape) == 3:
            self.networks.to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
        self.register_buffer("floor", torch.zeros(()))
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("deviation", torch.ones(shape))
        self.register_buffer("low", torch.zeros(architecture.dims, dtype=torch.float64))
        self.register_buffer("interval_width", torch.ones(architecture.dims, dtype=torch.float64))

    @property
    def intervals(self) -> Intervals:
        """The intervals into which each axis of the code is cut."""
        return Intervals(self.low.cpu().numpy(), self.interval_width.cpu().numpy(), self.architecture.intervals)

    def calibrate(self, descriptors: Tensor, points: Array) -> None:
        """Take the input scaling from the training descriptors (n, ...), and the intervals from `points` (n, dims)."""
        self.floor.fill_(logarithm_floor(descriptors.numpy()))
        # A block is scaled as a whole: its fall towards high frequencies is what tells a convolution where it is.
        axes = None if descriptors.dim() == 4 else 0
        deviation, mean = torch.std_mean(self._compressed(descriptors), dim=axes, correction=0)
        self.mean.copy_(mean)
        self.deviation.copy_(torch.where(deviation > 1e-5 * mean.abs(), deviation, 1.0))
        intervals = Intervals.covering(points, self.architecture.intervals)
        self.low.copy_(torch.from_numpy(intervals.low))
        self.interval_width.copy_(torch.from_numpy(intervals.width))

    def prepared(self, descriptors: Tensor) -> Tensor:
        """The networks' inputs (n, 1, ...), from descriptors (n, ...)."""
        return ((self._compressed(descriptors) - self.mean) / self.deviation).reshape(-1, 1, *self._input_shape)

    def forward(self, prepared: Tensor) -> Tensor:
        """(batch, outputs, dims)."""
        return torch.stack([network(prepared) for network in self.networks], dim=2)

    def targets(self, points: Array) -> Tensor:
        """(n, dims): interval numbers or, for regression, coordinates scaled to [-1, 1]."""
        intervals = self.intervals
        if self.architecture.regression:
            return torch.from_numpy((points - intervals.low) / (intervals.width * intervals.count / 2) - 1).float()
        return torch.from_numpy(intervals.encode(points))

    def loss(self, prepared: Tensor, targets: Tensor, axis: int) -> Tensor:
        """One network's share of the mean loss."""
        outputs, dims = self.networks[axis](prepared), self.architecture.dims
        if self.architecture.regression:
            return nn.functional.mse_loss(outputs[:, 0], targets[:, axis]) / dims
        return nn.functional.cross_entropy(outputs, targets[:, axis]) / dims

    @torch.inference_mode()
    def encode(self, descriptors: Array) -> Array:
        """The float32 codes (n, dims) of descriptors (n, ...)."""
        if np.shape(descriptors)[1:] != tuple(self.architecture.shape):
            raise UserError(f"give one row for each shape, with a descriptor of shape {tuple(self.architecture.shape)}")
        if self.training:
            self.eval()
        batches = torch.as_tensor(np.asarray(descriptors, np.float32), device=self.mean.device).split(_BATCH)
        outputs = torch.cat([self(self.prepared(batch)) for batch in batches]).cpu().numpy()
        intervals = self.intervals
        if self.architecture.regression:
            return ((outputs[:, 0] + 1) * intervals.width * intervals.count / 2 + intervals.low).astype(np.float32)
        return intervals.decode(outputs.argmax(axis=1)).astype(np.float32)

    def _compressed(self, descriptors: Tensor) -> Tensor:
        return torch.log(descriptors.abs() + self.floor) if self.architecture.logarithm else descriptors
