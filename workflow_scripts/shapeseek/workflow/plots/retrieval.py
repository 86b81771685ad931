"""Queries and their results as rendered shapes: Wang et al.'s Figure 6, the demo, and a method's worst queries."""

from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, SubFigure

from shapeseek.core.arrays import Array
from shapeseek.datasets.listing import TEST, list_dataset
from shapeseek.evaluation.codes import QueryScores, distances_between, read_scored_shapes
from shapeseek.evaluation.ranking import rankings
from shapeseek.geometry.rendering import render
from shapeseek.meshes.reading import read_shape
from shapeseek.storage.store import Store, aligned
from shapeseek.workflow.plots.classes import class_legend, number_classes, scatter_classes
from shapeseek.workflow.plots.style import PAGE_WIDTH, shortened
from shapeseek.workflow.table_rows import Panel

_QUERY, _RIGHT, _WRONG = to_rgb("#56B4E9"), to_rgb("#F0B429"), to_rgb("#B0B0B0")
_KEY = "Blue: the query. Yellow: a right result. Grey, marked ×: a wrong one."
_WORST = 5


def results(panels: list[Panel], seed: int) -> Figure:
    """Figure 6: one row of results for each method. The methods of a panel share one random query."""
    rows = sum(len(panel.codes) for panel in panels)
    figure = Figure(figsize=(PAGE_WIDTH, 0.95 * rows + 0.3))
    grid, generator = iter(figure.subplots(rows, 9, squeeze=False)), np.random.default_rng(seed)
    for panel in panels:
        stores = aligned([read_scored_shapes(path) for path in panel.codes.values()])
        query, entries = int(generator.integers(len(stores[0]))), _entries(panel)
        for name, store in zip(panel.codes, stores, strict=True):
            row = next(grid)
            _draw_results(row, store, query, entries, panel.up, seed)
            row[0].set_ylabel(name.replace("-", "-\n", 1))
    figure.supxlabel(_KEY, fontsize=8)
    return figure


def worst_queries(scores: QueryScores, panel: Panel, title: str) -> Figure:
    """The queries with the lowest average precision, at most one from each class, with their first results."""
    precisions = scores.values[:, scores.measures.index("mAP" if "mAP" in scores.measures else "AP-HR")]
    order = np.argsort(precisions, kind="stable")
    worst = order[np.sort(np.unique(scores.groups[order], return_index=True)[1])[:_WORST]]
    figure, entries = Figure(figsize=(PAGE_WIDTH, 1.05 * len(worst) + 0.5)), _entries(panel)
    for row, query in zip(figure.subplots(len(worst), 8, squeeze=False), worst, strict=True):
        _draw_row(row, [scores.ids[query], *scores.nearest[query]], scores.is_relevant[query], entries, panel.up)
        name = shortened(PurePosixPath(scores.ids[query]).stem, 16)
        row[0].set_ylabel(f"{name}\nAP {precisions[query]:.1f}", fontsize=6.5)
    figure.suptitle(title, fontsize=9)
    figure.supxlabel(_KEY, fontsize=8)
    return figure


def overview(panels: list[Panel], seed: int) -> Figure:
    """The test shapes at their two numbers, beside a query from each of several classes."""
    (panel,) = panels
    test = read_scored_shapes(*panel.codes.values()).only(TEST)
    figure = Figure(figsize=(10, 4.9))
    plane, gallery = figure.subfigures(1, 2, width_ratios=(4, 5), squeeze=False)[0]
    _draw_plane(plane, test, panel.title)
    queries, entries = np.unique(test.classes, return_index=True)[1][:5], _entries(panel)
    for row, query in zip(gallery.subplots(len(queries), 6, squeeze=False), queries, strict=True):
        _draw_results(row, test, query, entries, panel.up, seed)
    gallery.suptitle("Queries and their nearest shapes", fontsize=9)
    gallery.supxlabel(_KEY, fontsize=7)
    return figure


def _draw_plane(figure: SubFigure, test: Store, title: str) -> None:
    axes, codes = figure.subplots(), test.values[:, 0]
    jitter = np.random.default_rng(0).normal(0, 0.015 * np.ptp(codes), codes.shape)
    scatter_classes(axes, codes + jitter, test.classes, 16)
    number_classes(axes, codes, test.classes)
    axes.set(title=title, xlabel="First number (jittered, as many shapes share a code)", ylabel="Second number")
    class_legend(figure, test.labels, columns=5)


def _entries(panel: Panel) -> dict[str, tuple[Path, str]]:
    """The file and the label of each shape, by its id."""
    return {entry.id: (panel.layout.folder / entry.file, entry.label) for entry in list_dataset(panel.layout).entries}


def _draw_results(row: Any, store: Store, query: int, entries: dict[str, tuple[Path, str]], up: str, seed: int) -> None:
    _, order = next(rankings(distances_between(store, store), np.array([query]), len(store), seed))
    shown = order[0, : len(row) - 1]
    _draw_row(row, [store.ids[query], *store.ids[shown]], store.labels[shown] == store.labels[query], entries, up)


def _draw_row(row: Any, ids: list[str], is_relevant: Array, entries: dict[str, tuple[Path, str]], up: str) -> None:
    """Draw a query, which is the first of the ids, and its results."""
    colours = [_QUERY, *(_RIGHT if hit else _WRONG for hit in is_relevant)]
    for axes in row:
        axes.set(xticks=[], yticks=[], frame_on=False)
    for axes, name, colour in zip(row, ids, colours, strict=False):
        file, label = entries[name]
        axes.imshow(render(read_shape(file), up, colour))
        label = shortened(label or file.stem, 14)
        axes.set_xlabel("× " * (colour == _WRONG) + label, fontsize=6.5, labelpad=1)
