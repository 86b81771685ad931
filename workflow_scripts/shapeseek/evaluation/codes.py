"""Scoring stores of codes on their test split."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapeseek.datasets.listing import QUERY, TEST, TRAIN
from shapeseek.evaluation.graded import evaluate_by_tree, mean_graded_scores
from shapeseek.evaluation.princeton import Retrieval, evaluate
from shapeseek.evaluation.ranking import Distances, rankings
from shapeseek.evaluation.relevance import read_relevance
from shapeseek.search.distances import code_distances
from shapeseek.search.two_stage import TwoStageIndex
from shapeseek.storage.store import Store, read_store


def read_scored_shapes(path: Path) -> Store:
    """The codes of the test shapes and of any separate queries."""
    store = read_store(path, "codes")
    return store.without(TRAIN)


def distances_between(queries: Store, items: Store) -> Distances:
    if items.settings["distance"] == "two-stage":
        search = TwoStageIndex(items.values[:, 0])
        return lambda rows: search.distances(queries.values[rows, 0])
    return lambda rows: code_distances(queries.values[rows], items.values, items.settings["distance"])


def princeton(store: Store, seed: int) -> Retrieval:
    test = store.part(TEST)
    return evaluate(distances_between(test, test), test.labels, seed)


def graded_by_classes(store: Store, seed: int) -> dict[str, float]:
    """Each test shape against the others, with gains from the class tree."""
    test = store.part(TEST)
    return evaluate_by_tree(distances_between(test, test), test.labels, store.settings["parents"], seed)


def graded_by_relevance(
    store: Store, seed: int, relevance: Path, queries_folder: str, lost: Sequence[str]
) -> dict[str, float]:
    """The separate queries against the database. The file may name the `lost` shapes, which have no code."""
    queries, items = store.part(QUERY), store.part(TEST)
    lost_queries = [name for name in lost if Path(name).is_relative_to(queries_folder)]
    lost_items = [name for name in lost if name not in lost_queries]
    gains = read_relevance(relevance, [*queries.ids, *lost_queries], [*items.ids, *lost_items])
    lists = rankings(distances_between(queries, items), np.arange(len(queries)), len(items), seed, among_items=False)
    return mean_graded_scores(lists, lambda rows: gains[rows, : len(items)])
