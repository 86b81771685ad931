"""The map of a collection: a place in the unit square for each shape, and a colour."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.index.model import Model
from shapeseek.reduction.axes import principal_axes
from shapeseek.reduction.sample import Sample
from shapeseek.reduction.spectral import classical_scaling
from shapeseek.search.distances import unit_rows
from shapeseek.search.ranking import TWO_STAGE

_LANDMARKS = 4000
_LEAST_FOR_TSNE = 30
_DIMS, _BLOCK = 64, 4096
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def map_of(model: Model) -> Array:
    """float32 (n, 3): x, y and a hue, each from 0 to 1.

    A method of two numbers has its own plane. For any other, t-SNE lays out some landmarks, and each further shape
    goes beside the landmarks that it is most like.
    """
    codes, distance = model.retriever.arrays["codes"], model.retriever.distance
    if distance == TWO_STAGE or codes.shape[1:] == (1, 2):
        places = codes[:, 0, :2].astype(np.float64)
    else:
        places = _embedded(codes[:, 0] if distance == "reranked" else codes.reshape(len(codes), -1))
    places = _spread(_fitted(places))
    hues = np.arctan2(*(places - 0.5).T) / (2 * np.pi) + 0.5
    return np.column_stack([places, hues]).astype(np.float32)


def _embedded(vectors: Array) -> Array:
    from shapeseek.reduction.tsne import tsne  # slow to import

    if len(vectors) < 3:
        return np.eye(2)[: len(vectors)]
    step = -(-len(vectors) // _LANDMARKS)
    landmarks = vectors[::step].astype(np.float32)
    sample = Sample(landmarks)
    if len(landmarks) < _LEAST_FOR_TSNE:
        return classical_scaling(sample.distances, 2)
    known = tsne(sample, 2, perplexity=min(30, len(landmarks) / 6)).points
    if step == 1:
        return known
    centre = landmarks.mean(axis=0)
    axes = principal_axes(landmarks - centre, _DIMS)[1]
    directions, places = unit_rows((landmarks - centre) @ axes), []
    for first in range(0, len(vectors), _BLOCK):
        likeness = unit_rows((vectors[first : first + _BLOCK] - centre) @ axes) @ directions.T
        rows = np.arange(len(likeness))
        best = likeness.argmax(axis=1)
        likeness[rows, best] = -2
        towards = known[likeness.argmax(axis=1)] - known[best]
        places.append(known[best] + 0.4 * towards / np.maximum(1, np.linalg.norm(towards, axis=1, keepdims=True)))
    return np.concatenate(places)


def _fitted(places: Array) -> Array:
    low, high = places.min(axis=0), places.max(axis=0)
    return (places - (low + high) / 2) / ((high - low).max() or 1) + 0.5


def _spread(places: Array) -> Array:
    """Shapes that fall on one spot go on a spiral around it, so that each can be seen and clicked."""
    gap = 0.6 / np.sqrt(len(places))
    cells = np.rint(places / gap).astype(np.int64) @ (1, 1 << 32)
    order = np.argsort(cells, kind="stable")
    _, first, counts = np.unique(cells[order], return_index=True, return_counts=True)
    rank = np.empty(len(places))
    rank[order] = np.arange(len(places)) - np.repeat(first, counts)
    angles = rank * _GOLDEN_ANGLE
    return _fitted(places + 0.4 * gap * np.sqrt(rank)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
