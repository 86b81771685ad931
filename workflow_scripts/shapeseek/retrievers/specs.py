"""Methods with every setting resolved. Nothing here loads NumPy.

A recipe is what a user writes, and a spec is what the catalogue makes of it for one collection. Workflow jobs receive
specs, and an index stores its own, so a later change to a recipe does not alter an index that exists.
"""

from collections.abc import Callable
from typing import ClassVar, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from shapeseek.core.arguments import Settings
from shapeseek.descriptors.definition import DescriptorSpec

Drawing = Literal["voxels", "depths", "neighbourhoods"]
# What a classifier's retriever stores for a shape. "prediction" holds all that the other four are cut from.
ClassifierCode = Literal["plane", "class", "features", "two-stage", "prediction"]


class InputSpec(Struct, frozen=True):
    """One descriptor that a method reads, and what a method that joins several does with it."""

    descriptor: DescriptorSpec
    columns: tuple[int, int] | None = None  # only this range of its numbers
    square_root: bool = False
    weight: float = 1.0
    dims: int | None = None  # project it on this many principal axes, and scale it to unit length
    whitening: float = 0.0
    as_points: bool = False  # a classifier reads it as upright points, and not as a vector
    drawn_as: Drawing = "voxels"  # what the classifier makes of those points


class ScalingSpec(Struct, frozen=True):
    """How the papers' methods scale a descriptor before a reducer or a distance sees it."""

    multiresolution: bool = False
    square_root: bool = False
    standardise: bool = False
    unit_length: bool = False
    logarithm: bool = False

    @property
    def is_fitted(self) -> bool:
        """Whether it takes any number from the training shapes."""
        return self.standardise or self.logarithm


class EmbeddingSpec(Struct, frozen=True):
    """The reduction of the training shapes' descriptors, with which both papers' methods begin."""

    reducer: str  # the name of a built-in reducer, or the "module:function" of a user's own
    settings: Settings
    dims: int
    scaling: ScalingSpec
    distance: str  # between descriptors
    corpus_size: int | None = None
    supervised: bool = False


class TargetSpec(Struct, frozen=True):
    """Attraction and repulsion, which turn an embedding into the networks' targets. None means "from the data"."""

    remove_outliers: bool = False
    attraction: bool = True
    scale: float | None = None
    sigma: float | None = None
    k: int = 12
    iterations: int = 200
    span: float = 0.03  # attraction stops when a typical class has shrunk to this share of the layout's width


class _Method(Struct, frozen=True, tag_field="family"):
    """What the specs of all families share."""

    # The family's `Retriever`. It is named and not imported, so that one family's libraries, and edits to its code,
    # do not reach the others.
    implementation: ClassVar[str]
    trains_network: ClassVar[bool] = False

    name: str
    inputs: tuple[InputSpec, ...]

    @property
    def needs_labels(self) -> bool:
        """Whether it learns from classes."""
        return self.trains_network

    @property
    def descriptors(self) -> list[DescriptorSpec]:
        """The descriptor of each input."""
        return [item.descriptor for item in self.inputs]

    def with_descriptors(self, change: Callable[[DescriptorSpec], DescriptorSpec]) -> Self:
        """The same method after a change to each of its descriptors."""
        return replace(self, inputs=tuple(replace(item, descriptor=change(item.descriptor)) for item in self.inputs))


class PlainSpec(_Method, frozen=True, tag="plain"):
    """A descriptor that is compared as it is."""

    implementation = "shapeseek.retrievers.plain:PlainRetriever"

    scaling: ScalingSpec
    levels: list[int] | None  # which resolutions count, if not all
    distance: str


class MapSpec(_Method, frozen=True, tag="map"):
    """An embedding with a linear or RBF map into it: Kobayashi et al.'s method, and Wang et al.'s baselines."""

    implementation = "shapeseek.retrievers.maps:MapRetriever"

    embedding: EmbeddingSpec
    levels: list[int] | None
    distance: str  # between codes
    spread: float
    ridge: float

    @property
    def needs_labels(self) -> bool:
        """Whether its reducer learns from classes."""
        return self.embedding.supervised


class NetworkSpec(_Method, frozen=True, tag="network"):
    """Wang et al.'s method: an embedding, attraction and repulsion, and one ResNet for each coordinate."""

    implementation = "shapeseek.retrievers.networks:NetworkRetriever"
    trains_network = True
    distance = "l2"

    embedding: EmbeddingSpec
    targets: TargetSpec
    width: int
    intervals: int
    regression: bool
    logarithm: bool
    steps: int | None  # None: by the size of the training set
    learning_rate: float = 1e-2


class UnlabelledSpec(_Method, frozen=True, tag="unlabelled"):
    """Several descriptors, joined, whitened and re-ranked on the database that is searched."""

    implementation = "shapeseek.retrievers.unlabelled:UnlabelledRetriever"
    distance = "cosine"  # unless the database is re-ranked

    neighbours: int
    diffusion: float


class LabelledSpec(_Method, frozen=True, tag="labelled"):
    """A classifier over several descriptors."""

    implementation = "shapeseek.retrievers.labelled:LabelledRetriever"
    trains_network = True

    code: ClassifierCode
    epochs: int
    steps: int | None
    hide_every: int | None = None  # leave every nth class out of training, to test how new kinds of shape fare
    learning_rate: float = 4e-3

    @property
    def distance(self) -> str:
        """The one that suits its code."""
        return {"plane": "l2", "class": "unequal", "features": "cosine"}.get(self.code, "two-stage")


MethodSpec = PlainSpec | MapSpec | NetworkSpec | UnlabelledSpec | LabelledSpec
