"""Tables of retrieval scores."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from shapeseek.datasets.listing import TEST
from shapeseek.evaluation.codes import (
    QueryScores,
    graded_by_classes,
    read_scored_shapes,
    scores_by_classes,
    scores_by_relevance,
)
from shapeseek.evaluation.graded import GRADED_MEASURES
from shapeseek.evaluation.princeton import MEASURES
from shapeseek.storage.store import Store, aligned
from shapeseek.workflow.table_rows import Row, ScoredSet, ScoreRow, add_note
from shapeseek.workflow.tables.output import Table, significant

# Those of a store's settings that the column `settings` shows.
_SETTINGS = ["distance", "sigma", "k", "scale", "span", "iterations", "outliers", "M", "steps", "learning_rate"]
_SETTINGS += ["rbf_spread", "rbf_ridge", "neighbours", "diffusion", "untrusted", "shortlisted"]
_COLUMNS = ["settings", "seed", "departures", "test_shapes", "training_shapes", "left_out", "missing", "note"]


@dataclass(frozen=True)
class ScoredRow:
    """A row of a table, with the scores of its queries for each seed."""

    row: ScoreRow
    runs: list[QueryScores]
    stores: list[Store]  # the codes that each run scored

    @property
    def varies(self) -> bool:
        """Whether the seeds give it other codes. If not, they only shuffle its ties."""
        return len(set(self.row.codes)) > 1


def score_table(
    rows: list[ScoreRow], datasets: dict[str, ScoredSet], seeds: list[int], graded: bool, costs: bool = False
) -> Table:
    """The table of `score_rows`."""
    return score_rows(rows, datasets, seeds, graded, costs)[0]


def score_rows(
    rows: list[ScoreRow], datasets: dict[str, ScoredSet], seeds: list[int], graded: bool, costs: bool = False
) -> tuple[Table, list[ScoredRow]]:
    """Score each row on the shapes that all rows of its data set could describe.

    `graded` adds the measures of SHREC 2006, and `costs` the bytes and seconds that a shape takes.
    """
    left_out: dict[str, dict[str, str]] = {}
    scored, used = list[ScoredRow](), dict[str, dict[str, object]]()
    for name, dataset in datasets.items():
        own, seen = [row for row in rows if row.dataset == name and row.codes], dict[bytes, str]()
        stores = aligned_codes(path for row in own for path in row.codes)
        left_out[name] = next((store.left_out for store in stores.values()), {})
        used |= {path.as_posix(): _without_tree(store) for path, store in stores.items()}
        for row in own:
            runs = [stores[path] for path in row.codes]
            scored.append(ScoredRow(row, [*map(partial(query_scores, dataset=dataset), runs, seeds)], runs))
            means = map(partial(_means, graded=graded and not dataset.relevance), runs, scored[-1].runs, seeds)
            row.cells.update(_summary(list(means), scored[-1].varies) | _circumstances(runs[0], row.cells, dataset))
            row.cells["seed"] = " ".join(map(str, seeds))
            row.cells.update(
                _within_class(runs) | (_costs(runs[0]) | {"generated": dataset.generated} if costs else {})
            )
            _note_equal_codes(row.cells, runs[0], seen)
    measures = [*MEASURES, *(GRADED_MEASURES if graded or any(item.relevance for item in datasets.values()) else ())]
    spreads = [f"{name}_sd" for name in measures] if len(seeds) > 1 else []
    columns = ["dataset", "method", "dims", *measures, *spreads, *["bytes", "seconds", "generated"] * costs, *_COLUMNS]
    devices = sorted({str(settings.get("device", "cpu")) for settings in used.values()})
    return Table(
        [row.cells for row in rows], columns, {"devices": devices, "left_out": left_out, "ran_with": used}
    ), scored


def aligned_codes(files: Iterable[Path]) -> dict[Path, Store]:
    """Some stores of one data set's codes by their paths, cut to the shapes that all of them have."""
    paths = sorted(set(files))
    return dict(zip(paths, aligned(list(map(read_scored_shapes, paths))), strict=True)) if paths else {}


def query_scores(store: Store, seed: int, dataset: ScoredSet) -> QueryScores:
    """The scores of each query, by the data set's file of grades if it has one, and else by its classes."""
    if dataset.relevance:
        return scores_by_relevance(store, seed, dataset.relevance, dataset.queries, list(store.left_out))
    return scores_by_classes(store, seed)


def _means(store: Store, queries: QueryScores, seed: int, graded: bool) -> dict[str, float]:
    scores = queries.means() | (graded_by_classes(store, seed) if graded else {})
    if (is_new := np.isin(queries.groups, store.settings.get("hidden_classes", []))).any():
        scores |= {f"{name}_new": value for name, value in queries.means(is_new).items() if name in ("NN", "FT")}
    return scores


def _without_tree(store: Store) -> dict[str, object]:
    return {name: value for name, value in store.settings.items() if name != "parents"}


def _within_class(runs: list[Store]) -> Row:
    found = [value for store in runs if (value := store.settings.get("within_class")) is not None]
    return {"within_class": round(float(np.mean(found)), 3)} if found else {}


def _note_equal_codes(cells: Row, store: Store, seen: dict[bytes, str]) -> None:
    """A setting can be read and still change nothing, such as a `k` beyond the number of classes."""
    fingerprint = hashlib.sha256(store.values.tobytes() + store.settings["distance"].encode()).digest()
    if fingerprint in seen:
        add_note(cells, f"exactly the codes of {seen[fingerprint]}, so their settings do not differ in effect here")
    seen.setdefault(fingerprint, str(cells.get("method")))


def _costs(store: Store) -> Row:
    """What a shape costs: bytes, and CPU seconds to read, describe (the median) and encode (the mean)."""
    seconds = (store.settings.get("describe_seconds") or 0) + store.settings["encode_seconds"]
    return {"bytes": store.settings["bytes"], "seconds": significant(seconds)}


def _summary(scores: list[dict[str, float]], varies: bool) -> Row:
    """The mean over seeds and, if the codes vary with them, the sample standard deviation."""
    row: Row = {}
    for name in scores[0]:
        values = [score[name] for score in scores]
        row[name] = round(float(np.mean(values)), 2)
        if varies:
            row[f"{name}_sd"] = round(float(np.std(values, ddof=1)), 2)
    return row


def _circumstances(store: Store, row: Row, dataset: ScoredSet) -> Row:
    """The cells that say what a row ran with, and on which shapes."""
    used, official = store.settings, dataset.official_size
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
        "left_out": len(store.left_out),
        "missing": None if official is None else max(0, official - used["files"]),
    }
