"""The rule `draw_comparison`: the figures of a comparison, which all show its first seed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from shapeseek.workflow.plots.curves import precision_recall
from shapeseek.workflow.plots.matrices import confusion, tiers
from shapeseek.workflow.plots.retrieval import worst_queries
from shapeseek.workflow.plots.style import save_figure
from shapeseek.workflow.table_rows import Panel, ScoredSet, comparison_figure
from shapeseek.workflow.tables.scores import aligned_codes, query_scores


def draw_comparison(figures: Path, panels: list[Panel], datasets: dict[str, ScoredSet], seed: int) -> None:
    """Fill the folder `figures`. Each panel has a data set's name as its title."""

    def save(draw: Callable[[], Figure], *names: str) -> None:
        path = comparison_figure(figures, *names)
        save_figure([path, path.with_suffix(".pdf")], draw)

    for panel in panels:
        dataset, stores = datasets[panel.title], aligned_codes(panel.codes.values())
        if not dataset.relevance:
            save(partial(precision_recall, [panel], seed), panel.title, "precision_recall")
        for method, path in panel.codes.items():
            scores, title = query_scores(stores[path], seed, dataset), f"{method} on {panel.title}"
            save(partial(worst_queries, scores, panel, title), panel.title, method, "worst_queries")
            if not dataset.relevance:
                save(partial(confusion, scores, stores[path], title), panel.title, method, "confusion")
                save(partial(tiers, stores[path], seed, title), panel.title, method, "tiers")
