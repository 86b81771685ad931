"""Rectilinearity (Lian, Rosin and Sun 2010): how nearly a surface's faces can be turned to face the axes."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel
from shapeseek.meshes.shape import Shape

_TRIALS = 512
_STARTS = 8
# For a mesh with more faces, the search uses merged normals, and only the final refinement uses every face.
_MOST_NORMALS = 4000


def rectilinearity(shape: Shape) -> tuple[float, Array]:
    """A mesh's rectilinearity, from 0 for a sphere to 1 for a box, and the orthogonal matrix (3, 3) that attains it.

    The measure is 3·(area ÷ least projected area − 2/3), where the least of `projected_areas` over all rotations is
    found by numerical search. The rows of the matrix are the directions that the faces most nearly face.
    """
    vectors = shape.area_vectors / shape.areas.sum()
    exact = np.ascontiguousarray(vectors.T)
    rough = exact if len(vectors) <= _MOST_NORMALS else _merged(vectors)
    trials = np.concatenate([np.eye(3)[None], fixed_rotations(_TRIALS)])
    starts = trials[np.argsort(_projected_areas(rough, trials))[:_STARTS]]
    found = np.array([_descend(rough, start, 0.2, 1e-4) for start in starts])
    best = _descend(exact, found[_projected_areas(exact, found).argmin()], 0.01, 1e-7)
    return float(np.clip(3 * (1 / _projected_area(exact, best) - 2 / 3), 0, 1)), best


def projected_areas(shape: Shape, rotations: Array) -> Array:
    """(n,): for each of `rotations` (n, 3, 3), the total area of the faces' projections on the coordinate planes.

    Every face counts in full on all three planes, even where its projection overlaps that of another.
    """
    return _projected_areas(np.ascontiguousarray(shape.area_vectors.T), rotations)


def fixed_rotations(count: int) -> Array:
    """(count, 3, 3): uniformly random orthogonal matrices, the same on every call."""
    return np.linalg.qr(np.random.default_rng(0).standard_normal((count, 3, 3))).Q


def _merged(vectors: Array) -> Array:
    """(3, N): the area vectors summed within 3 × 32 × 32 bins of direction. Opposite directions share a bin."""
    vectors = vectors[vectors.any(axis=1)]
    axis = np.abs(vectors).argmax(axis=1)
    turned = np.take_along_axis(vectors, (axis[:, None] + np.arange(3)) % 3, axis=1)
    row, column = np.rint(turned[:, 1:] / turned[:, :1] * 15 + 15).astype(np.int64).T
    bins = (axis * 32 + row) * 32 + column
    sums = np.array([np.bincount(bins, coordinate * np.sign(turned[:, 0])) for coordinate in vectors.T])
    return np.ascontiguousarray(sums[:, sums.any(axis=0)])


@vector_kernel
def _projected_area(vectors: Array, rotation: Array) -> float:
    total = 0.0
    for axis in range(3):
        x, y, z = rotation[axis, 0], rotation[axis, 1], rotation[axis, 2]
        for face in range(vectors.shape[1]):
            total += abs(x * vectors[0, face] + y * vectors[1, face] + z * vectors[2, face])
    return total


@vector_kernel
def _projected_areas(vectors: Array, rotations: Array) -> Array:
    return np.array([_projected_area(vectors, rotation) for rotation in rotations])


@vector_kernel
def _turned(rotation: Array, turn: Array) -> Array:
    """The rotation, followed by the small one whose Cayley vector is `turn` / 2."""
    x, y, z = turn[0] / 2, turn[1] / 2, turn[2] / 2
    scale = 2 / (1 + x * x + y * y + z * z)
    result = np.empty((3, 3))
    for column in range(3):
        a, b, c = rotation[0, column], rotation[1, column], rotation[2, column]
        u, v, w = y * c - z * b, z * a - x * c, x * b - y * a
        result[0, column] = a + scale * (u + y * w - z * v)
        result[1, column] = b + scale * (v + z * u - x * w)
        result[2, column] = c + scale * (w + x * v - y * u)
    return result


@vector_kernel
def _trial_cost(vectors: Array, start: Array, simplex: Array, corner: int, pull: float, out: Array) -> float:
    """The projected area at a trial point of Nelder–Mead, which is written to `out`.

    The point is the centroid of the simplex's other corners, plus `pull` times the vector from there to `corner`.
    """
    for axis in range(3):
        middle = (simplex[0, axis] + simplex[1, axis] + simplex[2, axis] + simplex[3, axis] - simplex[corner, axis]) / 3
        out[axis] = middle + pull * (simplex[corner, axis] - middle)
    return _projected_area(vectors, _turned(start, out))


@vector_kernel
def _descend(vectors: Array, start: Array, step: float, tolerance: float) -> Array:
    """The rotation near `start` with the least projected area, by Nelder–Mead.

    SciPy's implementation is not used, because it spends far longer in Python than on the cost function.
    """
    simplex, costs = np.zeros((4, 3)), np.empty(4)
    trial, other = np.empty(3), np.empty(3)
    for corner in range(4):
        if corner:
            simplex[corner, corner - 1] = step
        costs[corner] = _trial_cost(vectors, start, simplex, corner, 1.0, trial)
    for _ in range(400):
        best, worst = int(costs.argmin()), int(costs.argmax())
        if costs[worst] - costs[best] < tolerance:
            break
        cost = _trial_cost(vectors, start, simplex, worst, -1.0, trial)
        beaten = (costs > cost).sum()
        if beaten == 4 or beaten < 2:
            pull = -2.0 if beaten == 4 else -0.5 if beaten == 1 else 0.5
            other_cost = _trial_cost(vectors, start, simplex, worst, pull, other)
            if other_cost < cost:
                cost, trial, other = other_cost, other, trial
        if cost < costs[worst]:
            costs[worst] = cost
            for axis in range(3):
                simplex[worst, axis] = trial[axis]
        else:
            for corner in range(4):
                for axis in range(3):
                    simplex[corner, axis] = (simplex[corner, axis] + simplex[best, axis]) / 2
                costs[corner] = _projected_area(vectors, _turned(start, simplex[corner]))
    return _turned(start, simplex[costs.argmin()])
