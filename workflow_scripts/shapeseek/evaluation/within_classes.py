"""Whether codes keep the order of the shapes within each class, which no score by classes can see."""

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from shapeseek.core.arrays import Array

_MOST_SHAPES = 500  # of one class


def within_class_correlation(codes: Array, reference: Array, labels: Array) -> float | None:
    """Spearman's correlation between the distances of `codes` (n, d) and of `reference` (n, e), within each class.

    The result is the mean over the classes with at least three shapes, weighted by their sizes, or None if there is no
    such class. A class whose codes are all equal has lost its order, and counts as 0.
    """
    correlations, sizes = [], []
    for label in np.unique(labels):
        if len(rows := np.flatnonzero(labels == label)) >= 3:
            ours, theirs = pdist(codes[rows[:_MOST_SHAPES]]), pdist(reference[rows[:_MOST_SHAPES]])
            correlations.append(spearmanr(ours, theirs).statistic if np.ptp(ours) and np.ptp(theirs) else 0.0)
            sizes.append(len(rows))
    return float(np.average(correlations, weights=sizes)) if sizes else None
