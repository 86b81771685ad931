"""Tables of retrieval scores."""

import numpy as np

from shapeseek.datasets.listing import TEST
from shapeseek.evaluation.codes import graded_by_classes, graded_by_relevance, princeton, read_scored_shapes
from shapeseek.evaluation.graded import GRADED_MEASURES
from shapeseek.evaluation.princeton import MEASURES
from shapeseek.storage.store import Store, aligned
from shapeseek.workflow.table_rows import Row, ScoredSet, ScoreRow
from shapeseek.workflow.tables.output import Table, significant

# Those of a store's settings that the column `settings` shows.
_SETTINGS = ["distance", "sigma", "k", "scale", "iterations", "outliers", "M", "steps", "rbf_spread", "rbf_ridge"]
_SETTINGS += ["neighbours", "diffusion", "untrusted", "shortlisted"]
_COLUMNS = ["settings", "seed", "departures", "test_shapes", "training_shapes", "left_out", "missing", "note"]


def score_table(
    rows: list[ScoreRow], datasets: dict[str, ScoredSet], seeds: list[int], graded: bool, costs: bool = False
) -> Table:
    """Score each row on the shapes that all rows of its data set could describe.

    `graded` adds the measures of SHREC 2006, and `costs` the bytes and seconds that a shape takes.
    """
    left_out: dict[str, dict[str, str]] = {}
    devices: set[str] = set()
    for name, dataset in datasets.items():
        own = [row for row in rows if row.dataset == name and row.codes]
        paths = sorted({path for row in own for path in row.codes})
        loaded = [read_scored_shapes(path) for path in paths]
        stores = dict(zip(paths, aligned(loaded), strict=True)) if paths else {}
        lost = left_out[name] = {shape: reason for store in loaded for shape, reason in store.left_out.items()}
        devices |= {store.settings.get("device", "cpu") for store in loaded}
        for row in own:
            runs = [stores[path] for path in row.codes]
            scores = [_scores(store, seed, graded, dataset, lost) for store, seed in zip(runs, seeds, strict=True)]
            row.cells.update(_summary(scores) | _circumstances(runs[0], row.cells, dataset.official_size, len(lost)))
            row.cells["seed"] = " ".join(map(str, seeds))
            row.cells.update(_costs(runs[0]) | {"generated": dataset.generated} if costs else {})
    measures = [*MEASURES, *(GRADED_MEASURES if graded or any(item.relevance for item in datasets.values()) else ())]
    spreads = [f"{name}_sd" for name in measures] if len(seeds) > 1 else []
    columns = ["dataset", "method", "dims", *measures, *spreads, *["bytes", "seconds", "generated"] * costs, *_COLUMNS]
    return Table([row.cells for row in rows], columns, {"devices": sorted(devices), "left_out": left_out})


def _scores(store: Store, seed: int, graded: bool, dataset: ScoredSet, lost: dict[str, str]) -> dict[str, float]:
    if dataset.relevance:
        return graded_by_relevance(store, seed, dataset.relevance, dataset.queries, list(lost))
    retrieval = princeton(store, seed)
    scores = retrieval.means() | (graded_by_classes(store, seed) if graded else {})
    if hidden := set(store.settings.get("hidden_classes", ())) & set(retrieval.labels):
        scores |= {f"{name}_new": value for name, value in retrieval.means(hidden).items() if name in ("NN", "FT")}
    return scores


def _costs(store: Store) -> Row:
    """What a shape costs: bytes, and CPU seconds to read, describe (the median) and encode (the mean)."""
    seconds = (store.settings.get("describe_seconds") or 0) + store.settings["encode_seconds"]
    return {"bytes": store.settings["bytes"], "seconds": significant(seconds)}


def _summary(scores: list[dict[str, float]]) -> Row:
    """The mean over seeds and, with several, the sample standard deviation."""
    row: Row = {}
    for name in scores[0]:
        values = [score[name] for score in scores]
        row[name] = round(float(np.mean(values)), 2)
        if len(values) > 1:
            row[f"{name}_sd"] = round(float(np.std(values, ddof=1)), 2)
    return row


def _circumstances(store: Store, row: Row, official: int | None, left_out: int) -> Row:
    """The cells that say what a row ran with, and on which shapes."""
    used = store.settings
    values = used.get("reducer_settings", {}) | {name: used[name] for name in _SETTINGS if used.get(name) is not None}
    words = [f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}" for name, value in values.items()]
    departures = [str(row.get("departures") or "")]
    if int(row.get("corpus_size") or 0) > used.get("training_shapes", 0):
        departures.append(f"the corpus has only {used['training_shapes']} shapes")
    excluded = used.get("test_shapes_in_corpus")
    return ({} if excluded is None else {"test_shapes_in_corpus": excluded}) | {
        "dims": int(np.prod(store.values.shape[1:])),
        "settings": " ".join(filter(None, [str(row.get("settings") or ""), *words])),
        "departures": "; ".join(filter(None, departures)),
        "test_shapes": int(np.count_nonzero(store.split == TEST)),
        "training_shapes": used.get("training_shapes"),
        "left_out": left_out,
        "missing": None if official is None else max(0, official - used["files"]),
    }
