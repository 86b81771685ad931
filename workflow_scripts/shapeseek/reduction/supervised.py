"""The supervised baselines of Wang et al., section 4.6."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from shapeseek.core.arrays import Array
from shapeseek.reduction.graph import geodesics, neighbour_graph, row_blocks
from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import classical_scaling, signed, top_eigenpairs


def supervised_isomap(sample: Sample, dims: int, *, neighbours: int) -> Embedding:
    """S-Isomap (Geng et al. 2005). It stands in for IsoKRR's first step, whose rule we could not obtain."""
    classes, width = sample.labels(), sample.mean_square()
    distances = np.empty_like(sample.distances)
    for rows in row_blocks(len(sample)):
        exponent = np.minimum(sample.distances[rows] ** 2 / width, 50)
        same = classes[rows, None] == classes
        distances[rows] = np.where(same, np.sqrt(-np.expm1(-exponent)), np.exp(exponent / 2) - 0.5)
    graph = neighbour_graph(Sample.of_distances(distances), neighbours)
    del distances
    return Embedding(classical_scaling(geodesics(graph), dims))


def supervised_laplacian(sample: Sample, dims: int, *, balance: float, ridge: float) -> Embedding:
    """S-LE (Raducanu and Dornaika 2012): the top solutions of (g·Lb + (1 − g)·Ww) z = λ Dw z, with g = `balance`.

    `ridge` times its mean is added to Dw. Without that, or with a large g, the top solutions are spikes on the few
    shapes that have no neighbour of their own class.
    """
    classes, size = sample.labels(), len(sample)
    matrix = sample.distances.astype(np.float64)  # the rows of outliers span too many decades for float32
    matrix *= matrix
    matrix /= -sample.mean_square()
    np.exp(matrix, out=matrix)
    means = matrix.mean(axis=1)
    np.fill_diagonal(matrix, 0)
    within_degree, between_degree = np.empty(size), np.empty(size)
    for rows in row_blocks(size):
        linked = matrix[rows] > np.minimum(means[rows, None], means)
        same = classes[rows, None] == classes
        within, between = matrix[rows] * (linked & same), linked & ~same
        within_degree[rows], between_degree[rows] = within.sum(axis=1) + 1e-9, between.sum(axis=1)
        matrix[rows] = (1 - balance) * within - balance * between
    np.fill_diagonal(matrix, balance * between_degree)
    root = np.sqrt(within_degree + ridge * within_degree.mean())
    matrix /= root
    matrix /= root[:, None]
    constant = root / np.linalg.norm(root)  # a solution, or nearly, and of no use: move it below all others
    for rows in row_blocks(size):
        matrix[rows] -= 2 * np.outer(constant[rows], constant)
    return Embedding(top_eigenpairs(matrix, dims)[1] / root[:, None])


def lda(sample: Sample, dims: int, *, ridge: float) -> Embedding:
    """Fisher's linear discriminants. `ridge` is added to the within-class scatter, relative to its mean diagonal.

    We keep this because it is six times as fast as scikit-learn's on the Fourier descriptor: that one solves an
    eigenproblem as large as the descriptor, and ours has only a row for each class.
    """
    classes = sample.labels()
    centred: Array = sample.points - sample.points.mean(axis=0, dtype=np.float64)
    sizes = np.bincount(classes)
    means = np.array([centred[classes == number].mean(axis=0) for number in range(len(sizes))])
    residuals = centred - means[classes]
    within = residuals.T @ residuals / len(sample)
    within[np.diag_indices_from(within)] += ridge * within.diagonal().mean() or 1.0
    # The between-class scatter is B Bᵀ with a column for each class, so the eigenproblem is that small.
    between = means.T * np.sqrt(sizes / len(sample))
    solved = cho_solve(cho_factor(within, overwrite_a=True), between)
    values, vectors = top_eigenpairs(between.T @ solved, min(dims, len(sizes) - 1, centred.shape[1]))
    projection = np.zeros((centred.shape[1], dims))
    projection[:, : len(values)] = signed(solved @ vectors / np.sqrt(np.maximum(values, 1e-12)))
    return Embedding(centred @ projection, projection)
