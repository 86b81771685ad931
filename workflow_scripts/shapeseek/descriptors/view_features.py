"""What a pretrained vision model sees in shaded views of a shape."""

from functools import cache

import torch
from torch.nn import functional

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.descriptors.dinov2 import VisionModel
from shapeseek.descriptors.pretrained import model_folder
from shapeseek.encoder.precision import fastest_dtype

_PATCH = 14
_BATCH_TOKENS = 600  # for each thread; larger batches fall out of the processor's cache


def pooled_features(views: Array, *, device: str, pixels: int, model: str, revision: str, **_: object) -> Array:
    """(1536,): the mean and the maximum, over views, of the class token and of the shape's mean patch token."""
    network = vision_model(model, revision, pixels, device)
    brightness, coverage = torch.as_tensor(views, device=device).unbind(1)
    images = 0.7 * brightness + 1 - 0.9 * coverage
    batch = max(1, torch.get_num_threads() * _BATCH_TOKENS // (pixels // _PATCH) ** 2)
    tokens = torch.cat([network(some) for some in images.split(len(images) if images.is_cuda else batch)])
    weights = functional.max_pool2d(coverage, _PATCH).flatten(1)[:, None] + 1e-3
    features = torch.hstack([tokens[:, 0], (weights @ tokens[:, 1:] / weights.sum(dim=2, keepdim=True))[:, 0]])
    return torch.cat([features.mean(dim=0), features.amax(dim=0)]).cpu().numpy()


@cache
def vision_model(model: str, revision: str, pixels: int, device: str) -> VisionModel:
    """The model for pictures of this size, loaded once in each process."""
    if pixels % _PATCH:
        raise UserError(f"pixels must be a multiple of {_PATCH}, not {pixels}")
    chosen = torch.device(device)
    return VisionModel(model_folder(model, revision), pixels, fastest_dtype(chosen), chosen)
