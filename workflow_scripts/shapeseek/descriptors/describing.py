"""Applying a descriptor to one shape.

A descriptor with a `finish` has two steps. On the processor a worker takes both. With a GPU the workers take the first,
and feed the one process that holds the device. So every caller runs `begin`, and then `complete` in the main process.
"""

from collections.abc import Iterable
from functools import partial
from pkgutil import resolve_name

import numpy as np

from shapeseek.core.arguments import Settings
from shapeseek.core.arrays import Array
from shapeseek.core.errors import DeviceError, ShapeError, UserError
from shapeseek.core.gpu import may_have_gpu
from shapeseek.descriptors.definition import RESOLUTION_LEVELS, Descriptor
from shapeseek.meshes.shape import Shape


def device_for(descriptors: Iterable[Descriptor], wanted: str) -> str:
    """Where their second steps run, "cpu" or "cuda". `wanted` may also be "auto". Only a GPU makes it load torch."""
    if wanted == "cpu" or not any(item.finish for item in descriptors) or (wanted == "auto" and not may_have_gpu()):
        return "cpu"
    return str(resolve_name("shapeseek.encoder.optimising:choose_device")(wanted))


def prepare(descriptor: Descriptor) -> Settings:
    """Run the descriptor's `prepare`, which may download a model, and return what it gives to record."""
    return (descriptor.prepare and resolve_name(descriptor.prepare)(**descriptor.settings)) or {}


def weights_of(descriptor: Descriptor) -> str:
    """The SHA-256 of its pretrained model's weights, or nothing if it has none. This may download the model."""
    return str(prepare(descriptor).get("weights_sha256", ""))


def check_weights(descriptor: Descriptor, expected: str, owner: str) -> None:
    """Refuse a pretrained model other than the one that `owner`, an index or a checkpoint, was made with."""
    if expected and weights_of(descriptor) != expected:
        raise UserError(
            f"the weights in {descriptor.settings['model']} are not those that the {owner} was made with; name the "
            "right ones with --model (`model=` in Python), or give --model to `shapeseek index` to describe all anew"
        )


def begin(shape: Shape, descriptor: Descriptor, device: str) -> Array:
    """The share of the work that a worker does. On the device "cpu" that is all of it."""
    function = partial(resolve_name(str(descriptor.function)), **descriptor.settings)
    if descriptor.multiresolution:
        values = np.array([function(level) for level in resolve_name(RESOLUTION_LEVELS)(shape)])
    else:
        values = function(shape)
    return _finished(values, descriptor, device) if device == "cpu" else values


def complete(values: Array, descriptor: Descriptor, device: str) -> Array:
    """The float32 descriptor, from what `begin` gave. A multiresolution one has its six levels as the first axis."""
    if device == "cpu":
        return values
    try:
        return _finished(values, descriptor, device)
    except (RuntimeError, MemoryError) as error:  # PyTorch raises every error of a device as a RuntimeError
        raise DeviceError.of(error) from error


def _finished(values: Array, descriptor: Descriptor, device: str) -> Array:
    if descriptor.finish:
        finish = partial(resolve_name(descriptor.finish), device=device, **descriptor.settings)
        values = np.array([finish(level) for level in values]) if descriptor.multiresolution else finish(values)
    values = np.asarray(values, np.float32)
    if not np.isfinite(values).all():
        raise ShapeError("its descriptor is not finite")
    return values
