"""Scoring stores of codes on their test split."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.datasets.listing import QUERY, TEST, TRAIN
from shapeseek.evaluation.graded import GRADED_MEASURES, defined_means, evaluate_by_tree, graded_scores
from shapeseek.evaluation.princeton import KEPT_RESULTS, MEASURES, Retrieval, class_influence, evaluate
from shapeseek.evaluation.ranking import Distances, rankings
from shapeseek.evaluation.relevance import read_relevance
from shapeseek.search.ranking import CodeSearch
from shapeseek.storage.store import Store, read_store


@dataclass(frozen=True)
class QueryScores:
    """How each query fared in one run of a method."""

    measures: Sequence[str]
    values: Array  # (queries, measures) in percent; NaN where a measure is not defined for a query
    ids: Array  # (queries,)
    groups: Array  # (queries,): the class of each query, or its own id where there are no classes
    nearest: Array  # (queries, at most 7): the ids of its first results
    is_relevant: Array  # (queries, at most 7) bool: whether each of those is a hit

    def means(self, rows: Array | slice = slice(None)) -> dict[str, float]:
        """The mean of each measure, over all queries or over these rows."""
        return dict(zip(self.measures, defined_means(self.values[rows]).tolist(), strict=True))


def read_scored_shapes(path: Path) -> Store:
    """The codes of the test shapes and of any separate queries."""
    return read_store(path, "codes").without(TRAIN)


def distances_between(queries: Store, items: Store) -> Distances:
    """The distances from the codes of one store to those of another, as an index measures them too."""
    search = CodeSearch(items.values, items.settings["distance"])
    return lambda rows: search.distances(queries.values[rows])


def princeton(store: Store, seed: int) -> Retrieval:
    """Princeton's scores of each test shape against the others. `seed` shuffles ties."""
    test = store.only(TEST)
    return evaluate(distances_between(test, test), test.labels, seed)


def influence_of_classes(store: Store, seed: int) -> Array:
    """The `class_influence` (classes, 6) among the test shapes, in percent."""
    test = store.only(TEST)
    return 100 * class_influence(distances_between(test, test), test.labels, seed)


def graded_by_classes(store: Store, seed: int) -> dict[str, float]:
    """The graded measures of each test shape against the others, with gains from the class tree."""
    test = store.only(TEST)
    return evaluate_by_tree(distances_between(test, test), test.labels, store.settings["parents"], seed)


def scores_by_classes(store: Store, seed: int) -> QueryScores:
    """Princeton's scores of each test shape against the others."""
    test, found = store.only(TEST), princeton(store, seed)
    is_relevant = test.labels[found.nearest] == found.labels[:, None]
    nearest = test.ids[found.nearest]
    return QueryScores(MEASURES, 100 * found.scores, test.ids[found.queries], found.labels, nearest, is_relevant)


def scores_by_relevance(
    store: Store, seed: int, relevance: Path, queries_folder: str, lost: Sequence[str]
) -> QueryScores:
    """The graded measures of separate queries. The file of grades may name the `lost` shapes, which have no code."""
    queries, items = store.only(QUERY), store.only(TEST)
    lost_queries = [name for name in lost if Path(name).is_relative_to(queries_folder)]
    lost_items = [name for name in lost if name not in lost_queries]
    gains = read_relevance(relevance, [*queries.ids, *lost_queries], [*items.ids, *lost_items])
    if not len(scored := np.flatnonzero(gains[: len(queries), : len(items)].any(axis=1))):
        raise UserError("nothing can be scored: no query has a relevant shape")
    scores, first = list[Array](), list[Array]()
    for block, order in rankings(distances_between(queries, items), scored, len(items), seed, among_items=False):
        scores += map(graded_scores, gains[block[:, None], order])
        first.append(order[:, :KEPT_RESULTS].copy())
    nearest, ids = np.vstack(first), queries.ids[scored]
    is_relevant = gains[scored[:, None], nearest] > 0
    return QueryScores(GRADED_MEASURES, 100 * np.array(scores), ids, ids, items.ids[nearest], is_relevant)
