"""Descriptors as reducers, distances and networks see them."""

from collections.abc import Mapping

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.reduction.logarithm import logarithm_floor
from shapeseek.retrievers.specs import InputSpec, ScalingSpec
from shapeseek.search.distances import unit_rows


def fit_scaling(spec: ScalingSpec, training: Array) -> dict[str, Array]:
    """What `scaled` needs to know of the training descriptors (n, ...), which may be nothing.

    That is the "floor" for logarithms, and the "mean" and "deviation" (levels, d) for standardising.
    """
    if spec.is_fitted and len(training) == 0:
        raise UserError("this descriptor is scaled by a training split, and the data set has none")
    fitted = {"floor": np.array([logarithm_floor(training)], np.float32)} if spec.logarithm else {}
    if spec.standardise:
        features = _by_level(spec, training, fitted).astype(np.float64)
        deviation = features.std(axis=0)
        fitted |= {"mean": features.mean(axis=0), "deviation": np.where(deviation > 1e-12, deviation, 1)}
    return fitted


def scaled(spec: ScalingSpec, descriptors: Array, fitted: Mapping[str, Array]) -> Array:
    """float32 (n, levels, d), from descriptors (n, ...) and the arrays of `fit_scaling`."""
    features = _by_level(spec, descriptors, fitted)
    if spec.standardise:
        features = (features - fitted["mean"]) / fitted["deviation"]
    if spec.unit_length:
        features = unit_rows(features.reshape(-1, features.shape[2])).reshape(features.shape)
    return features.astype(np.float32, copy=False)


def input_vectors(spec: InputSpec, descriptors: Array) -> Array:
    """(n, d): the numbers that a method which joins several descriptors takes from one of them (n, ...)."""
    rows = descriptors.reshape(len(descriptors), -1)[:, slice(*spec.columns or [None])]
    return _root(rows) if spec.square_root else rows


def _by_level(spec: ScalingSpec, descriptors: Array, fitted: Mapping[str, Array]) -> Array:
    features = descriptors.reshape(len(descriptors), descriptors.shape[1] if spec.multiresolution else 1, -1)
    features = np.log(np.abs(features) + fitted["floor"]) if spec.logarithm else features
    return _root(features) if spec.square_root else features


def _root(values: Array) -> Array:
    return np.copysign(np.sqrt(np.abs(values)), values)
