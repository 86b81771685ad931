"""Quality against the bytes stored for a shape."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from shapeseek.workflow.plots.style import COLOURS, MARKERS, PAGE_WIDTH

_COLUMNS = 3


def quality_against_bytes(table: Path) -> Figure:
    """One panel for each data set of the leaderboard, with a mark for each method."""
    frame = pd.read_csv(table, dtype={"dataset": str})
    frame["quality"] = frame["FT"].fillna(frame["FT-HR"]) if "FT-HR" in frame else frame["FT"]
    styles: dict[str, dict[str, Any]] = {
        name: {"color": COLOURS[number % 7], "marker": MARKERS[number % len(MARKERS)], "linestyle": "", "markersize": 6}
        for number, name in enumerate(frame["method"].unique())
    }
    groups = list(frame.groupby("dataset", sort=False))
    columns = min(_COLUMNS, len(groups))
    rows = -(-len(groups) // columns)
    figure = Figure(figsize=(PAGE_WIDTH, 2.5 * rows + 0.8))
    for number, (dataset, own) in enumerate(groups, 1):
        axes = figure.add_subplot(rows, columns, number)
        for name, size, quality in zip(own["method"], own["bytes"], own["quality"], strict=True):
            axes.plot(size, quality, fillstyle="none", markeredgewidth=1.2, **styles[name])
        title = f"{dataset} (generated)" if own["generated"].any() and "generated" not in str(dataset) else str(dataset)
        axes.set(title=title, xscale="log", xlabel="Bytes a shape", xlim=(1, 5e4), ylim=(0, 104))
        axes.set_ylabel("First tier (%)" if (number - 1) % columns == 0 else "")
        axes.set_xticks([1, 10, 100, 1000, 10_000], ["1", "10", "100", "1k", "10k"])
        axes.grid(alpha=0.25)
    handles = [Line2D([], [], fillstyle="none", markeredgewidth=1.2, **style) for style in styles.values()]
    figure.legend(handles, list(styles), loc="outside lower center", ncols=4)
    return figure
