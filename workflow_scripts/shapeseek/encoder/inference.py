"""Trained ResNets, lowered for the processor: one descriptor takes torch longer in calls than in arithmetic.

Each convolution becomes a table of the positions that it reads and one matrix, with its normalisation folded in.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel
from shapeseek.encoder.resnet import Block, ResNet

_RELU, _ADD, _POOL = 1, 2, 4


class Lowered:
    """Step s reads one buffer, and writes buffer s + 1. Buffer 0 is the input."""

    def __init__(self, networks: Sequence[ResNet], shape: Sequence[int]) -> None:
        self._steps: list[list[int]] = []
        self._tables: list[Array] = []
        self._weights: list[Array] = []
        self._shapes = [(tuple(shape), 1)]
        for layers in zip(*(network.features for network in networks), strict=True):
            last = len(self._steps)
            if isinstance(layers[0], Block):
                parts = [[layer.layers[at] for layer in layers] for at in (0, 2, 4)]
                skips = (
                    last
                    if isinstance(layers[0].shortcut, nn.Identity)
                    else self._convolve([layer.shortcut for layer in layers], last, 0)
                )
                self._convolve(
                    parts[2],
                    self._convolve(parts[1], self._convolve(parts[0], last, _RELU), _RELU),
                    _RELU | _ADD,
                    skips,
                )
            elif isinstance(layers[0], nn.MaxPool3d):
                self._add_step(last, _POOL, 0, (2, 2, 0), self._shapes[last][1], np.zeros((len(layers), 0)))
            elif not isinstance(layers[0], nn.ReLU):
                self._convolve(layers, last, _RELU)
        self._program = np.array(self._steps), np.concatenate(self._tables), np.hstack(self._weights).astype(np.float32)
        self._heads = [
            np.array([getattr(item.head, name).detach().cpu().numpy() for item in networks])
            for name in ("weight", "bias")
        ]

    def __call__(self, inputs: Array) -> Array:
        """(batch, outputs, networks), from prepared inputs."""
        features = _run(np.ascontiguousarray(inputs.reshape(len(inputs), -1), np.float32), *self._program)
        return ((self._heads[0] @ features[..., None])[..., 0] + self._heads[1]).transpose(0, 2, 1)

    def _convolve(self, twins: Sequence[nn.Sequential], source: int, flags: int, added: int = 0) -> int:
        with torch.no_grad():
            fused = [fuse_conv_bn_eval(*pair).cpu() for pair in twins]
            weights = [
                torch.cat([item.weight.flatten(2).permute(2, 1, 0).flatten(), item.bias]).numpy() for item in fused
            ]
        window = fused[0].kernel_size[0], fused[0].stride[0], fused[0].padding[0]
        return self._add_step(source, flags, added, window, fused[0].out_channels, np.array(weights))

    def _add_step(
        self, source: int, flags: int, added: int, window: tuple[int, ...], channels: int, weights: Array
    ) -> int:
        (sides, inputs), (size, stride, padding) = self._shapes[source], window
        # Position 0 of a buffer holds zeros, for the padding.
        places = np.pad(np.arange(1, np.prod(sides) + 1).reshape(sides), padding)
        windows = np.lib.stride_tricks.sliding_window_view(places, (size,) * len(sides))[
            (slice(None, None, stride),) * len(sides)
        ]
        starts = sum(table.size for table in self._tables), sum(item.shape[1] for item in self._weights)
        self._shapes.append((windows.shape[: len(sides)], channels))
        self._steps.append(
            [source, added, flags, windows.size // size ** len(sides), size ** len(sides), inputs, channels, *starts]
        )
        self._tables.append(windows.ravel().astype(np.uint32))
        self._weights.append(weights)
        return len(self._steps)


@vector_kernel
def _run(inputs: Array, steps: Array, tables: Array, weights: Array) -> Array:
    """(batch, networks, channels): the mean of the last buffer."""
    buffers = [np.zeros((1 + inputs.shape[1], 1), np.float32)]
    buffers += [np.zeros((1 + step[3], step[6]), np.float32) for step in steps]
    patches = [np.empty((step[3], step[4] * step[5]), np.float32) for step in steps]
    features = np.empty((len(inputs), len(weights), steps[-1, 6]), np.float32)
    for item in range(len(inputs)):
        buffers[0][1:, 0] = inputs[item]
        for network in range(len(weights)):
            for number, (source, added, flags, count, taps, width, channels, table, start) in enumerate(steps):
                if source or not network:  # all networks read the same input
                    _gather(buffers[source], tables[table : table + count * taps], patches[number].reshape(-1, width))
                output, size = buffers[number + 1][1:], taps * width * channels
                if flags & _POOL:
                    _pool(patches[number].reshape(count, taps, width), output)
                else:
                    np.dot(patches[number], weights[network, start : start + size].reshape(-1, channels), output)
                    _finish(output, weights[network, start + size : start + size + channels], buffers[added][1:], flags)
            features[item, network] = buffers[-1].sum(axis=0) / steps[-1, 3]
    return features


@vector_kernel
def _gather(source: Array, places: Array, patches: Array) -> None:
    if source.shape[1] == 1:
        flat, values = patches.reshape(-1), source.reshape(-1)
        for row in range(len(places)):
            flat[row] = values[places[row]]
        return
    for row in range(len(places)):
        place = places[row]
        for channel in range(source.shape[1]):
            patches[row, channel] = source[place, channel]


@vector_kernel
def _pool(patches: Array, output: Array) -> None:
    """What it reads has passed a ReLU."""
    output[:] = 0
    for row in range(len(output)):
        for tap in range(patches.shape[1]):
            for channel in range(output.shape[1]):
                output[row, channel] = max(output[row, channel], patches[row, tap, channel])


@vector_kernel
def _finish(output: Array, bias: Array, added: Array, flags: int) -> None:
    least = np.float32(0 if flags & _RELU else -1e30)
    for row in range(len(output)):
        if flags & _ADD:
            for channel in range(len(bias)):
                output[row, channel] += added[row, channel]
        for channel in range(len(bias)):
            output[row, channel] = max(output[row, channel] + bias[channel], least)
