"""From an embedding to the points that Wang et al.'s networks learn to give (their sections 3.3 and 4.2)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shapeseek.core.arguments import Settings
from shapeseek.core.arrays import Array
from shapeseek.reduction.attraction import Refinement, refine
from shapeseek.reduction.layout_scale import chosen_scale, chosen_sigma, inliers
from shapeseek.retrievers.specs import TargetSpec


@dataclass(frozen=True)
class Targets:
    """The training shapes that are kept, and where attraction and repulsion has moved them."""

    rows: Array  # (m,): the numbers of the shapes that are no outliers
    points: Array  # (m, dims)
    settings: dict[str, Any]  # JSON: those that it really ran with, for the record
    refinement: Refinement | None = None  # gives the points at every earlier step


def make_targets(spec: TargetSpec, points: Array, classes: Array) -> Targets:
    """Centre and scale an embedding (n, dims), and draw its classes (n,) together and apart."""
    rows = np.flatnonzero(inliers(points, classes)) if spec.remove_outliers else np.arange(len(points))
    outliers, points, classes = len(points) - len(rows), points[rows] - points[rows].mean(axis=0), classes[rows]
    factor = chosen_scale(points, classes) if spec.scale is None else spec.scale
    sigma = chosen_sigma(classes.max() + 1, points.shape[1]) if spec.sigma is None else spec.sigma
    refinement = refine(points * factor, classes, sigma, spec.k, spec.iterations if spec.attraction else 0, spec.span)
    used: Settings = {"outliers": outliers, "iterations": refinement.steps}
    if spec.attraction:
        used |= {"sigma": sigma, "k": min(spec.k, int(classes.max())), "scale": factor, "span": spec.span}
    return Targets(rows, refinement.points(), used, refinement)
