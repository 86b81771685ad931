"""The measures of an index's shapes, and the search by size, which needs nothing else."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.measures import lengths


@dataclass(frozen=True)
class Sizes:
    """Each array has one row for each indexed shape. `lengths` repeats a column of `measures`, to be read quickly."""

    measures: Array  # (n,) records of the type `MEASURES`
    lengths: Array  # float32 (n,): their longest sides, in millimetres

    @classmethod
    def of(cls, measures: Array) -> "Sizes":
        """From the records (n,) alone."""
        return cls(measures, lengths(measures).astype(np.float32))

    def within(self, measures: Array, share: float) -> Array:
        """A mask (n,) of the shapes whose longest side differs from that of one record by at most this share."""
        length = float(lengths(measures))
        return np.abs(self.lengths - length) <= (share + 1e-6) * length
