"""What every reducer takes and returns. A reducer is `function(sample, dims, **settings) -> Embedding`."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.reduction.axes import principal_axes
from shapeseek.reduction.table import MOST_PAIRED_SHAPES
from shapeseek.search.distances import DISTANCES, unit_rows

MOST_EXACT = 15_000  # past this, Wang et al.'s four reducers hold none
_LANDMARKS = 1000
_SEARCHED_AXES = 192
_BLOCK_ENTRIES = 2**24


@dataclass(frozen=True)
class Sample:
    """The descriptors of the training shapes, with the distances and neighbours that reducers need of them."""

    points: Array  # float32 (n, d)
    distance: str = "l2"
    classes: Array | None = None  # (n,) numbers from 0; only supervised reducers read them
    _nearest: list[Array] = field(default_factory=list, repr=False)

    @classmethod
    def of_distances(cls, distances: Array) -> "Sample":
        """A sample that has only a matrix of distances (n, n), and no points."""
        sample = cls(distances[:, :0])
        vars(sample)["distances"] = distances
        return sample

    def __len__(self) -> int:
        return len(self.points)

    @property
    def is_large(self) -> bool:
        """Whether a reducer that can do without the matrix of all distances should do so."""
        return len(self) > MOST_EXACT

    @cached_property
    def distances(self) -> Array:
        """float32 (n, n): the distances between all pairs."""
        self.require_all_pairs()
        distances = DISTANCES[self.distance](self.points, self.points).astype(np.float32, copy=False)
        np.fill_diagonal(distances, 0)
        return distances

    def require_all_pairs(self) -> None:
        """Refuse a sample that is too large for a matrix over all pairs."""
        if len(self) > MOST_PAIRED_SHAPES:
            raise UserError(f"this reducer takes at most {MOST_PAIRED_SHAPES:,} training shapes, not {len(self):,}")

    def between(self, rows: Array) -> Array:
        """A new array (len(rows), n) of distances. In a large sample, long descriptors count by their main axes."""
        if not self.is_large or "distances" in vars(self):
            return self.distances[rows]
        if self.distance not in ("l2", "cosine"):
            return DISTANCES[self.distance](self.points[rows], self.points)
        left, right = self._lifted
        squares = np.maximum(left[rows] @ right.T, 0)
        return squares / 2 if self.distance == "cosine" else np.sqrt(squares, out=squares)

    def blocks(self, rows: Array | None = None) -> list[Array]:
        """The rows, as many at a time as `between` should be given."""
        rows = np.arange(len(self)) if rows is None else rows
        step = max(1, min(512, _BLOCK_ENTRIES // len(self)))
        return np.split(rows, range(step, len(rows), step))

    def landmarks(self) -> Array:
        """The rows of up to 1,000 shapes, drawn at random with a fixed seed."""
        return np.sort(np.random.default_rng(0).permutation(len(self))[:_LANDMARKS])

    def nearest(self, count: int) -> tuple[Array, Array]:
        """The rows (n, count) and distances of each point's nearest others, in order. A small sample gives fewer."""
        count = min(count, len(self) - 1)
        if not self._nearest or self._nearest[0].shape[1] < count:
            found = [_least(self.between(rows), rows, count) for rows in self.blocks()]
            self._nearest[:] = map(np.concatenate, zip(*found, strict=True))
        rows, distances = self._nearest
        return rows[:, :count].copy(), distances[:, :count].copy()

    def mean_square(self) -> float:
        """The mean squared distance between two different shapes."""
        total = sum(float(row @ row) for row in self.distances)
        return max(total / (len(self) * (len(self) - 1)), float(np.finfo(np.float32).tiny))

    def labels(self) -> Array:
        """The classes (n,), for a reducer that cannot do without them."""
        if self.classes is None or self.classes.max() == 0:
            raise UserError("a supervised reducer needs training shapes of at least two classes")
        return self.classes

    @cached_property
    def _lifted(self) -> tuple[Array, Array]:
        """Two matrices whose product holds the squared distances."""
        points = unit_rows(self.points) if self.distance == "cosine" else self.points
        centre = points.mean(axis=0, dtype=np.float64).astype(np.float32)
        axes = principal_axes(points[:: len(points) // 4000 + 1] - centre, _SEARCHED_AXES)[1].astype(np.float32)
        short = np.concatenate([(points[rows] - centre) @ axes for rows in self.blocks()])
        squares, ones = np.einsum("ij,ij->i", short, short)[:, None], np.ones((len(short), 1), np.float32)
        return np.hstack([-2 * short, squares, ones]), np.hstack([short, ones, squares])


@dataclass(frozen=True)
class Embedding:
    """What a reducer returns: the places of the training shapes and, if it is linear, its projection."""

    points: Array  # (n, dims)
    projection: Array | None = None  # (d, dims), for a linear reducer: points = (x − mean of x) @ projection


def _least(block: Array, own: Array, count: int) -> tuple[Array, Array]:
    block[np.arange(len(own)), own] = np.inf
    nearest = np.argpartition(block, count - 1, axis=1)[:, :count]
    distances = np.take_along_axis(block, nearest, 1)
    order = distances.argsort(axis=1, kind="stable")
    return np.take_along_axis(nearest, order, 1), np.take_along_axis(distances, order, 1)
