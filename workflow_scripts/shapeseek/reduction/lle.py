"""Locally linear embedding (Roweis and Saul 2000)."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from shapeseek.reduction.graph import row_blocks
from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import signed

_RIDGE = 1e-3  # of the trace of each neighbourhood's Gram matrix


def lle(sample: Sample, dims: int, *, neighbours: int) -> Embedding:
    """Centred coordinates of unit variance that each point's neighbours rebuild as they rebuild its descriptor.

    scikit-learn's LLE cannot do this job. It takes only Euclidean neighbours, where D2 needs those of the L1 distance,
    and it refuses more dimensions than the descriptor has, where Kobayashi et al.'s method takes 400.
    """
    size = len(sample)
    sample.require_all_pairs()
    nearest = sample.nearest(neighbours)[0]
    count = nearest.shape[1]
    weights = np.empty(nearest.shape)
    for rows in row_blocks(size):
        spokes = sample.points[nearest[rows]].astype(np.float64) - sample.points[rows, None]
        gram = spokes @ spokes.transpose(0, 2, 1)
        traces = np.trace(gram, axis1=1, axis2=2)
        gram += np.where(traces > 0, _RIDGE * traces, 1)[:, None, None] * np.eye(count)
        weights[rows] = np.linalg.solve(gram, np.ones(count))
    weights /= weights.sum(axis=1, keepdims=True)
    rebuild = sparse.csr_array((weights.ravel(), nearest.ravel(), np.arange(size + 1) * count), shape=(size, size))
    residual = sparse.eye_array(size) - rebuild
    cost = (residual.T @ residual).toarray()
    # The constant solution goes to the top, since a graph in pieces has others with eigenvalue zero that must stay.
    cost += np.abs(cost).sum(axis=1).max() / size
    _, vectors = eigh(cost.T, subset_by_index=(0, dims - 1), overwrite_a=True, check_finite=False)
    return Embedding(signed(vectors) * np.sqrt(size))
