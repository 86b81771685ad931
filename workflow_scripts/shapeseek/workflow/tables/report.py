"""The rule `report_comparison`: one self-contained page with all that a comparison has found."""

from html import escape
from pathlib import Path

import pandas as pd

from shapeseek.workflow.table_rows import PageSection, comparison_figure
from shapeseek.workflow.tables.page import section, section_of, write_html
from shapeseek.workflow.tables.summary import Cell, Summary, read_summaries

_CURVES = "The mean precision at each recall, for the first seed."
_OF_EACH_METHOD = {
    "worst_queries": ("worst queries", "The queries with the lowest average precision, at most one from each class."),
    "confusion": ("confusion", "For the queries of each class, the class of the first result."),
    "tiers": ("tier image", "One row for each query. A perfect method would colour only the squares on the diagonal."),
}


def write_report(report: Path, table: Path, per_class: Path, figures: Path, name: str) -> None:
    """The scores and curves of all data sets come first, and then the pictures of each method."""
    summaries, sections = read_summaries(table), []
    classes = pd.read_csv(per_class, dtype=str, keep_default_na=False)
    for summary in summaries:
        content = _scores(summary) + _classes(classes[classes["dataset"] == summary.dataset], list(summary.rows))
        sections.append(section(f"Scores on {summary.dataset}", summary.caption, content))
        curves = comparison_figure(figures, summary.dataset, "precision_recall")
        sections += _pictures(PageSection(curves, f"Precision and recall on {summary.dataset}", _CURVES))
    for summary in summaries:
        for method in summary.rows:
            for kind, (title, caption) in _OF_EACH_METHOD.items():
                path = comparison_figure(figures, summary.dataset, method, kind)
                sections += _pictures(PageSection(path, f"{method} on {summary.dataset}: {title}", caption))
    write_html(report, f"Comparison: {name}", sections)


def _pictures(item: PageSection) -> list[str]:
    """A data set without classes has only the pictures of its worst queries."""
    return [section_of(item)] if item.path.exists() else []


def _scores(summary: Summary) -> str:
    head = "".join(f"<th>{escape(name)}" for name in ["Method", *summary.measures])
    rows = "".join(f"<tr><td>{escape(method)}{''.join(map(_cell, cells))}" for method, cells in summary.rows.items())
    notes = "".join(f"<p><small>{escape(note)}</small></p>" for note in summary.notes)
    return f"<table><thead><tr>{head}<tbody>{rows}</table>{notes}"


def _cell(cell: Cell) -> str:
    score = f"<b>{cell.score}</b>" if cell.is_best else cell.score
    test = "" if cell.p is None else "<br>p &lt; 0.001" if cell.p < 0.001 else f"<br>p = {cell.p:.2g}"
    return f"<td>{score}{'*' * cell.differs}<br><small>{cell.interval}{test}</small>"


def _classes(rows: pd.DataFrame, methods: list[str]) -> str:
    if rows.empty:
        return ""
    wide = rows.set_index(["class", "queries", "method"])["FT"].unstack()[methods].rename_axis(columns=None)
    table = wide.reset_index().to_html(index=False, border=0)
    return f"<details><summary>The first tier of each class</summary>{table}</details>"
