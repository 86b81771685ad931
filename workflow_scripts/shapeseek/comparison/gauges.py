"""A few lengths of a shape, each with a bound on its error, which rule out most pairs without aligning them.

Every shape has four: the square root of its area, and its three spreads. A CAD file also has its exact area, and a
plate has its thickness. The bounds follow from the mesh's own rounding and sag, so they are far tighter than those in
`comparison.candidates`, which must allow for the coarsest mesh.
"""

from typing import TYPE_CHECKING

import numpy as np

from shapeseek.comparison.candidates import THIN
from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel

if TYPE_CHECKING:
    from shapeseek.comparison.surface import Surface

# A gauge is one row of numbers. It starts with the logarithms of the four lengths, in the file's units. Three more runs
# of four say how much sag, rounding and a tolerance of 1 can change those. Single numbers follow.
_BY_SAG, _BY_ROUNDING, _BY_TOLERANCE = 4, 8, 12
_VERTICES, _FACES, _VALENCES, _SQUARED_BENDS, _EXACT_LENGTH = range(16, 21)
_THICKNESS, _THICKNESS_BY_ROUNDING, _THICKNESS_BY_TOLERANCE, _FLAT_SHARE = range(21, 25)
_DOMINANT = 0.6  # the share of the flat area that must face one way, for a shape to have a thickness
_EXACT_ERROR = 4e-4  # of the square root of an area that was integrated over the surfaces of a CAD file
# This share of the sag's effect on the spreads remains between meshes that are tessellated alike, but from other seams.
_LEAST_SHARE = 0.02


def gauge_of(surface: "Surface") -> Array:
    """The gauge of a shape, which does not depend on its pose."""
    shape, spreads, exact = surface.shape, surface.spreads, surface.original.exact
    gauge, radius = np.zeros(_FLAT_SHARE + 1), surface.moments.radius
    gauge[:4] = np.log(radius * np.array([1.0 if shape.is_cloud else np.sqrt(shape.areas.sum()), *(spreads + THIN)]))
    if shape.is_cloud:
        by_distance = np.array([1, *(1 + THIN) / (spreads + THIN)])
    else:
        facets, corners = surface.facets, shape.vertices[shape.faces]
        edges = np.linalg.norm(corners - np.roll(corners, -1, axis=1), axis=2)
        edges *= np.minimum(facets.bends, np.pi / 2)
        squares = np.einsum("ijk,ijk->ik", corners, corners) / 3
        sags = facets.heights
        growth = sags * edges.sum(axis=1) + facets.rim_sag * (edges * facets.is_open).sum(axis=1)
        gauge[_BY_SAG : _BY_SAG + 4] = _changes(surface, squares, growth, sags)
        by_distance = _changes(surface, squares, edges.sum(axis=1), np.ones(len(edges)))
        by_distance[1:] = np.maximum(by_distance[1:], 1 / (spreads + THIN))
        gauge[_VALENCES] = (np.bincount(shape.faces.ravel()).astype(float) ** 3).sum()
        gauge[_SQUARED_BENDS] = facets.curving
    gauge[[_VERTICES, _FACES]] = len(shape.vertices), len(shape.faces)
    gauge[_BY_ROUNDING : _BY_ROUNDING + 4] = by_distance * surface.rounding
    gauge[_BY_TOLERANCE : _BY_TOLERANCE + 4] = by_distance * surface.diameter / 2
    gauge[_EXACT_LENGTH] = np.log(exact.area) / 2 if exact and exact.area > 0 else np.nan
    gauge[_THICKNESS:] = np.nan if shape.is_cloud else _thickness(surface)
    return gauge


def _thickness(surface: "Surface") -> Array:
    """(4,): the last columns of a gauge, or NaN unless the shape lies between two planes of its own, as a washer does.

    Most of its flat area must be parallel to those planes. Their distance depends on no tessellation, so it tells apart
    parts whose other lengths differ by less than the sag.
    """
    shape, facets = surface.shape, surface.facets
    areas = shape.areas * (facets.sag == 0)
    normal = facets.bands[(facets.facet_of == np.bincount(facets.facet_of, areas).argmax()).argmax(), :3]
    heights, noise = shape.vertices @ normal, 8 * surface.rounding
    levels = heights[shape.faces]
    low, high = levels.min(axis=1), levels.max(axis=1)
    level, thickness = areas * (high - low < noise), np.ptp(heights)
    ends = level[low < heights.min() + noise].sum(), level[high > heights.max() - noise].sum()
    if level.sum() <= _DOMINANT * areas.sum() or min(ends) < 0.01 * level.sum() or thickness < 4 * noise:
        return np.full(4, np.nan)
    share, errors = level.sum() / shape.areas.sum(), np.array([noise, surface.diameter]) / thickness
    return np.array([np.log(thickness * surface.moments.radius), *errors, share])


def _changes(surface: "Surface", squares: Array, growth: Array, moves: Array) -> Array:
    """(4,): the relative changes of the lengths if each face moves by `moves` (F,), and gains or loses `growth` (F,).

    When a surface moves along its normals, its area changes at each edge by that distance times the edge's length and
    bend (Steiner's formula). `squares` (F, 3) are the mean squared coordinates of each face's vertices.
    """
    areas, spreads = surface.shape.areas, surface.spreads
    total, mean_move = areas.sum(), np.sqrt(moves**2 @ areas / areas.sum())
    variances = (growth @ squares + growth.sum() * spreads**2) / total
    shifts = np.minimum(variances / (2 * spreads + 1e-300), np.sqrt(variances)) + mean_move
    return np.array([growth.sum() / total / 2, *(shifts + THIN * shifts.sum()) / (spreads + THIN)])


def is_exact(gauges: Array) -> Array:
    """Which of the gauges, one in each row, are those of CAD files."""
    return ~np.isnan(gauges[:, _EXACT_LENGTH])


@kernel
def size_range(one: Array, other: Array, tolerance: float) -> tuple[float, float]:
    """The least and the most that the logarithm of the other shape's size over the one's can be, in the files' numbers.

    If the least is above the most, no scaling makes them one shape. Two meshes that are tessellated alike have the same
    sag, so that cannot explain a difference in their areas.
    """
    low, high, is_alike = -np.inf, np.inf, _is_tessellated_alike(one, other)
    for k in range(4):
        share = _LEAST_SHARE * (k > 0) if is_alike else 1.0
        error = share * (one[_BY_SAG + k] + other[_BY_SAG + k]) + one[_BY_ROUNDING + k] + other[_BY_ROUNDING + k]
        error += tolerance * (one[_BY_TOLERANCE + k] + other[_BY_TOLERANCE + k])
        low, high = max(low, other[k] - one[k] - error), min(high, other[k] - one[k] + error)
    exact = other[_EXACT_LENGTH] - one[_EXACT_LENGTH]
    if not np.isnan(exact):
        error = _EXACT_ERROR + tolerance * (one[_BY_TOLERANCE] + other[_BY_TOLERANCE])
        low, high = max(low, exact - error), min(high, exact + error)
    if abs(np.log(other[_FLAT_SHARE] / one[_FLAT_SHARE])) < 0.1:  # so both have found the same planes
        error = one[_THICKNESS_BY_ROUNDING] + other[_THICKNESS_BY_ROUNDING]
        error += tolerance * (one[_THICKNESS_BY_TOLERANCE] + other[_THICKNESS_BY_TOLERANCE])
        thicker = other[_THICKNESS] - one[_THICKNESS]
        low, high = max(low, thicker - error), min(high, thicker + error)
    return low, high


@kernel
def look_alikes(
    item: int, window: Array, is_eligible: Array, traits: Array, limits: Array, gauges: Array, tolerance: float
) -> Array:
    """(m, 3): the eligible rows in `window` that may hold the shape of row `item` at some size, each with `size_range`.

    The `traits` of the two must also differ by no more than the `limits` of either.
    """
    found, count = np.empty((len(window), 3)), 0
    for row in window:
        is_near = is_eligible[row]
        for k in range(traits.shape[1]):
            if not is_near:
                break
            is_near = abs(traits[row, k] - traits[item, k]) <= min(limits[row, k], limits[item, k])
        if is_near:
            found[count, 0] = row
            found[count, 1], found[count, 2] = size_range(gauges[row], gauges[item], tolerance)
            count += found[count, 1] <= found[count, 2]
    return found[:count]


@kernel
def _is_tessellated_alike(one: Array, other: Array) -> bool:
    """Whether two meshes have the same bends, or are connected in the same way and have nearly the same bends."""
    if one[_VERTICES] != other[_VERTICES] or one[_FACES] != other[_FACES]:
        return False
    change = abs(one[_SQUARED_BENDS] - other[_SQUARED_BENDS]) / (one[_SQUARED_BENDS] + other[_SQUARED_BENDS] + 1e-300)
    if abs(one[_BY_SAG] - other[_BY_SAG]) > 0.1 * (one[_BY_SAG] + other[_BY_SAG]):
        return False
    return change < (0.05 if one[_VALENCES] == other[_VALENCES] else 5e-4)
