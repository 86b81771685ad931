"""The built-in reducers. Nothing here loads NumPy."""

import re
from dataclasses import dataclass, field

from shapeseek.core.arguments import FUNCTION_PATTERN, Settings

MOST_PAIRED_SHAPES = 30_000  # for a reducer that holds all pairwise distances, which take 3.6 GB at this size


@dataclass(frozen=True)
class Reducer:
    """How a reducer is run. The fields are also the keys of an entry under `reducers` in the config."""

    function: str  # "module:function"; it takes a Sample, the dimension and the settings, and returns an Embedding
    settings: Settings = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.match(FUNCTION_PATTERN, self.function):
            raise ValueError('name the function as "module:function"')

    @property
    def name(self) -> str:
        """How a spec names it: as the built-in reducer that has this function, or else by the function."""
        return next((name for name, item in REDUCERS.items() if item.function == self.function), self.function)

    @property
    def linear(self) -> bool:
        """Whether it is one of the built-in reducers that give a projection, and so need no RBF map."""
        return self.name in ("pca", "lpp", "lda")

    @property
    def supervised(self) -> bool:
        """Whether it is one of the built-in reducers that learn from classes."""
        return self.function.startswith(f"{_HERE}.supervised:")


_HERE = "shapeseek.reduction"

REDUCERS = {
    "isomap": Reducer(function=f"{_HERE}.isomap:isomap", settings={"neighbours": 10}),
    "mds": Reducer(function=f"{_HERE}.mds:mds"),
    "laplacian": Reducer(function=f"{_HERE}.laplacian:laplacian_eigenmaps", settings={"neighbours": 10}),
    "tsne": Reducer(function=f"{_HERE}.tsne:tsne", settings={"perplexity": 30.0}),
    "s-isomap": Reducer(function=f"{_HERE}.supervised:supervised_isomap", settings={"neighbours": 10}),
    "s-le": Reducer(function=f"{_HERE}.supervised:supervised_laplacian", settings={"balance": 1e-3, "ridge": 0.1}),
    "lda": Reducer(function=f"{_HERE}.supervised:lda", settings={"ridge": 1e-3}),
    "pca": Reducer(function=f"{_HERE}.pca:pca"),
    "kernel-pca": Reducer(function=f"{_HERE}.pca:kernel_pca", settings={"width": 1.0}),
    "lpp": Reducer(function=f"{_HERE}.lpp:lpp", settings={"neighbours": 30}),
    "lle": Reducer(function=f"{_HERE}.lle:lle", settings={"neighbours": 30}),
}


def function_of(name: str) -> str:
    """The "module:function" of the reducer that a spec names."""
    return REDUCERS[name].function if name in REDUCERS else name
