"""Applying a descriptor to one shape. A call is what `recipes.Descriptor.call` gives.

A descriptor with a `finish` has two steps. On the processor a worker takes both. With a GPU the workers take the first,
and feed the one process that holds the device.
"""

from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.shape import Shape
from shapeseek.core.machine import has_gpu

Call = dict[str, Any]


def device_for(calls: list[Call], wanted: str) -> str:
    """ "cpu" or "cuda", from those or "auto". Loads torch only if there may be a GPU to use."""
    if wanted == "cpu" or not any(call.get("finish") for call in calls) or (wanted == "auto" and not has_gpu()):
        return "cpu"
    return str(resolve_name("shapeseek.encoder.optimising:choose_device")(wanted))


def prepare(call: Call) -> dict[str, Any]:
    """Run once before any shape. It gives facts to record."""
    return resolve_name(call["prepare"])(**call["settings"]) if call.get("prepare") else {}


def begin(shape: Shape, call: Call, device: str) -> Array:
    values = resolve_name(call["function"])(shape, **call["settings"])
    return _finished(values, call, device) if device == "cpu" else values


def complete(values: Array, call: Call, device: str) -> Array:
    """The float32 descriptor, from what `begin` gave."""
    return values if device == "cpu" else _finished(values, call, device)


def _finished(values: Array, call: Call, device: str) -> Array:
    if call.get("finish"):
        finish = partial(resolve_name(call["finish"]), device=device, **call["settings"])
        values = np.array([finish(level) for level in values]) if "feature" in call["settings"] else finish(values)
    values = np.asarray(values, np.float32)
    if not np.isfinite(values).all():
        raise ShapeError("its descriptor is not finite")
    return values
