"""Neighbourhood graphs over a sample.

We keep these beside scikit-learn's because they join a graph that falls into pieces, and because on long descriptors
our search for neighbours is about three times as fast.
"""

import heapq

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel
from shapeseek.reduction.sample import Sample

_BLOCK = 512
_BRIDGE_TRIALS = 200  # points of each piece of a large sample
_FAR = np.float32(1e37)


def row_blocks(count: int) -> list[slice]:
    """Slices that cover `count` rows, so that a large matrix can be worked on a little at a time."""
    return [slice(first, min(first + _BLOCK, count)) for first in range(0, count, _BLOCK)]


def neighbour_graph(sample: Sample, count: int) -> sparse.csr_array:
    """(n, n): the symmetric nearest-neighbour graph, weighted by distance. Shortest edges join its pieces."""
    size = len(sample)
    neighbours, distances = sample.nearest(count)
    edges = [(np.repeat(np.arange(size), neighbours.shape[1]), neighbours.ravel(), distances.ravel())]
    while True:
        tails, heads, lengths = map(np.concatenate, zip(*edges, strict=True))
        # Equal shapes are at distance zero, which a sparse matrix would take for no edge.
        graph = sparse.csr_array((np.maximum(lengths.astype(np.float64), 1e-30), (tails, heads)), shape=(size, size))
        graph = graph.maximum(graph.T)
        pieces, piece_of = connected_components(graph, directed=False)
        if pieces == 1:
            return graph
        edges.append(_bridges(sample, piece_of))


def adjacency(sample: Sample, count: int) -> sparse.csr_array:
    """(n, n): the neighbour graph with weight 1 on every edge."""
    return (neighbour_graph(sample, count) > 0).astype(np.float64)


def geodesics(graph: sparse.csr_array, sources: Array | None = None) -> Array:
    """float32 (sources, n): the lengths of the shortest paths, by default from every point."""
    sources = np.arange(graph.shape[0]) if sources is None else sources
    hubs_first = np.argsort(-np.diff(graph.indptr)[sources], kind="stable")
    starts, heads = graph.indptr.astype(np.int64), graph.indices.astype(np.int64)
    return _shortest_paths(starts, heads, graph.data.astype(np.float32), sources, hubs_first)


def _bridges(sample: Sample, piece_of: Array) -> tuple[Array, Array, Array]:
    """The shortest edge out of each piece."""
    tails = np.arange(len(sample))
    if sample.is_large:
        draws = np.random.default_rng(0).random(len(tails))
        tails = np.flatnonzero(draws * np.bincount(piece_of)[piece_of] < _BRIDGE_TRIALS)
    found = []
    for rows in sample.blocks(tails):
        block = np.where(piece_of[rows, None] == piece_of, np.inf, sample.between(rows))
        found.append((block.argmin(axis=1), block.min(axis=1)))
    heads, lengths = map(np.concatenate, zip(*found, strict=True))
    by_length = np.argsort(lengths, kind="stable")
    best = by_length[np.unique(piece_of[tails[by_length]], return_index=True)[1]]
    return tails[best], heads[best], lengths[best]


@vector_kernel
def _shortest_paths(starts: Array, heads: Array, weights: Array, sources: Array, order: Array) -> Array:
    """Dijkstra's method, but a search that reaches an earlier source takes over its whole row and goes no farther."""
    size = len(starts) - 1
    lengths, finished = np.full((len(sources), size), _FAR), np.full(size, -1)
    for number in order:
        row, queue = lengths[number], [(np.float32(0), sources[number])]
        row[sources[number]] = 0
        while queue:
            length, node = heapq.heappop(queue)
            if length > row[node]:
                continue
            if finished[node] >= 0:
                onward = lengths[finished[node]]
                for other in range(size):
                    row[other] = min(row[other], length + onward[other])
                continue
            for edge in range(starts[node], starts[node + 1]):
                if length + weights[edge] < row[heads[edge]]:
                    row[heads[edge]] = length + weights[edge]
                    heapq.heappush(queue, (row[heads[edge]], heads[edge]))
        finished[sources[number]] = number
    return lengths
