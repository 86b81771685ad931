"""Principal axes for whitening and for shortening long descriptors.

We keep this beside scikit-learn's PCA because it is two to ten times as fast for the hundreds of axes that an index
takes at every update, and because importing scikit-learn would add most of a second to each update.
"""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.search.distances import unit_rows

_MOST_EXACT = 2000  # rows and columns; past both, the axes come from subspace iteration
_SPARE_AXES, _ITERATIONS = 128, 6


def principal_axes(rows: Array, count: int) -> tuple[Array, Array]:
    """Up to `count` singular values of centred rows (n, d), largest first, and their axes (d, count)."""
    if min(rows.shape) > _MOST_EXACT:
        single = rows.astype(np.float32)
        basis = np.random.default_rng(0).standard_normal((len(rows), count + _SPARE_AXES), np.float32)
        for _ in range(_ITERATIONS):
            basis = np.linalg.qr(single @ (single.T @ basis)).Q
        rows = basis.T @ rows
    is_wide = len(rows) < rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    spreads, vectors = np.sqrt(np.maximum(squares[::-1][:count], 0)), vectors[:, ::-1][:, :count]
    return spreads, unit_rows(vectors.T @ rows).T if is_wide else vectors
