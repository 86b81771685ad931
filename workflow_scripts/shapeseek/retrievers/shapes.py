"""The described shapes that a retriever learns from or searches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array

LEAST_TRAINING_SHAPES = 4  # for a reducer
_BLOCK = 2048


@dataclass(frozen=True)
class DescribedShapes:
    """The labels and descriptors of n shapes. Descriptors are read on demand, as an index's may not fit in memory."""

    labels: Array  # (n,) of str, empty where a shape has none
    load: Callable[[Array], list[Array]]  # from row numbers (m,) to one array (m, ...) for each input of the method

    @classmethod
    def of(cls, labels: Array, descriptors: Sequence[Array]) -> "DescribedShapes":
        """From arrays in memory: one (n, ...) for each input of the method."""
        return cls(labels, lambda rows: [values[rows] for values in descriptors])

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def classes(self) -> Array:
        """(n,): the labels as numbers from 0."""
        return np.unique(self.labels, return_inverse=True)[1]

    def descriptors(self) -> list[Array]:
        """One array (n, ...) for each input."""
        return self.load(np.arange(len(self)))

    def subset(self, rows: Array) -> "DescribedShapes":
        """The shapes of these row numbers, in this order."""
        return DescribedShapes(self.labels[rows], lambda chosen: self.load(rows[chosen]))

    def map(self, function: Callable[[list[Array]], Array]) -> Array:
        """(n, ...): what `function` gives for the descriptors of all shapes, which it receives a block at a time."""
        whole = np.empty(0)
        for first in range(0, len(self), _BLOCK):
            block = function(self.load(np.arange(first, min(first + _BLOCK, len(self)))))
            whole = whole if first else np.empty((len(self), *block.shape[1:]), block.dtype)
            whole[first : first + _BLOCK] = block
        return whole


def thinned(count: int, size: int | None) -> Array:
    """The numbers of at most `size` of `count` rows, evenly spread. A smaller sample lies within a larger one.

    Sobol's sequence stands in for the Niederreiter sequence of Kobayashi et al.
    """
    if size is None or size >= count:
        return np.arange(count)
    from scipy.stats import qmc  # slow to import

    rows = (qmc.Sobol(1, scramble=False).random_base2(count.bit_length())[:, 0] * count).astype(np.int64)
    return np.sort(rows[np.sort(np.unique(rows, return_index=True)[1])[:size]])
