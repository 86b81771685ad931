"""The schema of config.yaml, which holds the defaults of the top-level keys and explains them."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from shapeseek.core.arguments import require_known
from shapeseek.core.units import UNITS
from shapeseek.core.validation import Strict, validated
from shapeseek.datasets.source import Source

DATASET_KEYS = ("rigid_dataset", "nonrigid_dataset", "generic_dataset")
VALIDATION = "-validation"  # after a data set's name: its training shapes alone, with some held out for scoring
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_+.-]*"  # names become parts of paths
Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")]


def _as_list(value: Any) -> Any:
    """So that `--config seeds=3` and `seeds=1,2,3` work like lists."""
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return [] if value is None else [value] if isinstance(value, int) else value


Entries = Annotated[dict[Name, dict[str, Any]], BeforeValidator(lambda value: value or {})]
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class Generated(Strict):
    """The size and kind of a generated data set."""

    classes: Annotated[int, Field(ge=2)]
    per_class: Annotated[int, Field(ge=9)]
    mechanical: bool = False


class Dataset(Strict):
    """An entry under `datasets`. docs/datasets.md explains every key."""

    path: Text = ""  # by default <data_root>/<name>
    kind: Literal["rigid", "nonrigid"] = "rigid"  # a non-rigid set is always split at random, as in Wang et al.
    points: bool = False  # point clouds, to which the descriptors of surfaces do not apply
    up: Literal["x", "y", "z"] | None = None  # None: the shapes may lie in any pose
    units: str | None = None  # in an index, of files that declare none
    shared_classes: bool = True  # the test classes are those of the training split, so labels can be learned
    shapes: PositiveInt | None = None  # in the official set

    classes: dict[Literal["train", "test", "all"], str] = Field(default={})  # .cla files; else class folders
    stem: str = "{id}"
    split_seed: NonNegativeInt = 0
    queries: Text = ""
    relevance: Text = ""

    url: Annotated[Text, Field(pattern=r"^(https?://.+)?$")] = ""
    checksum: Annotated[Text, Field(pattern=r"^((md5|sha1|sha256|sha512):[0-9a-fA-F]+)?$")] = ""
    inside: Text = ""
    file_digests: Text = ""  # a list of the digests of the archive's files, for an archive without a checksum
    by_hand: Text = ""
    stand_in: Text = ""  # the data set to suggest when this one cannot be had
    generate: Generated | None = None
    randomly_posed: Text = ""  # this is the named data set again, with each shape turned and scaled at random
    overlaps: Annotated[list[str], BeforeValidator(_as_list)] = Field(default=[])  # sets that have objects in common

    @model_validator(mode="after")
    def _is_coherent(self) -> "Dataset":
        if set(self.classes) not in (set(), {"all"}, {"train", "test"}):
            raise ValueError("classes takes a .cla file for both train and test, or one for all")
        require_known(self.units or "mm", UNITS, "unit")
        if bool(self.queries) != bool(self.relevance):
            raise ValueError("queries and relevance go together")
        return self

    @property
    def source(self) -> Source:
        """Where the data set is fetched from."""
        return Source(self.url, self.checksum, self.inside, self.by_hand, self.file_digests)


class Comparison(Strict):
    """An entry under `comparisons`. docs/comparisons.md explains it."""

    datasets: Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]
    methods: Annotated[list[str], BeforeValidator(_as_list), Field(min_length=1)]
    baseline: Text = ""  # by default the first method


def _each_validated(model: type[Strict], section: str) -> BeforeValidator:
    """Validates a section's entries one by one, so that a message can name the entry and suggest a key."""

    def validate(entries: Any) -> dict[str, Strict]:
        entries = entries or {}
        if not isinstance(entries, dict) or not all(isinstance(entry, dict | None) for entry in entries.values()):
            raise ValueError("it must map each name to a mapping of its keys")
        return {name: validated(model, entry or {}, f"{section}.{name}.") for name, entry in entries.items()}

    return BeforeValidator(validate)


class Config(Strict):
    """The whole configuration. docs/configuration.md explains every key."""

    data_root: Annotated[Path, BeforeValidator(lambda value: Path(str(value)).expanduser())]
    rigid_dataset: str
    nonrigid_dataset: str
    generic_dataset: str
    extra_corpus: Annotated[list[str], BeforeValidator(_as_list)]
    leaderboard_datasets: Annotated[list[str], BeforeValidator(_as_list)]
    leaderboard_methods: Annotated[list[str], BeforeValidator(_as_list)]
    vision_model: Text
    settings: Literal["quick", "paper"]
    seeds: Annotated[list[NonNegativeInt], BeforeValidator(_as_list), Field(min_length=1)]
    steps: PositiveInt | None
    device: Literal["auto", "cpu", "cuda"]
    threads: PositiveInt | None = None
    shards: Annotated[int, Field(ge=1, le=1024)]
    shape_timeout: PositiveFloat
    datasets: Annotated[dict[Name, Dataset], _each_validated(Dataset, "datasets")]
    descriptors: Entries
    reducers: Entries
    methods: Entries
    comparisons: Annotated[dict[Name, Comparison], _each_validated(Comparison, "comparisons")] = Field(default={})

    @property
    def dataset_names(self) -> list[str]:
        """Those that are declared, and the validation split of each."""
        return [*self.datasets, *(name + VALIDATION for name in self.datasets)]

    def named_dataset(self, word: str) -> str:
        """The data set that a word in a list of them means. That may be one of `DATASET_KEYS`."""
        return getattr(self, word) if word in DATASET_KEYS else word

    @model_validator(mode="after")
    def _names_known_datasets(self) -> "Config":
        for key in DATASET_KEYS:
            require_known(getattr(self, key), self.dataset_names, "data set", key)
        lists = {f"comparisons.{name}.datasets": item.datasets for name, item in self.comparisons.items()}
        for where, names in (lists | {"leaderboard_datasets": self.leaderboard_datasets}).items():
            for name in names:
                require_known(name, [*DATASET_KEYS, *self.dataset_names], "data set", where)
        if "comparisons" in self.datasets:
            raise ValueError("no data set may be named comparisons, as results/comparisons/ has another use")
        for name, dataset in self.datasets.items():
            for other in dataset.overlaps:
                require_known(other, self.datasets, "data set", f"datasets.{name}.overlaps")
            if dataset.randomly_posed:
                originals = [other for other, item in self.datasets.items() if not item.randomly_posed]
                require_known(dataset.randomly_posed, originals, "data set", f"datasets.{name}.randomly_posed")
        for name in self.extra_corpus:
            require_known(name, self.datasets, "data set", "extra_corpus")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds must differ from each other")
        return self
