"""Where a scene puts its nodes, when each node places others, perhaps many times and to any depth."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.limits import check_placements

Node = TypeVar("Node", bound=Hashable)
_DEFAULT_NAME = re.compile(r"(mesh|meshes|geometry|object|cube|cylinder|sphere|plane|circle)?[\W_\d]*", re.IGNORECASE)


def placements(
    roots: Sequence[tuple[Node, Array]], children_of: Callable[[Node], Sequence[tuple[Node, Array]]]
) -> dict[Node, Array]:
    """The placements (n, 4, 4) of every node that the roots lead to. Each node comes before its children.

    The roots and the children each come with their transform of column vectors. Every node is visited once, however
    many paths lead to it, and the paths are counted against the limit before any matrix is made.
    """
    children = _parents_first([root for root, _ in roots], children_of)
    counts, total = Counter(root for root, _ in roots), 0
    for node, links in children.items():
        total += counts[node]
        check_placements(total)
        for child, _ in links:
            counts[child] += counts[node]
    arriving: dict[Node, list[Array]] = defaultdict(list)
    for root, transform in roots:
        arriving[root].append(transform[None])
    placed = {}
    with np.errstate(all="ignore"):
        for node, links in children.items():
            placed[node] = np.concatenate(arriving.pop(node))
            if not np.isfinite(placed[node]).all():
                raise ShapeError("a transform is not finite")
            for child, transform in links:
                arriving[child].append(placed[node] @ transform)
    return placed


def best_name(of_mesh: str, of_node: str) -> str:
    """A part's name: that of its mesh, or that of its node if a program made up the first, as in Cube.001."""
    return of_node if of_node and _DEFAULT_NAME.fullmatch(of_mesh) else of_mesh


def _parents_first(
    roots: Sequence[Node], children_of: Callable[[Node], Sequence[tuple[Node, Array]]]
) -> dict[Node, Sequence[tuple[Node, Array]]]:
    """The children of each node, in an order that keeps siblings as the file lists them."""
    entered: dict[Node, Sequence[tuple[Node, Array]]] = {}
    finished: dict[Node, Sequence[tuple[Node, Array]]] = {}
    stack = [(root, False) for root in roots]
    while stack:
        node, is_leaving = stack.pop()
        if is_leaving:
            finished[node] = entered.pop(node)
        elif node in entered:
            raise ShapeError("damaged: one of its objects contains itself")
        elif node not in finished:
            entered[node] = children_of(node)
            stack += [(node, True), *((child, False) for child, _ in entered[node])]
    return dict(reversed(finished.items()))
