"""From an embedding to the points that the networks learn to give."""

from pathlib import Path
from typing import Any

from shapeseek.errors import FileError
from shapeseek.labels.attraction import refine
from shapeseek.labels.scaling import chosen_scale, chosen_sigma, inliers
from shapeseek.storage.store import Store, read_store, write_store


def make_targets(output: Path, embedding: Path, **settings: Any) -> None:
    store = read_store(embedding, "embedding")
    if len(set(store.labels)) < 2:
        raise FileError(embedding, "attraction and repulsion needs training shapes of at least two classes")
    write_store(output, "targets", refined(store, **settings))


def refined(
    store: Store,
    *,
    remove_outliers: bool,
    attraction: bool,
    scale: float | None,
    sigma: float | None,
    k: int,
    iterations: int,
) -> Store:
    """The points (n, dims) after refinement. The extras hold a `Refinement`, which gives every earlier step."""
    embedded = len(store)
    if remove_outliers:
        store = store.rows(inliers(store.values[:, 0], store.classes))
    points, classes = store.values[:, 0] - store.values[:, 0].mean(axis=0), store.classes
    factor = chosen_scale(points, classes) if scale is None else scale
    sigma = chosen_sigma(classes.max() + 1, points.shape[1]) if sigma is None else sigma
    refinement = refine(points * factor, classes, sigma, k, iterations if attraction else 0)
    used: dict[str, Any] = {"outliers": embedded - len(store), "iterations": refinement.steps}
    if attraction:
        used |= {"sigma": sigma, "k": min(k, int(classes.max())), "scale": factor}
    targets = store.with_values(refinement.points(), **used)
    targets.extras.update(offsets=refinement.offsets, centres=refinement.centres, shrinkage=refinement.shrinkage)
    return targets
