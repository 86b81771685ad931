"""The rule `compare`: several methods against a baseline, with intervals, tests, and scores by class and by query."""

from pathlib import Path
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.evaluation.codes import influence_of_classes
from shapeseek.evaluation.statistics import interval, paired_test
from shapeseek.storage.atomic import write_text
from shapeseek.workflow.table_rows import Origins, Row, ScoredSet, ScoreRow, add_note
from shapeseek.workflow.tables.latex import latex_tables
from shapeseek.workflow.tables.output import Table, significant, write_csv, write_table
from shapeseek.workflow.tables.scores import ScoredRow, score_rows
from shapeseek.workflow.tables.summary import read_summaries


def compare(
    table: Path,
    provenance: Path,
    latex: Path,
    per_class: Path,
    per_query: Path,
    rows: list[ScoreRow],
    datasets: dict[str, ScoredSet],
    seeds: list[int],
    baseline: str,
    origins: Origins,
    config: Any,
) -> None:
    """Write the tables of one comparison. The scores of classes and queries are means over the seeds."""
    scores, scored = score_rows(rows, datasets, seeds, graded=False)
    baselines = {item.row.dataset: item for item in scored if item.row.cells["method"] == baseline}
    influences = {id(item): _influence(item, datasets[item.row.dataset], seeds) for item in scored}
    for item in scored:
        other = baselines[item.row.dataset]
        item.row.cells.update(_uncertainty(item, other, influences[id(item)], influences[id(other)]), baseline=baseline)
        if item.row.is_random and not item.varies:
            add_note(item.row.cells, "one seed, so the interval and the test leave out how much training varies")
    write_table(
        [table, provenance], lambda: Table(scores.rows, _with_uncertainty(scores), scores.notes), origins, config
    )
    write_text(latex, latex_tables(read_summaries(table)))
    classes = [row for item in scored if not datasets[item.row.dataset].relevance for row in _class_rows(item)]
    write_csv(per_class, Table(classes, ["dataset", "method", "class", "queries"]))
    queries = [row for item in scored for row in _query_rows(item, not datasets[item.row.dataset].relevance)]
    write_csv(per_query, Table(queries, ["dataset", "method", "query", "class"]))


def _values(item: ScoredRow) -> Array:
    """(runs, queries, measures). Seeds that only shuffle ties count as one run."""
    values = np.array([run.values for run in item.runs])
    return values if item.varies else values.mean(axis=0, keepdims=True)


def _influence(item: ScoredRow, dataset: ScoredSet, seeds: list[int]) -> Array:
    """(classes, measures), as the mean over the runs. Separate queries have no influence on each other."""
    if dataset.relevance:
        return np.zeros((1, len(item.runs[0].measures)))
    return np.mean([*map(influence_of_classes, item.stores if item.varies else item.stores[:1], seeds)], axis=0)


def _uncertainty(item: ScoredRow, baseline: ScoredRow, influence: Array, on_baseline: Array) -> Row:
    cells: Row = {}
    values, others, first = _values(item), _values(baseline), item.runs[0]
    for number, name in enumerate(first.measures):
        defined = np.isfinite(first.values[:, number])
        scores, classes = values[:, defined, number], first.groups[defined]
        if bounds := interval(scores, classes, influence[:, number]):
            cells |= {f"{name}_low": round(max(0.0, bounds[0]), 2), f"{name}_high": round(min(100.0, bounds[1]), 2)}
        p = paired_test(scores, others[:, defined, number], classes, (influence - on_baseline)[:, number])
        if item is not baseline and p is not None:
            cells[f"{name}_p"] = significant(p)
    return cells


def _with_uncertainty(scores: Table) -> list[str]:
    """The usual columns, with those of the intervals and the tests before `settings`."""
    at = scores.columns.index("settings")
    measures = [name for name in scores.columns[3:at] if not name.endswith("_sd")]
    added = [f"{name}_{part}" for name in measures for part in ("low", "high", "p")]
    return [*scores.columns[:at], *added, "baseline", *scores.columns[at:]]


def _class_rows(item: ScoredRow) -> list[Row]:
    values, groups = _values(item).mean(axis=0), item.runs[0].groups
    return [
        _row(item, {"class": name, "queries": int(size)}, values[groups == name].mean(axis=0))
        for name, size in zip(*np.unique(groups, return_counts=True), strict=True)
    ]


def _query_rows(item: ScoredRow, has_classes: bool) -> list[Row]:
    first = item.runs[0]
    return [
        _row(item, {"query": name, "class": group if has_classes else None}, values)
        for name, group, values in zip(first.ids, first.groups, _values(item).mean(axis=0), strict=True)
    ]


def _row(item: ScoredRow, cells: Row, values: Array) -> Row:
    scores = dict(zip(item.runs[0].measures, np.round(values, 2).tolist(), strict=True))
    return {"dataset": item.row.dataset, "method": item.row.cells["method"], **cells, **scores}
