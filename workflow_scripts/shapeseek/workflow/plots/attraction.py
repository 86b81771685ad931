"""Wang et al.'s Figures 2 and 4, which explain attraction and repulsion."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from shapeseek.reduction.attraction import Refinement, repulsion_weight
from shapeseek.storage.store import read_store
from shapeseek.workflow.plots.classes import MOST_NAMED, class_legend, number_classes, scatter_classes
from shapeseek.workflow.plots.style import COLOURS, LINES, PAGE_WIDTH

_STEPS = (0, 1, 2, 4, 8)
_SIGMAS = (0.05, 0.1, 0.2, 0.3)


def iterations(targets: Path, title: str) -> Figure:
    """Figure 2: the training shapes after some steps, and after the last."""
    store = read_store(targets, "targets")
    refinement = Refinement(store.classes, **store.extras)
    figure = Figure(figsize=(PAGE_WIDTH, 5.2 + 0.02 * min(store.classes.max(), MOST_NAMED)))
    steps = [*(min(step, refinement.steps) for step in _STEPS), refinement.steps]
    for axes, step in zip(figure.subplots(2, 3).flat, steps, strict=True):
        is_last = step == refinement.steps
        scatter_classes(axes, refinement.points(step), store.classes, 2)
        if is_last:
            number_classes(axes, refinement.points(step), store.classes)
        axes.set_title(f"Iteration {step}" + " (the last)" * is_last)
        axes.locator_params(nbins=5)
        axes.set(xlabel="x", ylabel="y")
    figure.suptitle(title)
    class_legend(figure, store.labels, columns=7)
    return figure


def forces() -> Figure:
    """Figure 4: the repulsive force against distance."""
    figure = Figure(figsize=(PAGE_WIDTH * 0.6, 2.8))
    axes, distances = figure.subplots(), np.linspace(0, 1.2, 400)
    for sigma, colour, line in zip(_SIGMAS, COLOURS, LINES, strict=False):
        axes.plot(distances, distances * repulsion_weight(distances, sigma), line, color=colour, label=f"σ = {sigma}")
    axes.set(xlabel="Distance d between class centres", ylabel="Repulsive force w·d", xlim=(0, 1.2), ylim=(0, None))
    axes.legend()
    return figure
