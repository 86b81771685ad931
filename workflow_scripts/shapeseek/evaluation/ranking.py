"""From distances to ranked lists."""

from collections.abc import Callable, Iterator

import numpy as np

from shapeseek.core.arrays import Array

Distances = Callable[[Array], Array]  # from the numbers of some queries (Q,) to their rows of the matrix (Q, N)

_BLOCK_ENTRIES = 2**25
_SORTED_ENTRIES = 2**16  # at a time, within the processor's cache


def ranked(distances: Array, generator: np.random.Generator | None) -> Array:
    """(Q, N): the items, nearest first. Ties fall by a shuffle drawn afresh for each query or, without one, by index.

    File order follows the classes, so index order would flatter or punish any code with many ties.
    """
    shuffle = np.broadcast_to(np.arange(distances.shape[1]), distances.shape)
    if generator is not None:
        shuffle = generator.permuted(shuffle, axis=1)
    # Sorting numbers is several times faster than a stable argsort. So a distance gives up its last bits, far below
    # its precision, to its place in the shuffle.
    bits = (np.take_along_axis(distances, shuffle, axis=1) + np.float64(0)).view(np.int64)
    places = (1 << distances.shape[1].bit_length()) - 1
    keys = (bits ^ ((bits >> 63) & np.iinfo(np.int64).max)) & ~places | np.arange(distances.shape[1])
    keys.sort(axis=1)
    return np.take_along_axis(shuffle, keys & places, axis=1)


def rankings(
    distances: Distances, queries: Array, items: int, seed: int | None, *, among_items: bool = True
) -> Iterator[tuple[Array, Array]]:
    """Blocks of (query numbers, their ranked items). A query that is `among_items` is left out of its own list."""
    generator = None if seed is None else np.random.default_rng(seed)
    size = max(1, _BLOCK_ENTRIES // items)
    for first in range(0, len(queries), size):
        block = queries[first : first + size]
        rows, step = distances(block), max(1, _SORTED_ENTRIES // items)
        for start in range(0, len(block), step):
            some, order = block[start : start + step], ranked(rows[start : start + step], generator)
            yield some, order[order != some[:, None]].reshape(len(some), items - 1) if among_items else order
