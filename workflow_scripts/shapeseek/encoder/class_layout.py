"""From class probabilities to points in the plane.

Each class has a cell of its own, and a shape's position within the cell shows how uncertain its prediction is.
"""

import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import cdist

from shapeseek.core.arrays import Array

_SHARPENING = 1.4  # the power that calibrates the ensemble's probabilities on held-out shapes
_RESTARTS, _SHUFFLED = 300, 8  # the search for the best cells starts again so often, with so many classes shuffled
_MOST_SEARCHED = 200  # classes


def class_layout(probabilities: Array) -> Array:
    """(classes, 2): a centre for each class, on a hexagonal lattice with a spacing of 1.

    Classes that are confused, in that the same rows of `probabilities` (n, classes) give weight to both, are placed
    close together.
    """
    count = probabilities.shape[1]
    side = int(np.sqrt(count)) + 1
    column, row = np.indices((2 * side + 1,) * 2).reshape(2, -1) - side
    lattice = np.column_stack([column + row / 2, row * np.sqrt(3) / 2])
    cells = lattice[np.argsort(np.linalg.norm(lattice - (0.3, 0.1), axis=1), kind="stable")[:count]]

    # Label smoothing gives every class some probability, which is no sign of confusion.
    sharp = probabilities.astype(np.float64) ** _SHARPENING
    sharp /= sharp.sum(axis=1, keepdims=True)
    sharp = np.maximum(sharp - np.quantile(sharp, 0.5, axis=1, keepdims=True, method="lower"), 0)
    shared = sharp.T @ sharp
    shared /= np.sqrt(np.outer(*[shared.sum(axis=1) + 1e-12] * 2))
    np.fill_diagonal(shared, 0)
    # The root makes it matter more whether two classes are neighbours than whether they are far or very far apart.
    lengths, generator = np.sqrt(cdist(cells, cells)), np.random.default_rng(0)
    order = quadratic_assignment(shared, lengths, options={"rng": generator}).col_ind
    if count <= _MOST_SEARCHED:
        best = _improved(order, shared, lengths)
        for _ in range(_RESTARTS):
            order, some = best[1].copy(), generator.choice(count, min(count, _SHUFFLED), replace=False)
            order[some] = order[generator.permutation(some)]
            best = min(best, _improved(order, shared, lengths), key=lambda found: found[0])
        order = best[1]
    return cells[order]


def _improved(order: Array, shared: Array, lengths: Array) -> tuple[float, Array]:
    """The cost and the cell of each class, after swapping the cells of two classes for as long as that helps."""
    while True:
        apart = lengths[np.ix_(order, order)]
        costs = shared @ apart  # costs[i, j] is the cost of class i if it were in the cell of class j
        changes = costs + costs.T - np.add.outer(costs.diagonal(), costs.diagonal()) + 2 * shared * apart
        if not changes.min() < -1e-12:
            return float(costs.trace()), order
        pair = list(np.unravel_index(changes.argmin(), changes.shape))
        order[pair] = order[pair[::-1]]


def place(probabilities: Array, centres: Array) -> Array:
    """(n, 2): a point for each row of `probabilities` (n, classes), given the classes' `centres` (classes, 2).

    The point is the centre of the likeliest class, moved towards that of the second likeliest. If the two are equally
    likely, it moves by 1/2, to the edge of the cell.
    """
    first, second = np.argsort(-probabilities, axis=1, kind="stable")[:, :2].T
    rows = np.arange(len(probabilities))
    doubt = probabilities[rows, second] / probabilities[rows, first]
    towards = centres[second] - centres[first]
    return centres[first] + towards * (doubt / 2 / np.linalg.norm(towards, axis=1))[:, None]
