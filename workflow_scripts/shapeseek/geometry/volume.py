"""The volume of a watertight mesh, whatever the direction of its normals."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.inside import cast_rays
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

_GRID = 128


def enclosed_volume(shape: Shape) -> float:
    """The volume that a mesh encloses, without its cavities, or NaN unless it is watertight and orientable.

    The result is exact unless bodies overlap. The volume of an overlap is estimated along the lines of a grid.
    """
    links = None if shape.is_cloud else topology(shape)
    if links is None or not (links.watertight and links.orientable):
        return np.nan
    heights = np.einsum("ij,ij->i", shape.vertices[shape.faces[:, 0]] - shape.vertices[0], shape.area_vectors)
    volumes = np.abs(np.bincount(links.component, heights * links.turn)) / 3
    if links.components == 1:
        return float(volumes[0])
    low, high = shape.bounds()
    rays = cast_rays(shape.fitted(_GRID - 2, (_GRID - 1) / 2), links, _GRID)
    overlap = np.median([_overlap(*crossings, rays.weights) for crossings in rays.crossings])
    return float(max(0, volumes @ rays.weights[1:] - overlap * ((high - low).max() / (_GRID - 2)) ** 3))


def _overlap(starts: Array, depths: Array, pieces: Array, weights: Array) -> float:
    """The total length of ray that is counted too often when the volumes of the pieces are simply added up."""
    line = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    order = np.argsort(line * len(weights) + pieces, kind="stable")
    _, first, counts = np.unique((line * len(weights) + pieces)[order], return_index=True, return_counts=True)
    steps = np.empty(len(pieces), np.int64)
    signs = 1 - 2 * ((np.arange(len(pieces)) - np.repeat(first, counts)) % 2)
    steps[order] = signs * np.repeat(1 - counts % 2, counts)
    winding = np.cumsum(steps * weights[pieces])[:-1]
    return float((winding - (winding > 0)) @ np.diff(depths))
