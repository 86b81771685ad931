"""Distances between descriptors or codes."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError

_SHORT = 64  # vectors up to this length are subtracted directly, so that equal codes tie exactly
_BLOCK_ENTRIES = 2**23  # the most entries of the items that are converted to float64 at a time
_KLD_FLOOR = 1e-6


def euclidean(queries: Array, items: Array) -> Array:
    """(Q, N): the Euclidean distances between `queries` (Q, d) and `items` (N, d)."""
    if len(queries) == 1:
        differences = np.subtract(items, queries, dtype=np.float64)
        return np.sqrt(np.einsum("ij,ij->i", differences, differences))[None]
    if items.shape[1] <= _SHORT:
        return _cdist(queries, items, "euclidean")
    centre = items.mean(axis=0)  # without centring, the subtraction of products below would cancel most digits
    right = items - centre
    left = right if queries is items else queries - centre
    squares = left @ right.T
    squares *= -2
    squares += np.einsum("ij,ij->i", left, left)[:, None]
    squares += np.einsum("ij,ij->i", right, right)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def cosine(queries: Array, items: Array) -> Array:
    """(Q, N): 1 − cos of the angles between `queries` (Q, d) and `items` (N, d).

    It is computed as half the squared distance between unit vectors, which stays accurate for small angles.
    """
    right = unit_rows(items)
    return euclidean(right if queries is items else unit_rows(queries), right) ** 2 / 2


def manhattan(queries: Array, items: Array) -> Array:
    """(Q, N): the L1 distances between `queries` (Q, d) and `items` (N, d)."""
    return _cdist(queries, items, "cityblock")


def symmetric_kld(queries: Array, items: Array) -> Array:
    """(Q, N): the symmetric Kullback–Leibler divergence Σ (p − q)·ln(p/q) between histograms (Q, d) and (N, d).

    A small constant is first added to every bin, so that empty bins stay finite, and each row is scaled to sum to 1.
    """
    if min(queries.min(), items.min()) < 0:
        raise UserError("the distance kld compares histograms, and these values are negative in places")
    p, q = ((rows + _KLD_FLOOR) / (rows + _KLD_FLOOR).sum(axis=1, keepdims=True) for rows in (queries, items))
    log_p, log_q = np.log(p), np.log(q)
    return np.maximum((p * log_p).sum(axis=1)[:, None] + (q * log_q).sum(axis=1) - p @ log_q.T - log_p @ q.T, 0)


def unequal(queries: Array, items: Array) -> Array:
    """(Q, N): the Hamming distances between `queries` (Q, d) and `items` (N, d), as fractions of d."""
    return _cdist(queries, items, "hamming")


def unit_rows(rows: Array) -> Array:
    """The floating-point `rows` (n, d), each scaled to unit length. A row of zeros stays zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(rows.dtype).tiny)


def _cdist(queries: Array, items: Array, metric: Literal["euclidean", "cityblock", "hamming"]) -> Array:
    from scipy.spatial.distance import cdist  # slow to import, and a query of the default index does without it

    return cdist(queries, items, metric)


DISTANCES: dict[str, Callable[[Array, Array], Array]] = {
    "l1": manhattan,
    "l2": euclidean,
    "cosine": cosine,
    "kld": symmetric_kld,
    "unequal": unequal,
}


def code_distances(queries: Array, items: Array, distance: str) -> Array:
    """float64 (Q, N), from codes (Q, levels, d) and (N, levels, d): the sum of the distances at each level.

    `distance` is a key of `DISTANCES`, or "reranked". The latter is not a sum but the geometric mean of the cosine
    distances at two levels, so that an exact copy, whose distance at one level is zero, stays at zero.
    """
    if items.size > _BLOCK_ENTRIES and len(items) > 1:
        return np.hstack([code_distances(queries, half, distance) for half in np.array_split(items, 2)])
    if distance == "reranked":
        return np.sqrt(np.prod([code_distances(queries[:, [n]], items[:, [n]], "cosine") for n in (0, 1)], axis=0))
    total = np.zeros((len(queries), len(items)))
    for level in range(items.shape[1]):
        total += DISTANCES[distance](queries[:, level].astype(np.float64), items[:, level].astype(np.float64))
    return total
