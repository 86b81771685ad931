"""Queries and their results as rendered shapes: Wang et al.'s Figure 6, and the demo's picture."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, SubFigure

from shapeseek.datasets.listing import TEST, Layout, list_dataset
from shapeseek.evaluation.codes import distances_between, read_scored_shapes
from shapeseek.evaluation.ranking import rankings
from shapeseek.geometry.rendering import render
from shapeseek.meshes.reading import read_shape
from shapeseek.storage.store import Store, aligned
from shapeseek.workflow.plots.classes import class_legend, scatter_classes
from shapeseek.workflow.plots.style import PAGE_WIDTH
from shapeseek.workflow.table_rows import Panel

_QUERY, _RIGHT, _WRONG = to_rgb("#56B4E9"), to_rgb("#F0B429"), to_rgb("#B0B0B0")
_KEY = "Blue: the query. Yellow: a result of its class. Grey, marked ×: a result of another class."


def results(panels: list[Panel], seed: int) -> Figure:
    """Figure 6: one row of results for each method. The methods of a panel share one random query."""
    rows = sum(len(panel.codes) for panel in panels)
    figure = Figure(figsize=(PAGE_WIDTH, 0.95 * rows + 0.3))
    grid, generator = iter(figure.subplots(rows, 9, squeeze=False)), np.random.default_rng(seed)
    for panel in panels:
        stores = aligned([read_scored_shapes(path) for path in panel.codes.values()])
        query = int(generator.integers(len(stores[0])))
        for name, store in zip(panel.codes, stores, strict=True):
            row = next(grid)
            _draw_row(row, store, query, panel.layout, panel.up, seed)
            row[0].set_ylabel(name.replace("-", "-\n", 1))
    figure.supxlabel(_KEY, fontsize=8)
    return figure


def overview(panels: list[Panel], seed: int) -> Figure:
    """The test shapes at their two numbers, beside a query from each of several classes."""
    (panel,) = panels
    test = read_scored_shapes(*panel.codes.values()).only(TEST)
    figure = Figure(figsize=(10, 4.9))
    plane, gallery = figure.subfigures(1, 2, width_ratios=(4, 5), squeeze=False)[0]
    _draw_plane(plane, test, panel.title)
    queries = np.unique(test.classes, return_index=True)[1][:5]
    for row, query in zip(gallery.subplots(len(queries), 6, squeeze=False), queries, strict=True):
        _draw_row(row, test, query, panel.layout, panel.up, seed)
    gallery.suptitle("Queries and their nearest shapes", fontsize=9)
    gallery.supxlabel(_KEY, fontsize=7)
    return figure


def _draw_plane(figure: SubFigure, test: Store, title: str) -> None:
    axes, codes = figure.subplots(), test.values[:, 0]
    jitter = np.random.default_rng(0).normal(0, 0.015 * np.ptp(codes), codes.shape)
    scatter_classes(axes, codes + jitter, test.classes, 16)
    axes.set(title=title, xlabel="First number (jittered, as many shapes share a code)", ylabel="Second number")
    class_legend(figure, test.labels, columns=5)


def _draw_row(row: Any, store: Store, query: int, layout: Layout, up: str, seed: int) -> None:
    files = {entry.id: layout.folder / entry.file for entry in list_dataset(layout).entries}
    _, order = next(rankings(distances_between(store, store), np.array([query]), len(store), seed))
    for axes in row:
        axes.set(xticks=[], yticks=[], frame_on=False)
    for axes, shape in zip(row, [query, *order[0]], strict=False):
        is_right = store.labels[shape] == store.labels[query]
        colour = _QUERY if shape == query else _RIGHT if is_right else _WRONG
        axes.imshow(render(read_shape(files[store.ids[shape]]), up, colour))
        axes.set_xlabel(("" if is_right else "× ") + store.labels[shape][:16], fontsize=6.5, labelpad=1)
