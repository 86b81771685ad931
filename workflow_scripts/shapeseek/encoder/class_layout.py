"""From class probabilities to two numbers: a cell for each class, and a place within it that shows the doubt."""

import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import cdist

from shapeseek.core.arrays import Array

_SWAP_ROUNDS = 10  # times the number of classes


def class_layout(probabilities: Array) -> Array:
    """(classes, 2): cells of a honeycomb, 1 apart, where classes that share probability (n, classes) are close."""
    count = probabilities.shape[1]
    side = int(np.sqrt(count)) + 1
    column, row = np.indices((2 * side + 1,) * 2).reshape(2, -1) - side
    lattice = np.column_stack([column + row / 2, row * np.sqrt(3) / 2])
    cells = lattice[np.argsort(np.linalg.norm(lattice - (0.3, 0.1), axis=1), kind="stable")[:count]]

    shared = probabilities.T.astype(np.float64) @ probabilities
    shared /= np.sqrt(np.outer(*[shared.sum(axis=1) + 1e-12] * 2))
    np.fill_diagonal(shared, 0)
    lengths = np.sqrt(cdist(cells, cells))  # being neighbours matters more than being far or very far
    order = quadratic_assignment(shared, lengths, options={"rng": np.random.default_rng(0)}).col_ind
    for _ in range(_SWAP_ROUNDS * count if count <= 200 else 0):
        apart = lengths[np.ix_(order, order)]
        costs = shared @ apart  # of class i in the cell of class j
        changes = costs + costs.T - np.add.outer(costs.diagonal(), costs.diagonal()) + 2 * shared * apart
        pair = list(np.unravel_index(changes.argmin(), changes.shape))
        if changes.min() > -1e-12:
            break
        order[pair] = order[pair[::-1]]
    return cells[order]


def place(probabilities: Array, centres: Array) -> Array:
    """(n, 2): the likeliest class's centre, moved towards the runner-up's. A toss-up reaches the wall of the cell."""
    first, second = np.argsort(-probabilities, axis=1, kind="stable")[:, :2].T
    rows = np.arange(len(probabilities))
    doubt = probabilities[rows, second] / probabilities[rows, first]
    towards = centres[second] - centres[first]
    return centres[first] + towards * (doubt / 2 / np.linalg.norm(towards, axis=1))[:, None]
