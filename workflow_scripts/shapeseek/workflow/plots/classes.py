"""Points of many classes in the plane. Each class has a colour, a marker and a number."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from skimage.color import rgb2lab

from shapeseek.core.arrays import Array
from shapeseek.workflow.plots.style import COLOURS, shortened

MOST_NAMED = 64  # classes
_LAYERS = 6
_MARKERS = ("o", "^", "s", "v", "D")


def scatter_classes(axes: Axes, points: Array, classes: Array, size: float) -> None:
    """Draw points (n, 2) of classes (n,) in interleaved layers, so that the last class does not bury the others."""
    for layer in range(_LAYERS):
        for number in range(classes.max() + 1):
            own = points[classes == number][layer::_LAYERS]
            axes.scatter(own[:, 0], own[:, 1], s=size, linewidths=0, rasterized=True, **_style(number))
    axes.set_aspect("equal", adjustable="datalim")


def number_classes(axes: Axes, points: Array, classes: Array) -> None:
    """Write each class's number of the legend beside its median point. Nobody can match 40 colours by eye alone."""
    halo = [patheffects.withStroke(linewidth=1.5, foreground="white")]
    for number in range(classes.max() + 1) if classes.max() < MOST_NAMED else ():
        x, y = np.median(points[classes == number], axis=0)
        axes.annotate(str(number + 1), (x, y), (2.5, 2.5), textcoords="offset points", size=6.5, path_effects=halo)
    axes.margins(0.08)


def class_legend(figure: Figure | SubFigure, labels: Array, columns: int) -> None:
    """Name the classes of these labels (n,) below the figure, unless there are too many to tell apart."""
    if len(names := np.unique(labels)) <= MOST_NAMED:
        handles = [Line2D([], [], linestyle="", markersize=5, **_style(number)) for number in range(len(names))]
        texts = [f"{number} {shortened(name, 14)}" for number, name in enumerate(names, 1)]
        spacing = {"handletextpad": 0, "columnspacing": 0.6, "labelspacing": 0.3, "fontsize": 7}
        figure.legend(handles, texts, loc="outside lower center", ncols=columns, **spacing)


def _style(number: int) -> dict[str, Any]:
    return {"color": _palette()[number % MOST_NAMED], "marker": _MARKERS[number // len(COLOURS) % len(_MARKERS)]}


@cache
def _palette() -> list[tuple[float, float, float]]:
    """The usual colours, and then again and again the one that looks least like all before it (Glasbey's method)."""
    candidates = np.indices((12,) * 3).reshape(3, -1).T / 11
    looks = rgb2lab(candidates)
    is_visible = (looks[:, 0] > 22) & (looks[:, 0] < 82)  # neither near black nor too faint on white
    candidates, looks = candidates[is_visible], looks[is_visible]
    chosen = [to_rgb(colour) for colour in COLOURS]
    while len(chosen) < MOST_NAMED:
        gaps = np.linalg.norm(looks[:, None] - rgb2lab(np.array(chosen)), axis=2).min(axis=1)
        chosen.append(to_rgb(tuple(candidates[gaps.argmax()])))
    return chosen
