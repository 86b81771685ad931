"""From distances to ranked lists."""

from collections.abc import Callable, Iterator

import numpy as np

from shapeseek.arrays import Array

Distances = Callable[[Array], Array]  # from the numbers of some queries (Q,) to their rows of the matrix (Q, N)

_BLOCK_ENTRIES = 2**22


def ranked(distances: Array, generator: np.random.Generator | None) -> Array:
    """(Q, N): the items, nearest first. Ties fall by a shuffle drawn afresh for each query or, without one, by index.

    File order follows the classes, so index order would flatter or punish any code with many ties.
    """
    if generator is None:
        return np.argsort(distances, axis=1, kind="stable")
    shuffle = generator.permuted(np.broadcast_to(np.arange(distances.shape[1]), distances.shape), axis=1)
    order = np.argsort(np.take_along_axis(distances, shuffle, axis=1), axis=1, kind="stable")
    return np.take_along_axis(shuffle, order, axis=1)


def rankings(
    distances: Distances, queries: Array, items: int, seed: int | None, *, among_items: bool = True
) -> Iterator[tuple[Array, Array]]:
    """Blocks of (query numbers, their ranked items). A query that is `among_items` is left out of its own list."""
    generator = None if seed is None else np.random.default_rng(seed)
    size = max(1, _BLOCK_ENTRIES // items)
    for first in range(0, len(queries), size):
        block = queries[first : first + size]
        order = ranked(distances(block), generator)
        yield block, order[order != block[:, None]].reshape(len(block), items - 1) if among_items else order
