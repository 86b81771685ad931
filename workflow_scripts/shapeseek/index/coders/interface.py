"""What a coder is given, and gives."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array

CHECKPOINT = "checkpoint.safetensors"
_BLOCK = 2048
_MODULES = {
    "adaptive": "adaptive",
    "classifier": "classifier",
    "direct": "papers",
    "map": "papers",
    "network": "papers",
}


@dataclass(frozen=True)
class Task:
    blueprint: dict[str, Any]
    labels: Array  # (n,) of str, empty where a shape has none
    load: Callable[[Array], list[Array]]  # the descriptors of these rows: an array for each ingredient
    folder: Path
    device: str

    def blocks(self) -> Iterator[list[Array]]:
        """The descriptors of all rows, some at a time."""
        rows = np.arange(len(self.labels))
        return map(self.load, np.split(rows, range(_BLOCK, len(rows), _BLOCK)))

    def stacked(self, encode: Callable[[list[Array]], Array]) -> Array:
        """What `encode` gives for all rows."""
        whole, done = np.empty(0), 0
        for part in map(encode, self.blocks()):
            whole = whole if done else np.empty((len(self.labels), *part.shape[1:]), part.dtype)
            whole[done : done + len(part)] = part
            done += len(part)
        return whole


@dataclass(frozen=True)
class Fitted:
    """`arrays` has the "codes" (n, levels, d), and all else that coding a query takes but for a checkpoint."""

    blueprint: dict[str, Any]  # as it applied to this collection, with the "distance" between codes
    arrays: Mapping[str, Array]
    folder: Path
    loaded: dict[str, Any] = field(default_factory=dict)  # whatever the coder keeps between queries

    @cached_property
    def coder(self) -> ModuleType:
        return coder_of(self.blueprint)

    def kept(self, name: str, load: Callable[[], Any]) -> Any:
        if name not in self.loaded:
            self.loaded[name] = load()
        return self.loaded[name]


def coder_of(blueprint: dict[str, Any]) -> ModuleType:
    return import_module(f"shapeseek.index.coders.{_MODULES[blueprint['coder']]}")
