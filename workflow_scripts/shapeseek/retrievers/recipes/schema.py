"""The declarations of descriptors, reducers and methods. The built-in ones and the user's have the same form."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

Distance = Literal["l1", "l2", "cosine", "kld"]
FunctionName = Annotated[str, Field(pattern=r"^[\w.]+:\w+$")]
Settings = dict[str, bool | int | float | str]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Descriptor(Strict):
    function: FunctionName | None = None  # takes a Shape and the settings, and returns an array
    file: str | None = None  # or values made elsewhere: an HDF5 or NPY file, with {dataset} for the data set's name
    settings: Settings = {}
    distance: Distance = "l2"
    needs_surface: bool = False
    needs_up: bool = False  # its setting `up` comes from the data set
    prepare: FunctionName | None = None  # runs once with the settings, before any shape
    finish: FunctionName | None = (
        None  # a second step, which may run on a GPU: takes that array, `device` and the settings
    )
    multiresolution: bool = False  # apply the function to six alpha shapes
    standardise: bool = False  # scale each number by the training split's mean and deviation
    logarithm: bool = False  # the networks take the logarithms of the magnitudes

    @model_validator(mode="after")
    def _has_one_origin(self) -> "Descriptor":
        if (self.function is None) == (self.file is None):
            raise ValueError("give either function or file, or the base to inherit one from")
        return self

    def call(self, up: str | None = None) -> dict[str, Any]:
        """The function and settings that a worker applies to each shape."""
        call = self.model_dump(include={"function", "settings", "prepare", "finish"})
        if self.needs_up and up:
            call["settings"]["up"] = up
        if self.multiresolution:
            call["settings"]["feature"] = self.function
            call["function"] = "shapeseek.descriptors.multiresolution:multiresolution"
        return call


class Reducer(Strict):
    function: FunctionName  # takes a Sample, the dimension and the settings, and returns an Embedding
    settings: Settings = {}


class Method(Strict):
    """Without a reducer, the descriptor itself is compared. None leaves a value to be chosen from the data."""

    descriptor: str
    square_root: bool = False
    levels: list[Annotated[int, Field(ge=0, le=5)]] | None = None  # of a multiresolution descriptor; 0 is the hull
    distance: Distance | None = None  # between codes: by default the descriptor's own, or l2 after a reducer

    reducer: str | None = None
    reducer_settings: Settings = {}
    dims: PositiveInt = 2
    corpus: Annotated[list[str], Field(min_length=1)] = ["self"]  # data sets to learn from; see docs/configuration.md
    corpus_size: Annotated[int, Field(ge=4)] | None = None
    encoder: Literal["resnet", "map"] = "resnet"

    remove_outliers: bool = False
    attraction: bool = True
    scale: PositiveFloat | None = None
    sigma: PositiveFloat | None = None
    k: PositiveInt = 12
    iterations: PositiveInt = 200
    M: Annotated[int, Field(ge=2, le=100_000)] = 100
    regression: bool = False
    steps: PositiveInt | None = None
    width: Annotated[int, Field(ge=2)] = 16

    spread: PositiveFloat = 1.0
    ridge: PositiveFloat = 1e-3

    departures: str = ""  # where this differs from the paper that names it

    @property
    def uses_network(self) -> bool:
        return self.reducer is not None and self.encoder == "resnet"


class Ingredient(Strict):
    """One input of a method that joins several."""

    descriptor: str
    columns: tuple[int, int] | None = None  # only this range of its numbers
    square_root: bool = False
    weight: PositiveFloat = 1.0
    dims: PositiveInt | None = None  # project it on this many principal axes, and scale it to unit length
    whitening: Annotated[float, Field(ge=0, le=1)] = 0.0
    as_points: bool = False  # a classifier reads it as upright points, and not as a vector
    drawn_as: Literal["voxels", "depths"] = "voxels"  # what it makes of those points


Ingredients = Annotated[list[Ingredient], Field(min_length=1)]


class Adaptive(Strict):
    """A method without labels that adapts to the database that it searches."""

    encoder: Literal["adaptive"]
    ingredients: Ingredients
    neighbours: PositiveInt = 6
    diffusion: Annotated[float, Field(ge=0, le=0.95)] = 0.9
    departures: str = ""


class Labelled(Strict):
    """A method that learns the classes. Without ingredients, they follow from what the data set declares."""

    encoder: Literal["classifier"]
    code: Literal["plane", "class", "features", "two-stage"] = "plane"
    ingredients: Ingredients | None = None
    epochs: PositiveInt = 20
    steps: PositiveInt | None = None
    hide_every: Annotated[int, Field(ge=2)] | None = None
    departures: str = ""


Recipe = Method | Adaptive | Labelled
