"""Princeton's distance matrices: N × N little-endian float32, without a header, in the order of the `.cla` file."""

from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError, reading
from shapeseek.evaluation.ranking import Distances
from shapeseek.storage.atomic import replacing

_BLOCK = 512
# Princeton's psbTable puts each query last in its own list by giving it the distance FLT_MAX, which is 3.4e38. A query
# would come before any distance that is not less than that, and count as a hit.
_FARTHEST = 1e38


def read_matrix(path: Path, size: int) -> Distances:
    """A function that gives rows of the `size` × `size` matrix in a file.

    The file is memory-mapped, so a row is checked for NaN only when it is read. Both that and a wrong file size raise
    `FileError`.
    """
    with reading(path):
        found = path.stat().st_size
        if found != 4 * size * size or size == 0:
            raise FileError(path, f"it has {found:,} bytes, but {size} models need {4 * size * size:,} (N × N float32)")
        matrix = np.memmap(path, "<f4", "r", shape=(size, size))

    def rows(queries: Array) -> Array:
        block = np.asarray(matrix[queries])
        if np.isnan(block).any():
            row, column = np.argwhere(np.isnan(block))[0]
            raise FileError(path, f"the distance in row {queries[row]}, column {column} (from 0) is NaN")
        return block

    return rows


def write_matrix(path: Path, distances: Distances, size: int) -> None:
    """Write the distances between `size` shapes to a file atomically, computing a block of rows at a time."""
    with replacing(path) as temporary, temporary.open("wb") as file:
        for first in range(0, size, _BLOCK):
            rows = distances(np.arange(first, min(first + _BLOCK, size)))
            file.write(np.minimum(rows, _FARTHEST, dtype=np.float64).astype("<f4").tobytes())
