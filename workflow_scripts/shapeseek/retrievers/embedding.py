"""Embedding the training shapes, which is the first step of both papers' methods."""

from pkgutil import resolve_name

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.table import function_of
from shapeseek.retrievers.features import fit_scaling, scaled
from shapeseek.retrievers.specs import EmbeddingSpec

_SHAPES_PER_DIMENSION = 2


def embed(spec: EmbeddingSpec, descriptors: Array, classes: Array) -> Embedding:
    """Reduce each level of the descriptors (n, ...) by itself. A small training set gets fewer dimensions.

    The points are (n, levels, dims), and the projection of a linear reducer is (d, levels, dims).
    """
    features = scaled(spec.scaling, descriptors, fit_scaling(spec.scaling, descriptors))
    dims = min(spec.dims, max(3, len(features) // _SHAPES_PER_DIMENSION))
    reducer = resolve_name(function_of(spec.reducer))
    levels: list[Embedding] = [
        reducer(Sample(np.ascontiguousarray(level), spec.distance, classes), dims, **spec.settings)
        for level in features.swapaxes(0, 1)
    ]
    points = _stacked([level.points for level in levels])
    if not np.isfinite(points).all():
        raise UserError(f"the reducer {spec.reducer} gave coordinates that are not finite")
    projections = [level.projection for level in levels if level.projection is not None]
    return Embedding(points, _stacked(projections) if projections else None)


def _stacked(levels: list[Array]) -> Array:
    """(rows, levels, dims). A level of lower rank is padded with zeros."""
    dims = max(level.shape[1] for level in levels)
    return np.stack([np.pad(level, ((0, 0), (0, dims - level.shape[1]))) for level in levels], axis=1)
