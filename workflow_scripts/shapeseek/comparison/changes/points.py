"""Small operations on arrays of points and of poses, which the other modules of this package share."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import Bvh, nearest


def dots(first: Array, second: Array) -> Array:
    """The scalar products along the last axis."""
    return np.einsum("...i,...i->...", first, second)


def moved(points: Array, transform: Array) -> Array:
    """Points (..., 3) under a transform (4, 4)."""
    return points @ transform[:3, :3].T + transform[:3, 3]


def poses_of(turns: Array, shifts: Array) -> Array:
    """(n, 4, 4): the transforms that apply the rotations (n, 3, 3) and then the shifts (n, 3)."""
    poses = np.zeros((len(turns), 4, 4))
    poses[:, :3, :3], poses[:, :3, 3], poses[:, 3, 3] = turns, shifts, 1
    return poses


def inverses(poses: Array) -> Array:
    """(n, 4, 4): the inverses of rigid transforms."""
    turns = poses[:, :3, :3].transpose(0, 2, 1)
    return poses_of(turns, -dots(turns, poses[:, None, :3, 3]))


def distinct(items: Array, step: float) -> Array:
    """The positions, in order, of the items that differ from all before them once they are rounded to `step`."""
    keys = np.rint(items.reshape(len(items), -1) / step) @ np.sqrt(np.arange(items[0].size) + np.pi)
    return np.sort(np.unique(keys, return_index=True)[1])


def locate(points: Array, tree: Bvh) -> tuple[Array, Array]:
    """The vectors (n, 3) that lead to points (n, 3) from their nearest triangles, and the numbers (n,) of those."""
    feet, found = nearest(np.ascontiguousarray(points), tree)
    return points - feet, tree.order[found]


def groups(links: Array, count: int) -> Array:
    """(count,): the number of each item's connected component, where `links` (2, n) join pairs of items."""
    return connected_components(sparse.coo_array((np.ones(links.shape[1]), links), (count, count)), False)[1]


def members(labels: Array) -> list[Array]:
    """The positions at which each label occurs, in the order of the labels."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def stratified(weights: Array, count: int) -> Array:
    """(count,): numbers of items in random order, each about as often as its share of the weights asks."""
    generator, ends = np.random.default_rng(0), np.cumsum(weights)
    places = (np.arange(count) + generator.random(count)) / count * ends[-1]
    return generator.permutation(np.minimum(np.searchsorted(ends, places, side="right"), len(ends) - 1))


def points_within(corners: Array, generator: np.random.Generator) -> Array:
    """(n, 3): a random point in each triangle of `corners` (n, 3, 3)."""
    return np.einsum("ij,ijk->ik", generator.dirichlet(np.ones(3), len(corners)), corners)
