"""The graded measures of SHREC 2006.

An item's gain for a query is 2 if it is highly relevant, 1 if it is marginally relevant, and else 0. Measures that end
in HR count only the highly relevant items, and those that end in -R count both kinds.
"""

from collections.abc import Callable, Iterable

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.datasets.cla import UNCLASSIFIED
from shapeseek.evaluation.princeton import discounts
from shapeseek.evaluation.ranking import Distances, rankings

# Average precision, first tier, second tier, dynamic average recall, and the normalised cumulated gain of the first 25
# items, without and with a discount.
GRADED_MEASURES = ("AP-HR", "FT-HR", "ST-R", "DAR", "NCG@25", "NDCG@25")
_DEPTH = 25

Gains = Callable[[Array], Array]  # from the numbers of some queries (Q,) to the gain of every item (Q, N)


def graded_scores(gains: Array) -> Array:
    """(6,): the `GRADED_MEASURES` as fractions, from the gains (N,) of one whole ranked list.

    The HR measures are NaN if no item has the gain 2.
    """
    ideal = np.sort(gains)[::-1]
    high, relevant = np.count_nonzero(gains == 2), np.count_nonzero(gains)
    high_ranks = np.flatnonzero(gains == 2) + 1
    precision = (np.arange(1, high + 1) / high_ranks).mean() if high else np.nan
    first_tier = np.mean(gains[:high] == 2) if high else np.nan
    second_tier = np.mean(gains[: 2 * relevant] > 0)  # a precision, unlike Princeton's: a perfect list scores 0.5
    head = gains[:relevant]
    good_enough = np.where(ideal[:relevant] == 2, np.cumsum(head == 2), np.cumsum(head > 0))
    recall = np.mean(good_enough / np.arange(1, relevant + 1))
    top, best = gains[:_DEPTH], ideal[:_DEPTH]
    weights = discounts(np.arange(1, len(top) + 1))
    gain, discounted_gain = top.sum() / best.sum(), weights @ top / (weights @ best)
    return np.array([precision, first_tier, second_tier, recall, gain, discounted_gain])


def mean_graded_scores(rankings: Iterable[tuple[Array, Array]], gains: Gains) -> dict[str, float]:
    """The mean of each measure in percent, over the queries that have a relevant item.

    `rankings` holds blocks of query numbers and their ranked items, as `evaluation.ranking.rankings` yields them.
    """
    scores = [
        graded_scores(row)
        for block, order in rankings
        for row in np.take_along_axis(gains(block), order, axis=1)
        if row.any()
    ]
    if not scores:
        raise UserError("nothing can be scored: no query has a relevant shape")
    return dict(zip(GRADED_MEASURES, (100 * defined_means(np.array(scores))).tolist(), strict=True))


def defined_means(scores: Array) -> Array:
    """(measures,): the mean of `scores` (queries, measures) over the queries for which each measure is not NaN."""
    return np.ma.masked_invalid(scores).mean(axis=0).filled(np.nan)


def evaluate_by_tree(
    distances: Distances, labels: Array, parents: dict[str, str], seed: int | None
) -> dict[str, float]:
    """The mean graded scores when each classified shape is a query against all others, with gains from `tree_gains`.

    `labels` (N,) are the shapes' classes. `seed` shuffles ties, and None leaves them in index order.
    """
    lists = rankings(distances, np.flatnonzero(labels != UNCLASSIFIED), len(labels), seed)
    return mean_graded_scores(lists, tree_gains(labels, parents))


def tree_gains(labels: Array, parents: dict[str, str]) -> Gains:
    """The gains for shapes with these `labels` (N,): 2 within a class, and 1 between classes with the same parent.

    The root does not count as a parent, so two top-level classes are not relevant to each other.
    """
    names, classes = np.unique(labels, return_inverse=True)
    family_names = [f"parent {parents[name]}" if name in parents else name for name in names]
    families = np.unique(family_names, return_inverse=True)[1]
    family = families[classes]
    return lambda queries: (classes[queries, None] == classes).astype(np.int8) + (family[queries, None] == family)
