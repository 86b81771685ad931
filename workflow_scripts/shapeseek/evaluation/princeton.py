"""The scores of the Princeton Shape Benchmark's psbTable and psbPlot, and mean average precision."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.datasets.cla import UNCLASSIFIED
from shapeseek.evaluation.ranking import Distances, rankings

# Nearest neighbour, first tier, second tier, E-measure, discounted cumulative gain and mean average precision.
MEASURES = ("NN", "FT", "ST", "E", "DCG", "mAP")
RECALLS = np.arange(1, 21) / 20  # the recalls at which the precision-recall curve is sampled
_E_DEPTH = 32
_LEAST_CLASS = 3


@dataclass(frozen=True)
class Retrieval:
    """The scores and the precision-recall curve of each query, with the query's class."""

    scores: Array  # (queries, 6) fractions, in the order of MEASURES
    precisions: Array  # (queries, 20) at RECALLS; NaN below the recall of the query's first hit
    labels: Array  # (queries,)

    def means(self, classes: Collection[str] | None = None) -> dict[str, float]:
        """The mean of each measure in percent, over all queries or over those of the given classes."""
        scores = self.scores if classes is None else self.scores[np.isin(self.labels, list(classes))]
        return dict(zip(MEASURES, (100 * scores.mean(axis=0)).tolist(), strict=True))

    def curve(self) -> Array:
        """(20,): the mean precision at RECALLS, or NaN at a recall at which no query has a precision."""
        counts = np.isfinite(self.precisions).sum(axis=0)
        return np.where(counts > 0, np.nansum(self.precisions, axis=0) / np.maximum(counts, 1), np.nan)


def discounts(ranks: Array) -> Array:
    """The weights 1 / log₂(rank) of the discounted cumulative gain. Ranks count from 1, and the first two weigh 1."""
    return 1 / np.log2(np.maximum(ranks, 2))


def evaluate(distances: Distances, labels: Array, seed: int | None) -> Retrieval:
    """Score each shape as a query against all other shapes, whose classes are `labels` (N,).

    `seed` shuffles ties, and None leaves them in index order. Shapes in a class of only one or two, or in the class
    "-1", appear in the ranked lists but are not used as queries.
    """
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    queries = np.flatnonzero((sizes[classes] >= _LEAST_CLASS) & (labels != UNCLASSIFIED))
    if len(queries) == 0:
        raise UserError(f"nothing can be scored: no class has {_LEAST_CLASS} or more test shapes")
    scores, precisions = [], []
    for block, order in rankings(distances, queries, len(labels), seed):
        for hits in classes[order] == classes[block, None]:
            ranks = np.flatnonzero(hits) + 1
            count, found = len(ranks), np.arange(1, len(ranks) + 1)
            depth = min(_E_DEPTH, len(hits))
            first, second, shallow = np.searchsorted(ranks, [count, 2 * count, depth], side="right")
            gain = discounts(ranks).sum() / discounts(found).sum()
            precision = found / ranks
            e_measure = 2 * shallow / (depth + count)
            scores.append([hits[0], first / count, second / count, e_measure, gain, precision.mean()])
            precisions.append(np.interp(RECALLS, found / count, precision, left=np.nan))
    return Retrieval(np.array(scores), np.array(precisions), labels[queries])
