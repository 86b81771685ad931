"""The scores of a comparison as a reader sees them, in LaTeX and in the report."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from shapeseek.evaluation.graded import GRADED_MEASURES
from shapeseek.evaluation.princeton import MEASURES

_SIGNIFICANT = 0.05


class Cell(NamedTuple):
    """One score, as text."""

    score: str
    interval: str  # such as "61.2–70.4", or empty
    p: float | None  # of the test against the baseline
    is_best: bool

    @property
    def differs(self) -> bool:
        """Whether the test tells it from the baseline's."""
        return self.p is not None and self.p < _SIGNIFICANT


@dataclass(frozen=True)
class Summary:
    """The methods on one data set."""

    dataset: str
    measures: list[str]
    rows: dict[str, list[Cell]]  # by method
    caption: str
    notes: list[str]  # each begins with a method's name


def read_summaries(table: Path) -> list[Summary]:
    """One for each data set in a comparison's `scores.csv`."""
    frame = pd.read_csv(table, dtype=str, keep_default_na=False)
    summaries = []
    for dataset, group in frame.groupby("dataset", sort=False):
        records = group[group["dims"] != ""].to_dict("records")
        measures = [name for name in (*MEASURES, *GRADED_MEASURES) if records[0].get(name)]
        best = {name: max(round(float(record[name]), 1) for record in records) for name in measures}
        rows = {record["method"]: [_cell(record, name, best[name]) for name in measures] for record in records}
        caption = _caption(str(dataset), records[0], "classes" if "NN" in measures else "queries")
        notes = [f"{method}: {note}." for method, note in zip(group["method"], group["note"], strict=True) if note]
        summaries.append(Summary(str(dataset), measures, rows, caption, notes))
    return summaries


def _caption(dataset: str, record: dict, unit: str) -> str:
    seeds = len(record["seed"].split())
    means, sources = (f", as means of {seeds} seeds", f"{unit} and seeds") if seeds > 1 else ("", unit)
    return (
        f"Retrieval on {dataset}, in percent{means}. Below each score is its 95 percent bootstrap interval over "
        f"{sources}. The best score is bold. A star marks a score that differs from that of {record['baseline']} "
        "by a paired test at the 5 percent level."
    )


def _cell(record: dict, name: str, best: float) -> Cell:
    score, low, high, p = (record[name + part] for part in ("", "_low", "_high", "_p"))
    interval = low and f"{float(low):.1f}–{float(high):.1f}"
    return Cell(f"{float(score):.1f}", interval, float(p) if p else None, round(float(score), 1) == best)
