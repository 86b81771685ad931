"""What a pretrained vision model sees in shaded views of a shape."""

from functools import cache

import numpy as np

from shapeseek.arrays import Array
from shapeseek.encoder.precision import fastest_dtype
from shapeseek.errors import ShapeError
from shapeseek.meshes.rendering import shaded_views
from shapeseek.meshes.shape import Shape
from shapeseek.views.cameras import all_round_cameras, natural_pose, upright_cameras
from shapeseek.views.pretrained import model_folder
from shapeseek.views.vision import VisionModel

_PATCH = 14
_BATCH_TOKENS = 600  # larger batches fall out of the processor's cache


def all_round_views(shape: Shape, *, pixels: int, model: str, revision: str) -> Array:
    """(1536,), from 24 views. Invariant to rotation, translation, scale and the direction of normals."""
    return _pooled(shaded_views(natural_pose(shape), all_round_cameras(), pixels), _model(model, revision, pixels))


def upright_views(shape: Shape, *, up: str, count: int, pixels: int, model: str, revision: str) -> Array:
    """(1536,), from views around the axis `up`. Invariant to quarter turns about it, translation and scale."""
    return _pooled(shaded_views(shape, upright_cameras(up, count), pixels), _model(model, revision, pixels))


@cache
def _model(model: str, revision: str, pixels: int) -> VisionModel:
    if pixels % _PATCH:
        raise ShapeError(f"pixels must be a multiple of {_PATCH}, not {pixels}")
    return VisionModel(model_folder(model, revision), pixels, fastest_dtype())


def _pooled(views: Array, model: VisionModel) -> Array:
    """The mean and the maximum, over views, of the class token and of the mean token of the shape's own patches."""
    brightness, coverage = views[:, 0], views[:, 1]
    images, side = 0.7 * brightness + 1 - 0.9 * coverage, views.shape[2] // _PATCH
    batch = max(1, _BATCH_TOKENS // side**2)
    tokens = np.concatenate([model(images[first : first + batch]) for first in range(0, len(images), batch)])
    weights = coverage.reshape(-1, side, _PATCH, side, _PATCH).max(axis=(2, 4)).reshape(-1, 1, side**2) + 1e-3
    features = np.hstack([tokens[:, 0], (weights @ tokens[:, 1:] / weights.sum(axis=2, keepdims=True))[:, 0]])
    return np.concatenate([features.mean(axis=0), features.max(axis=0)])
