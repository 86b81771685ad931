"""Which classes a method mistakes for each other: the confusion matrix, and Princeton's tier image."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from shapeseek.core.arrays import Array
from shapeseek.evaluation.codes import QueryScores, distances_between
from shapeseek.evaluation.princeton import scored_queries
from shapeseek.evaluation.ranking import rankings
from shapeseek.storage.store import Store
from shapeseek.workflow.plots.style import PAGE_WIDTH, shortened

_MOST_WITH_NUMBERS = 16  # classes
_MOST_PIXELS = 1200  # along a side of a tier image
_TIERS = {"Nearest neighbour": "#000000", "First tier": "#D55E00", "Second tier": "#8EC9EE"}
_NAME_POINTS = 5.5  # the smallest type for a class's name
_AXIS_POINTS = 400  # the length of an axis in a figure as wide as the page


def confusion(scores: QueryScores, test: Store, title: str) -> Figure:
    """For the queries of each class, the share whose first result is of each class."""
    names, label_of = np.unique(test.labels), dict(zip(test.ids, test.labels, strict=True))
    found = np.searchsorted(names, [label_of[shape] for shape in scores.nearest[:, 0]])
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (np.searchsorted(names, scores.groups), found), 1)
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure = _square_figure(len(names))
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", norm=PowerNorm(0.5, 0, 100), interpolation="nearest")
    for row, column in np.argwhere(counts) if len(names) <= _MOST_WITH_NUMBERS else ():
        colour = "white" if shares[row, column] > 40 else "black"
        axes.text(column, row, f"{shares[row, column]:.0f}", ha="center", va="center", fontsize=7, color=colour)
    _name_classes(axes, names, np.arange(len(names)), len(names))
    axes.set(title=title, xlabel="Class of the first result", ylabel="Class of the query")
    figure.colorbar(image, shrink=0.6, ticks=[0, 5, 20, 50, 100], label="Share of the class's queries (%)")
    return figure


def tiers(test: Store, seed: int, title: str) -> Figure:
    """One row for each query and one column for each shape, both by class, coloured by the shape's rank.

    With more shapes than pixels, a pixel shows the best rank among those that it covers.
    """
    names, sizes = np.unique(test.labels, return_counts=True)
    classes, side = test.classes, min(len(test), _MOST_PIXELS)
    pixels = np.argsort(np.argsort(classes, kind="stable")) * side // len(test)
    image = np.full((side, side), len(_TIERS), np.uint8)
    for block, order in rankings(distances_between(test, test), scored_queries(test.labels), len(test), seed):
        for query, results in zip(block, order, strict=True):
            others = sizes[classes[query]] - 1
            for tier, depth in enumerate((1, others, 2 * others)):
                np.minimum.at(image[pixels[query]], pixels[results[:depth]], tier)
    figure = _square_figure(len(names))
    axes, colours = figure.subplots(), ListedColormap([*_TIERS.values(), "white"])
    axes.imshow(image, cmap=colours, vmin=0, vmax=len(_TIERS), extent=(0, len(test), len(test), 0))
    for edge in np.cumsum(sizes)[:-1]:
        axes.axhline(edge, color="#999999", linewidth=0.15)
        axes.axvline(edge, color="#999999", linewidth=0.15)
    _name_classes(axes, names, np.cumsum(sizes) - sizes / 2, len(test))
    axes.set(title=title, xlabel="Result", ylabel="Query")
    handles = [Patch(color=colour, label=name) for name, colour in _TIERS.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(_TIERS))
    return figure


def _square_figure(classes: int) -> Figure:
    width = PAGE_WIDTH if classes > _MOST_WITH_NUMBERS else 0.7 * PAGE_WIDTH
    return Figure(figsize=(width, 0.95 * width))


def _name_classes(axes: Axes, names: Array, places: Array, length: int) -> None:
    """Name as many classes along both axes as have room. `length` is that of an axis, in the unit of `places`."""
    size, kept = 7 if len(names) <= 40 else _NAME_POINTS, [0]
    for number in range(1, len(names)):
        if (places[number] - places[kept[-1]]) / length * _AXIS_POINTS >= size:
            kept.append(number)
    labels = [shortened(name, 22) for name in names[kept]]
    axes.set_xticks(places[kept], labels, rotation=90, fontsize=size)
    axes.set_yticks(places[kept], labels, fontsize=size)
    axes.tick_params(length=1.5, pad=1.5)
    axes.spines[:].set_visible(True)
