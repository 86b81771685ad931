"""The attraction and repulsion model (Wang et al., section 3.3)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from shapeseek.core.arrays import Array

_PAIRS = 20_000
_WINDOW, _STALL = 5, 0.02
_SHAPES_AN_INTERVAL = 10  # chosen on held-out training shapes of SHREC'11
_MOST_OF_GAP = 0.4  # a class may span this share of the distance to its nearest neighbour


@dataclass(frozen=True)
class Refinement:
    """The positions of n points in d dimensions at every step of `refine`.

    A step moves each class as a whole, and shrinks it by some factor. So the class centres and those factors are
    enough to give all points at any step.
    """

    classes: Array  # (n,)
    offsets: Array  # (n, d): from each point's class centre to the point, before the first step
    centres: Array  # (steps + 1, classes, d)
    shrinkage: Array  # (steps + 1, classes): the factor on each class's offsets at each step

    @property
    def steps(self) -> int:
        """The number of steps that were taken."""
        return len(self.shrinkage) - 1

    def points(self, step: int = -1) -> Array:
        """(n, d): the points after this many steps, and by default after the last."""
        return self.centres[step][self.classes] + self.shrinkage[step][self.classes, None] * self.offsets


def class_centres(points: Array, classes: Array) -> Array:
    """(classes, d): the mean of the `points` (n, d) of each class. `classes` (n,) are numbered from 0, without gaps."""
    return np.column_stack([np.bincount(classes, column) for column in points.T]) / np.bincount(classes)[:, None]


def repulsion_weight(distance: Array, sigma: float) -> Array:
    """The Gaussian weight of the paper's equation 1. The force between two centres is this times their distance."""
    return np.exp(-(distance**2) / (2 * sigma**2)) / (np.sqrt(2 * np.pi) * sigma)


def repelled(centres: Array, sigma: float, k: int) -> Array:
    """The `centres` (classes, d) after each has been pushed away from its k nearest neighbours.

    The paper's force vector points towards the neighbours, so it is subtracted here.
    """
    distances = cdist(centres, centres)
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : min(k, len(centres) - 1)]
    weights = repulsion_weight(np.take_along_axis(distances, nearest, axis=1), sigma)
    return centres - np.einsum("ij,ijd->id", weights, centres[nearest] - centres[:, None])


def attraction_rate(centres: Array) -> float:
    """The fraction of the way to its class centre that each point moves."""
    decay = np.exp(-cdist(centres, centres).max() / 2)
    return float(min(decay, 1 - decay))


def class_spans(offsets: Array, classes: Array) -> Array:
    """(classes,): the range of the middle 90% of each class's points (n, d), on the axis where that is longest."""
    ends = (np.quantile(offsets[classes == number], [0.05, 0.95], axis=0) for number in range(classes.max() + 1))
    return np.array([(high - low).max() for low, high in ends])


def refine(points: Array, classes: Array, sigma: float, k: int, iterations: int, span: float = 0.0) -> Refinement:
    """Push the classes of `points` (n, d) apart, and pull each point towards the centre of its class.

    `classes` (n,) are numbered from 0. A class stops shrinking when it spans the share `span` of the layout's width.
    Shrinking it further would put all its points in one interval, and lose their distances from each other. A small
    class shrinks further all the same, as the networks would only learn its few points by heart: it gets 1% of the
    width for every ten points after its first ten.

    The steps repeat, at most `iterations` times, until the coefficient of variation stops increasing. The paper defines
    that as the variance of the points over their mean, but an embedding's mean is zero, so we take both from the
    distances between points. The ratio may fall or jump while the classes first separate, and then creeps up for ever.
    So it counts as stopped once it has stayed within 2% for five steps, in which the classes have stopped shrinking.
    """
    generator = np.random.default_rng(0)
    first = class_centres(points, classes)
    offsets = points - first[classes]
    centres = [first + generator.normal(0, 1e-6 * sigma, first.shape)]  # coincident centres would feel no force
    shrinkage, spans = [np.ones(len(first))], np.maximum(class_spans(offsets, classes), 1e-12)
    shares = np.clip((np.bincount(classes) / _SHAPES_AN_INTERVAL - 1) / 100, 0, span)
    one, other = generator.integers(len(points), size=(2, _PAIRS))
    variation: list[float] = []
    while len(variation) < iterations:
        centres.append(repelled(centres[-1], sigma, k))
        least = np.minimum(shrinkage[-1], _least_spans(centres[-1], shares) / spans)
        shrinkage.append(np.maximum(shrinkage[-1] * (1 - attraction_rate(centres[-1])), least))
        moved = centres[-1][classes] + shrinkage[-1][classes, None] * offsets
        distances = np.linalg.norm(moved[one] - moved[other], axis=1)
        variation.append(distances.var() / distances.mean())
        if len(variation) > _WINDOW and np.ptp(variation[-_WINDOW - 1 :]) < _STALL * variation[-1]:
            shrunk = (shrinkage[-_WINDOW - 1] - shrinkage[-1]) * spans
            if (shrunk < _STALL * _gaps(centres[-1])).all():
                break
    return Refinement(classes, offsets, np.array(centres), np.array(shrinkage))


def _least_spans(centres: Array, shares: Array) -> Array:
    """(classes,), from the shares of the layout's width that they may span. One with a close neighbour gets less."""
    return np.minimum(shares * np.ptp(centres, axis=0).max(), _MOST_OF_GAP * _gaps(centres))


def _gaps(centres: Array) -> Array:
    """(classes,): the distance from each centre to the nearest other one."""
    return np.partition(cdist(centres, centres), 1, axis=1)[:, 1]
