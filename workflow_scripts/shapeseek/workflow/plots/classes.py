"""Points of many classes in the plane."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from shapeseek.core.arrays import Array
from shapeseek.workflow.plots.style import series_style

_MOST_NAMED = 64
_LAYERS = 6


def scatter_classes(axes: Axes, points: Array, classes: Array, size: float) -> None:
    """Draw points (n, 2) of classes (n,) in interleaved layers, so that the last class does not bury the others."""
    for layer in range(_LAYERS):
        for number in range(classes.max() + 1):
            own = points[classes == number][layer::_LAYERS]
            axes.scatter(own[:, 0], own[:, 1], s=size, linewidths=0.5, rasterized=True, **series_style(number))
    axes.set_aspect("equal", adjustable="datalim")


def class_legend(figure: Figure | SubFigure, labels: Array, columns: int) -> None:
    """Name the classes of these labels (n,) below the figure, unless there are too many to tell apart."""
    names = np.unique(labels)
    if len(names) <= _MOST_NAMED:
        handles = [Line2D([], [], linestyle="", markersize=5, **series_style(number)) for number in range(len(names))]
        figure.legend(
            handles, list(names), loc="outside lower center", ncols=columns, handletextpad=0.1, columnspacing=0.8
        )
