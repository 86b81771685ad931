"""Preparing an embedding for attraction and repulsion (Wang et al., section 4.2)."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.reduction.attraction import class_centres

_HALF_RANGE = 2.0  # the paper keeps the first state within [-2, 2]
_MOST_OUTLIERS = 0.01


def inliers(points: Array, classes: Array) -> Array:
    """Which points to keep: all but those past Tukey's far fence in distance from the median.

    At most 1% go, and never the most central point of a class.
    """
    radii = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    lower, upper, most = np.quantile(radii, [0.25, 0.75, 1 - _MOST_OUTLIERS], method="higher")
    keep = radii <= max(upper + 3 * (upper - lower), most)
    by_radius = np.argsort(radii, kind="stable")
    keep[by_radius[np.unique(classes[by_radius], return_index=True)[1]]] = True
    return keep


def chosen_scale(points: Array, classes: Array) -> float:
    """The factor for centred points that puts the farthest class centre at distance 1, or less to stay in range."""
    widest = float(np.abs(points).max())
    farthest = float(np.linalg.norm(class_centres(points, classes), axis=1).max())
    return 1 / (max(farthest, widest / _HALF_RANGE) or 1.0)


def chosen_sigma(class_count: int, dims: int) -> float:
    """The range of repulsion at which the classes settle in a layout about 2 wide, where attraction is strongest.

    For 40 classes in the plane it is 0.095, and the paper's hand-tuned value is 0.1.
    """
    return float(0.6 / class_count ** (1 / dims))
