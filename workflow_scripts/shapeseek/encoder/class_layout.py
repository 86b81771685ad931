"""From class probabilities to points in the plane.

Each class has a cell of its own, and a shape's position within the cell shows how uncertain its prediction is.
"""

import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.spatial.distance import cdist

from shapeseek.core.arrays import Array

_SWAP_ROUNDS = 10  # times the number of classes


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

    shared = probabilities.T.astype(np.float64) @ probabilities
    shared /= np.sqrt(np.outer(*[shared.sum(axis=1) + 1e-12] * 2))
    np.fill_diagonal(shared, 0)
    # The root makes it matter more whether two classes are neighbours than whether they are far or very far apart.
    lengths = np.sqrt(cdist(cells, cells))
    order = quadratic_assignment(shared, lengths, options={"rng": np.random.default_rng(0)}).col_ind
    for _ in range(_SWAP_ROUNDS * count if count <= 200 else 0):
        apart = lengths[np.ix_(order, order)]
        costs = shared @ apart  # costs[i, j] is the cost of class i if it were in the cell of class j
        changes = costs + costs.T - np.add.outer(costs.diagonal(), costs.diagonal()) + 2 * shared * apart
        pair = list(np.unravel_index(changes.argmin(), changes.shape))
        if changes.min() > -1e-12:
            break
        order[pair] = order[pair[::-1]]
    return cells[order]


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
