"""From distances to ranked lists."""

from collections.abc import Callable, Iterator

import numpy as np

from shapeseek.core.arrays import Array

Distances = Callable[[Array], Array]  # from the numbers of some queries (Q,) to their rows of the matrix (Q, N)

_BLOCK_ENTRIES = 2**25
_SORTED_ENTRIES = 2**16  # this many distances are sorted at a time, so that they fit in the processor's cache


def ranked(distances: Array, generator: np.random.Generator | None) -> Array:
    """(Q, N): the numbers of the items for each row of `distances` (Q, N), nearest first.

    Ties are broken by a shuffle that `generator` draws afresh for each query, or by index if it is None. Files are
    ordered by class, so breaking ties by index would bias the scores of any code that has many ties.
    """
    shuffle = np.broadcast_to(np.arange(distances.shape[1]), distances.shape)
    if generator is not None:
        shuffle = generator.permuted(shuffle, axis=1)
    # Sorting integers is several times faster than a stable argsort. So each distance becomes an integer key, whose
    # last bits, far below the distance's precision, are replaced by the item's position in the shuffle.
    bits = (np.take_along_axis(distances, shuffle, axis=1) + np.float64(0)).view(np.int64)
    places = (1 << distances.shape[1].bit_length()) - 1
    keys = (bits ^ ((bits >> 63) & np.iinfo(np.int64).max)) & ~places | np.arange(distances.shape[1])
    keys.sort(axis=1)
    return np.take_along_axis(shuffle, keys & places, axis=1)


def rankings(
    distances: Distances, queries: Array, items: int, seed: int | None, *, among_items: bool = True
) -> Iterator[tuple[Array, Array]]:
    """Yield blocks of query numbers (B,) and their ranked lists (B, items), with ties shuffled by `seed` if given.

    If the queries are `among_items`, each is left out of its own list, which then has `items` − 1 entries.
    """
    generator = None if seed is None else np.random.default_rng(seed)
    size = max(1, _BLOCK_ENTRIES // items)
    for first in range(0, len(queries), size):
        block = queries[first : first + size]
        rows, step = distances(block), max(1, _SORTED_ENTRIES // items)
        for start in range(0, len(block), step):
            some, order = block[start : start + step], ranked(rows[start : start + step], generator)
            yield some, order[order != some[:, None]].reshape(len(some), items - 1) if among_items else order
