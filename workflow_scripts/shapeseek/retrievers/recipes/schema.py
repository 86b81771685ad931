"""Recipes: methods as the configuration declares them. The built-in ones and the user's have the same form.

docs/configuration.md explains every key.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt

from shapeseek.core.arguments import Settings
from shapeseek.core.validation import Strict
from shapeseek.descriptors.definition import Distance
from shapeseek.retrievers.specs import Drawing


class _Recipe(Strict):
    departures: str = ""  # where this differs from the paper that names it
    descriptor_settings: dict[str, Settings] = Field(default={})  # changes to the descriptors that it reads, by name

    def changed(self, **changes: object) -> Self:
        """A copy with other values in some fields. They are not validated."""
        return self.model_copy(update=changes)


class PaperRecipe(_Recipe):
    """A method of either paper. Without a reducer, the descriptor itself is compared. None means "from the data"."""

    descriptor: str
    square_root: bool = False
    logarithm: bool = False  # take the logarithms of the magnitudes first, as Wang et al.'s networks may do
    levels: list[Annotated[int, Field(ge=0, le=5)]] | None = None  # of a multiresolution descriptor; 0 is the hull
    distance: Distance | None = None  # between codes: by default the descriptor's own, or l2 after a reducer
    reducer: str | None = None
    reducer_settings: Settings = Field(default={})
    dims: PositiveInt = 2
    corpus: list[str] = Field(default=["self"], min_length=1)  # the data sets to learn from
    corpus_size: Annotated[int, Field(ge=4)] | None = None
    encoder: Literal["resnet", "map"] = "resnet"

    remove_outliers: bool = False
    attraction: bool = True
    scale: PositiveFloat | None = None
    sigma: PositiveFloat | None = None
    k: PositiveInt = 12
    iterations: PositiveInt = 200
    span: Annotated[float, Field(ge=0, le=1)] = 0.03
    M: Annotated[int, Field(ge=2, le=100_000)] = 100
    regression: bool = False
    steps: PositiveInt | None = None
    width: Annotated[int, Field(ge=2)] = 16
    learning_rate: PositiveFloat = 1e-2

    spread: PositiveFloat = 1.0
    ridge: PositiveFloat = 1e-3

    @property
    def uses_network(self) -> bool:
        """Whether it is Wang et al.'s method, which trains ResNets."""
        return self.reducer is not None and self.encoder == "resnet"


class InputRecipe(Strict):
    """One input of a method that joins several descriptors. `InputSpec` explains the fields."""

    descriptor: str
    columns: tuple[int, int] | None = None
    square_root: bool = False
    weight: PositiveFloat = 1.0
    dims: PositiveInt | None = None
    whitening: Annotated[float, Field(ge=0, le=1)] = 0.0
    as_points: bool = False
    drawn_as: Drawing = "voxels"


class _JoinedRecipe(_Recipe):
    # The configuration calls the inputs `ingredients`.
    inputs: Annotated[list[InputRecipe] | None, Field(alias="ingredients", min_length=1)] = None


class UnlabelledRecipe(_JoinedRecipe):
    """A method without labels that adapts to the database that it searches."""

    encoder: Literal["adaptive"] = "adaptive"
    neighbours: PositiveInt = 6
    diffusion: Annotated[float, Field(ge=0, le=0.95)] = 0.9


class LabelledRecipe(_JoinedRecipe):
    """A method that learns the classes. If it names no inputs, they follow from what the collection is like."""

    encoder: Literal["classifier"] = "classifier"
    code: Literal["plane", "class", "features", "two-stage"] = "plane"
    epochs: PositiveInt = 20
    steps: PositiveInt | None = None
    learning_rate: PositiveFloat = 4e-3
    hide_every: Annotated[int, Field(ge=2)] | None = None


Recipe = PaperRecipe | UnlabelledRecipe | LabelledRecipe
