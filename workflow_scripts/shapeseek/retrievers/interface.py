"""The one interface of every retrieval method. The workflow's score tables and `shapeseek query` both go through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import msgspec

from shapeseek.core.arrays import Array
from shapeseek.core.version import __version__
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import MethodSpec
from shapeseek.search.ranking import CodeSearch, Ranking
from shapeseek.storage.arrays import load_arrays, save_arrays
from shapeseek.storage.atomic import copy_file, write_text

if TYPE_CHECKING:
    from shapeseek.reduction.sample import Embedding
    from shapeseek.retrievers.targets import Targets

CHECKPOINT, SPEC_FILE = "checkpoint.safetensors", "method.json"
Spec = TypeVar("Spec", bound=MethodSpec)


@dataclass(frozen=True)
class FitOptions:
    """Where a fit runs, and the steps of it that are already done. The workflow keeps those steps as files."""

    checkpoint: Path = Path(CHECKPOINT)  # a network is trained into this file, unless the file exists
    embedding: "Embedding | None" = None  # of the training shapes, for a map
    targets: "Targets | None" = None  # of the training shapes, for Wang et al.'s networks
    seed: int = 0
    device: str = "cpu"
    code_version: str = __version__  # interrupted training is resumed only by the same code


class Retriever(ABC, Generic[Spec]):
    """A method that has been fitted, with the codes of the database that it searches.

    A code is an array (levels, d). `arrays` holds the database's "codes" (n, levels, d), and all that was learned
    except for a network, which is in the file `checkpoint`. A family implements `learn` and `encode`.
    """

    def __init__(self, spec: Spec, arrays: dict[str, Array], checkpoint: Path) -> None:
        self.spec, self.arrays, self.checkpoint = spec, arrays, checkpoint

    @classmethod
    def fit(cls, spec: Spec, training: DescribedShapes, database: DescribedShapes, options: FitOptions) -> Self:
        """Learn from the `training` shapes, and encode the `database`. The labels of the database are never read."""
        retriever = cls(spec, {}, options.checkpoint)
        retriever.learn(training, options)
        retriever.add_database(database)
        return retriever

    @abstractmethod
    def learn(self, training: DescribedShapes, options: FitOptions) -> None:
        """The first half of `fit`: fill `arrays`, or write the checkpoint."""

    def add_database(self, database: DescribedShapes) -> None:
        """The second half of `fit`: store the codes of the shapes that are searched."""
        self.arrays["codes"] = database.map(self.encode)

    @abstractmethod
    def encode(self, descriptors: Sequence[Array]) -> Array:
        """The codes (m, levels, d) of any shapes, from one array (m, ...) for each of the method's inputs."""

    @property
    def distance(self) -> str:
        """The name of the distance between codes, as `CodeSearch` takes it."""
        return self.spec.distance

    def rank(
        self, code: Array, count: int, allowed: Array | None = None, tie_break: Callable[[Array], Array] | None = None
    ) -> Ranking:
        """The database's `count` nearest rows to one code. `CodeSearch.nearest` explains the arguments."""
        return self.search.nearest(code, count, allowed, tie_break)

    @cached_property
    def search(self) -> CodeSearch:
        """The search among the database's codes."""
        return CodeSearch(self.arrays["codes"], self.distance)

    def report(self) -> dict[str, Any]:
        """The settings that the fit really ran with, as JSON, for stores and tables."""
        return {}

    def save(self, folder: Path) -> None:
        """Write the spec, the arrays and any checkpoint into a folder, from which `load_retriever` reads them."""
        save_arrays(folder, self.arrays)
        if self.spec.trains_network and self.checkpoint != folder / CHECKPOINT:
            copy_file(self.checkpoint, folder / CHECKPOINT)
        write_text(folder / SPEC_FILE, msgspec.json.format(msgspec.json.encode(self.spec).decode(), indent=1))


def family_of(spec: MethodSpec) -> type[Retriever[Any]]:
    """The implementation of a method's family."""
    return resolve_name(spec.implementation)


def load_retriever(folder: Path, files: Sequence[str] = ()) -> Retriever[Any]:
    """The retriever that was saved in a folder. `files` names those that belong to it, if not all do."""
    spec = msgspec.json.decode((folder / SPEC_FILE).read_bytes(), type=MethodSpec)
    arrays = load_arrays(folder, files or [file.name for file in folder.iterdir()])
    return family_of(spec)(spec, arrays, folder / CHECKPOINT)
