"""The attraction and repulsion model (Wang et al., section 3.3)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from shapeseek.core.arrays import Array

_PAIRS = 20_000
_WINDOW, _STALL = 10, 1e-4


@dataclass(frozen=True)
class Refinement:
    """The positions of n points in d dimensions at every step of `refine`.

    A step moves each class as a whole, and shrinks all classes by the same factor. So the class centres and that factor
    are enough to give all points at any step.
    """

    classes: Array  # (n,)
    offsets: Array  # (n, d): from each point's class centre to the point, before the first step
    centres: Array  # (steps + 1, classes, d)
    shrinkage: Array  # (steps + 1,): the factor on the offsets at each step

    @property
    def steps(self) -> int:
        """The number of steps that were taken."""
        return len(self.shrinkage) - 1

    def points(self, step: int = -1) -> Array:
        """(n, d): the points after this many steps, and by default after the last."""
        return self.centres[step][self.classes] + self.shrinkage[step] * self.offsets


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


def refine(points: Array, classes: Array, sigma: float, k: int, iterations: int) -> Refinement:
    """Push the classes of `points` (n, d) apart, and pull each point towards the centre of its class.

    `classes` (n,) are numbered from 0. The steps repeat, at most `iterations` times, until the coefficient of variation
    stops increasing. The paper defines that as the variance of the points over their mean, but an embedding's mean is
    zero, so we take both from the distances between points. The ratio may fall or jump while the classes first
    separate, so it counts as stopped only once it has stayed within 0.01% for ten steps.
    """
    generator = np.random.default_rng(0)
    first = class_centres(points, classes)
    offsets = points - first[classes]
    centres = [first + generator.normal(0, 1e-6 * sigma, first.shape)]  # coincident centres would feel no force
    shrinkage = [1.0]
    one, other = generator.integers(len(points), size=(2, _PAIRS))
    within_gaps = offsets[one] - offsets[other]
    variation: list[float] = []
    while len(variation) < iterations:
        centres.append(repelled(centres[-1], sigma, k))
        shrinkage.append(shrinkage[-1] * (1 - attraction_rate(centres[-1])))
        gaps = centres[-1][classes[one]] - centres[-1][classes[other]] + shrinkage[-1] * within_gaps
        distances = np.linalg.norm(gaps, axis=1)
        variation.append(distances.var() / distances.mean())
        if len(variation) > _WINDOW and np.ptp(variation[-_WINDOW - 1 :]) < _STALL * variation[-1]:
            break
    return Refinement(classes, offsets, np.array(centres), np.array(shrinkage))
