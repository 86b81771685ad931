"""Scoring stores of codes on their test split."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapeseek.datasets.listing import QUERY, TEST, TRAIN
from shapeseek.evaluation.graded import evaluate_by_tree, mean_graded_scores
from shapeseek.evaluation.princeton import Retrieval, evaluate
from shapeseek.evaluation.ranking import Distances, rankings
from shapeseek.evaluation.relevance import read_relevance
from shapeseek.search.ranking import CodeSearch
from shapeseek.storage.store import Store, read_store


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


def graded_by_classes(store: Store, seed: int) -> dict[str, float]:
    """The graded measures of each test shape against the others, with gains from the class tree."""
    test = store.only(TEST)
    return evaluate_by_tree(distances_between(test, test), test.labels, store.settings["parents"], seed)


def graded_by_relevance(
    store: Store, seed: int, relevance: Path, queries_folder: str, lost: Sequence[str]
) -> dict[str, float]:
    """The graded measures of separate queries. The file of grades may name the `lost` shapes, which have no code."""
    queries, items = store.only(QUERY), store.only(TEST)
    lost_queries = [name for name in lost if Path(name).is_relative_to(queries_folder)]
    lost_items = [name for name in lost if name not in lost_queries]
    gains = read_relevance(relevance, [*queries.ids, *lost_queries], [*items.ids, *lost_items])
    lists = rankings(distances_between(queries, items), np.arange(len(queries)), len(items), seed, among_items=False)
    return mean_graded_scores(lists, lambda rows: gains[rows, : len(items)])
