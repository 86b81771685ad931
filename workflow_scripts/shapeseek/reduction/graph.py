"""Neighbourhood graphs over a matrix of distances."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from shapeseek.arrays import Array

_BLOCK = 512


def row_blocks(count: int) -> list[slice]:
    return [slice(first, min(first + _BLOCK, count)) for first in range(0, count, _BLOCK)]


def nearest_neighbours(distances: Array, count: int) -> Array:
    """(n, count): each point's nearest other points, nearest first. A small sample gives fewer."""
    count = min(count, len(distances) - 1)
    found = []
    for rows in row_blocks(len(distances)):
        block = distances[rows].copy()
        np.fill_diagonal(block[:, rows], np.inf)
        nearest = np.argpartition(block, count - 1, axis=1)[:, :count]
        found.append(
            np.take_along_axis(nearest, np.take_along_axis(block, nearest, 1).argsort(axis=1, kind="stable"), 1)
        )
    return np.concatenate(found)


def neighbour_graph(distances: Array, count: int) -> sparse.csr_array:
    """The symmetric nearest-neighbour graph weighted by distance. Its pieces are joined by their shortest edges."""
    size = len(distances)
    neighbours = nearest_neighbours(distances, count)
    tails, heads = np.repeat(np.arange(size), neighbours.shape[1]), neighbours.ravel()
    while True:
        # Equal shapes are at distance zero, which a sparse matrix would take for no edge.
        weights = np.maximum(distances[tails, heads].astype(np.float64), 1e-30)
        graph = sparse.csr_array((weights, (tails, heads)), shape=(size, size))
        graph = graph.maximum(graph.T)
        pieces, piece_of = connected_components(graph, directed=False)
        if pieces == 1:
            return graph
        outside = np.concatenate(
            [
                np.where(piece_of[rows, None] == piece_of, np.inf, distances[rows]).argmin(axis=1)
                for rows in row_blocks(size)
            ]
        )
        by_length = np.argsort(distances[np.arange(size), outside], kind="stable")
        bridges = by_length[np.unique(piece_of[by_length], return_index=True)[1]]
        tails, heads = np.concatenate([tails, bridges]), np.concatenate([heads, outside[bridges]])


def adjacency(distances: Array, count: int) -> sparse.csr_array:
    """The neighbour graph with weight 1 on every edge."""
    return (neighbour_graph(distances, count) > 0).astype(np.float64)


def geodesics(graph: sparse.csr_array) -> Array:
    """float32 (n, n): the lengths of the shortest paths."""
    lengths = np.empty(graph.shape, np.float32)
    for rows in row_blocks(len(lengths)):
        lengths[rows] = dijkstra(graph, indices=np.arange(rows.start, rows.stop))
    return lengths
