"""Principal axes for whitening and for shortening long descriptors.

For up to 2,000 rows or columns we solve the smaller Gram matrix ourselves. That is several times as fast as
scikit-learn's PCA, and it spares each update of a small index most of a second for importing that library.
"""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.search.distances import unit_rows

_MOST_EXACT = 2000  # rows and columns; past both, the axes come from scikit-learn's randomised SVD


def principal_axes(rows: Array, count: int) -> tuple[Array, Array]:
    """Up to `count` singular values of centred rows (n, d), largest first, and their axes (d, count)."""
    if min(rows.shape) > _MOST_EXACT:
        from sklearn.utils.extmath import randomized_svd  # slow to import

        found = randomized_svd(rows.astype(np.float32), count, n_oversamples=128, n_iter=6, random_state=0)
        return found[1].astype(np.float64), found[2].T.astype(np.float64)
    is_wide = len(rows) < rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    spreads, vectors = np.sqrt(np.maximum(squares[::-1][:count], 0)), vectors[:, ::-1][:, :count]
    return spreads, unit_rows(vectors.T @ rows).T if is_wide else vectors
