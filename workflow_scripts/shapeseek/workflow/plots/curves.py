"""Precision against recall (Wang et al.'s Figures 5 and 7), and score against the size of the corpus."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from shapeseek.evaluation.codes import princeton, read_scored_shapes
from shapeseek.evaluation.princeton import RECALLS
from shapeseek.storage.store import aligned
from shapeseek.workflow.plots.style import COLOURS, LINES, MARKERS, PAGE_WIDTH
from shapeseek.workflow.table_rows import Panel


def precision_recall(panels: list[Panel], seed: int) -> Figure:
    """One curve for each method of each panel. `seed` shuffles ties."""
    rows, columns = (2, 2) if len(panels) == 4 else (1, len(panels))
    longest = max(len(panel.codes) for panel in panels)
    figure = Figure(figsize=(PAGE_WIDTH * (0.6 if len(panels) == 1 else 1), (2.6 + 0.15 * longest) * rows))
    for axes, panel in zip(figure.subplots(rows, columns, sharey=True, squeeze=False).flat, panels, strict=True):
        stores = aligned([read_scored_shapes(path) for path in panel.codes.values()])
        for number, (name, store) in enumerate(zip(panel.codes, stores, strict=True)):
            label = f"{name} ({store.values[0].size:,} numbers)"
            axes.plot(RECALLS, princeton(store, seed).curve(), label=label, **_line(number))
        axes.set(title=panel.title, xlabel="Recall", xlim=(0, 1.02), ylim=(0, 1.02))
        if axes.get_subplotspec().is_first_col():
            axes.set_ylabel("Precision")
        axes.grid(alpha=0.25)
        below = axes.transAxes + ScaledTranslation(0, -0.4, figure.dpi_scale_trans)  # curves may run anywhere within
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=below, fontsize=7, handlelength=2.5)
    return figure


def corpus_sizes(table: Path, series: list[str], baselines: list[str], title: str) -> Figure:
    """The rows `<series>-<size>` of a score table, above the levels of those that learn nothing."""
    frame = pd.read_csv(table).set_index("method")
    figure = Figure(figsize=(PAGE_WIDTH * 0.7, 3.2))
    axes, measure = figure.subplots(), "FT" if frame["FT"].notna().any() else "FT-HR"
    for number, name in enumerate(series):
        own = frame[frame.index.str.fullmatch(rf"{name}-\d+")]
        axes.plot(own["training_shapes"], own[measure], label=name, **_line(number))
    for name, line in zip(baselines, (":", "-."), strict=False):
        axes.axhline(frame[measure][name], color="black", linestyle=line, linewidth=0.9, label=f"{name}, no learning")
    axes.set(title=title, xlabel="Shapes in the corpus", ylabel="First tier (%)", xlim=(0, None))
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=2, fontsize=7, columnspacing=1)
    return figure


def _line(number: int) -> dict[str, Any]:
    return {
        "color": COLOURS[number % 7],
        "linestyle": LINES[number % len(LINES)],
        "marker": MARKERS[number % len(MARKERS)],
    }
