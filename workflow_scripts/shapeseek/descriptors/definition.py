"""What a descriptor is, and how stored data refers to one. Nothing here loads NumPy."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from msgspec import Struct

from shapeseek.core.arguments import FUNCTION_PATTERN, Settings
from shapeseek.core.digest import digest

Distance = Literal["l1", "l2", "cosine", "kld"]
RESOLUTION_LEVELS = "shapeseek.descriptors.multiresolution:resolution_levels"
NOT_BUILT_IN = 0  # the version that stored data gives a user's own descriptor


@dataclass(frozen=True)
class Descriptor:
    """How a descriptor is computed. The fields are also the keys of an entry under `descriptors` in the config.

    Functions are named as "module:function", so that a descriptor's libraries load only where it is computed.
    """

    function: str | None = None  # takes a Shape and the settings, and returns an array
    file: str | None = None  # or values made elsewhere: an HDF5 or NPY file, with {dataset} for the data set's name
    version: int = 1  # raised whenever the same shape and settings come to give other values
    settings: Settings = field(default_factory=dict)
    distance: Distance = "l2"
    needs_surface: bool = False
    needs_up: bool = False  # its setting `up` comes from the data set
    prepare: str | None = None  # runs once with the settings, before any shape, and returns settings to record
    finish: str | None = None  # a second step, which may run on a GPU; it takes that array, `device` and the settings
    multiresolution: bool = False  # apply the function to six alpha shapes
    standardise: bool = False  # scale each number by the training split's mean and deviation
    logarithm: bool = False  # the networks take the logarithms of the magnitudes

    def __post_init__(self) -> None:
        if (self.function is None) == (self.file is None):
            raise ValueError("give either function or file, or the base to inherit one from")
        if not all(re.match(FUNCTION_PATTERN, name) for name in self.functions):
            raise ValueError('name each function as "module:function"')

    @property
    def functions(self) -> list[str]:
        """Every function that computing it calls."""
        return list(filter(None, [self.function, self.prepare, self.finish, RESOLUTION_LEVELS * self.multiresolution]))

    def computation(self) -> "Descriptor":
        """The same without the fields that only say how methods use its values, and so do not change them."""
        return replace(self, distance="l2", standardise=False, logarithm=False)

    def configured(self, up: str | None = None, model: str = "") -> "Descriptor":
        """With a collection's up axis and a folder that holds the pretrained model, if it has a use for them."""
        changes = {"up": self.needs_up and up, "model": "model" in self.settings and model}
        return replace(self, settings=self.settings | {name: value for name, value in changes.items() if value})


class DescriptorSpec(Struct, frozen=True):
    """A descriptor as indexes and checkpoints name it. It holds no Python path, so reading one can run no code."""

    name: str  # in the table of built-in descriptors, or else in the user's config
    version: int
    settings: Settings
    multiresolution: bool = False
    weights: str = ""  # the SHA-256 of the pretrained model's weights, if it uses one and they are known

    @property
    def key(self) -> str:
        """A name for its values. A pretrained model counts by its weights, wherever they lie."""
        settings = {name: value for name, value in self.settings.items() if name not in ("model", "revision")}
        return f"{self.name}-v{self.version}-{digest([settings, self.multiresolution, self.weights])}"
