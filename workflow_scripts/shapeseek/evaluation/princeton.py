"""The scores of the Princeton Shape Benchmark's psbTable and psbPlot, and mean average precision."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.datasets.cla import UNCLASSIFIED
from shapeseek.evaluation.ranking import Distances, rankings

# Nearest neighbour, first tier, second tier, E-measure, discounted cumulative gain and mean average precision.
MEASURES = ("NN", "FT", "ST", "E", "DCG", "mAP")
RECALLS = np.arange(1, 21) / 20  # the recalls at which the precision-recall curve is sampled
KEPT_RESULTS = 7  # of each query, for pictures
_E_DEPTH = 32
_LEAST_CLASS = 3


@dataclass(frozen=True)
class Retrieval:
    """The scores and the precision-recall curve of each query, with the query's class."""

    scores: Array  # (queries, 6) fractions, in the order of MEASURES
    precisions: Array  # (queries, 20) at RECALLS; NaN below the recall of the query's first hit
    labels: Array  # (queries,)
    queries: Array  # (queries,): the number of each one among all shapes
    nearest: Array  # (queries, at most 7): the numbers of its first results

    def means(self) -> dict[str, float]:
        """The mean of each measure in percent."""
        return dict(zip(MEASURES, (100 * self.scores.mean(axis=0)).tolist(), strict=True))

    def curve(self) -> Array:
        """(20,): the mean precision at RECALLS, or NaN at a recall at which no query has a precision."""
        counts = np.isfinite(self.precisions).sum(axis=0)
        return np.where(counts > 0, np.nansum(self.precisions, axis=0) / np.maximum(counts, 1), np.nan)


def discounts(ranks: Array) -> Array:
    """The weights 1 / log₂(rank) of the discounted cumulative gain. Ranks count from 1, and the first two weigh 1."""
    return 1 / np.log2(np.maximum(ranks, 2))


def scored_queries(labels: Array) -> Array:
    """The numbers of the shapes that are queries: all but those in a class of one or two, or in the class "-1"."""
    _, classes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not len(queries := np.flatnonzero((sizes[classes] >= _LEAST_CLASS) & (labels != UNCLASSIFIED))):
        raise UserError(f"nothing can be scored: no class has {_LEAST_CLASS} or more test shapes")
    return queries


def evaluate(distances: Distances, labels: Array, seed: int | None) -> Retrieval:
    """Score each shape as a query against all other shapes, whose classes are `labels` (N,).

    `seed` shuffles ties, and None leaves them in index order. All shapes appear in the ranked lists, but only the
    `scored_queries` are used as queries.
    """
    classes, queries = np.unique(labels, return_inverse=True)[1], scored_queries(labels)
    scores, precisions, nearest = [], [], []
    for block, order in rankings(distances, queries, len(labels), seed):
        nearest.append(order[:, :KEPT_RESULTS].copy())
        for hits in classes[order] == classes[block, None]:
            ranks = np.flatnonzero(hits) + 1
            found = np.arange(1, len(ranks) + 1)
            scores.append(_scores(ranks, len(hits)))
            precisions.append(np.interp(RECALLS, found / len(ranks), found / ranks, left=np.nan))
    return Retrieval(np.array(scores), np.array(precisions), labels[queries], queries, np.vstack(nearest))


def class_influence(distances: Distances, labels: Array, seed: int | None) -> Array:
    """(classes, 6): how much the other classes' scores would rise in sum, if each class were not in the database.

    The classes are those that have queries, in alphabetical order, and the scores are fractions.
    """
    classes, queries = np.unique(labels, return_inverse=True)[1], scored_queries(labels)
    count = classes.max() + 1
    influence = np.zeros((count, len(MEASURES)))
    for block, order in rankings(distances, queries, len(labels), seed):
        for own, results in zip(classes[block], classes[order], strict=True):
            ranks = np.flatnonzero(results == own) + 1
            listed = results[: ranks[-1]]  # nothing after the last hit matters
            misses = listed != own
            cells = listed[misses] * len(ranks) + np.cumsum(~misses)[misses]  # a miss's class, and the next hit
            ahead = np.bincount(cells, minlength=count * len(ranks)).reshape(count, -1).cumsum(axis=1)
            influence += _scores(ranks - ahead, len(labels) - 1) - _scores(ranks, len(labels) - 1)
    return influence[np.unique(classes[queries])]


def _scores(ranks: Array, length: int) -> Array:
    """(..., 6): the `MEASURES`, from the ranks (..., hits) of a query's hits in a list of this length."""
    count, depth = ranks.shape[-1], min(_E_DEPTH, length)
    found = np.arange(1, count + 1)
    within = (ranks[..., None, :] <= np.array([1, count, 2 * count, depth])[:, None]).sum(axis=-1)
    gain, precision = discounts(ranks).sum(axis=-1) / discounts(found).sum(), (found / ranks).sum(axis=-1) / count
    shares = within / (1, count, count, (depth + count) / 2)
    return np.concatenate([shares, gain[..., None], precision[..., None]], axis=-1)
