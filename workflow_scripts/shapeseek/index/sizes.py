"""The measures of an index's shapes, and the two searches that need nothing else: by size, and for the same mesh."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.measures import is_same_mesh, lengths, size_ratios


@dataclass(frozen=True)
class Sizes:
    """Each array has one row for each indexed shape. The last two repeat columns of the first, to be read quickly."""

    measures: Array  # (n,) records of the type `MEASURES`
    vertices: Array  # (n,): their numbers of vertices
    lengths: Array  # float32 (n,): their longest sides, in millimetres

    @classmethod
    def of(cls, measures: Array) -> "Sizes":
        """From the records (n,) alone."""
        return cls(measures, measures["vertices"], lengths(measures).astype(np.float32))

    def within(self, measures: Array, share: float) -> Array:
        """A mask (n,) of the shapes whose longest side differs from that of one record by at most this share."""
        length = float(lengths(measures))
        return np.abs(self.lengths - length) <= (share + 1e-6) * length

    def same_mesh(self, measures: Array) -> Array:
        """The rows that hold the mesh of one record, in any format, pose and scale. The nearest in size comes first."""
        rows = np.flatnonzero(self.vertices == measures["vertices"])
        rows = rows[is_same_mesh(self.measures[rows], measures)]
        return rows[np.argsort(np.abs(np.log(size_ratios(self.measures[rows], measures))), kind="stable")]
