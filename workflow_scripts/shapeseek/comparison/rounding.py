"""How far the rounding of a file's numbers may have moved its vertices, as far as the coordinates themselves show."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape

_SINGLE = float(np.finfo(np.float32).eps)
_MOST_DIGITS = 9  # numbers with more digits are as good as exact
_SAMPLE = 3000
_MANY_DIRECTIONS = 12
# The largest steps that are believed, as shares of a length. The last holds where there is no sign of rounding.
_OF_SIDE, _OF_USUAL_EDGE, _OF_SHORTEST_EDGE, _UNPROVEN = 1e-3, 0.02, 2e-3, 1e-4


def rounding_error(shape: Shape) -> float:
    """The largest distance, in the file's units, from a vertex to where it would be if nothing had been rounded."""
    side = float(np.ptp(shape.bounds(), axis=0).max())
    values = np.abs(shape.vertices[:: -(-len(shape.vertices) // _SAMPLE)]).ravel()
    values, largest = values[values > 1e-9 * side], float(np.abs(shape.bounds()).max())
    if len(values) == 0 or shape.exact:
        return 0.0
    is_single = largest < 1e38 and bool((values.astype(np.float32) == values).all())
    step = _decimal_step(values, largest, _SINGLE if is_single else 1e-14)
    if step > _SINGLE * largest:
        step = _believed(step, shape, side)
    return np.sqrt(3) / 2 * max(step, is_single * min(_SINGLE * largest, _OF_SIDE * side))


def _decimal_step(values: Array, largest: float, noise: float) -> float:
    """The step of the last digit of the largest value, if all have few decimals or few significant digits. Else 0.

    `noise` is the relative error with which the numbers of the text were stored.
    """
    top, decades = np.floor(np.log10(largest)), np.floor(np.log10(values))
    digits = np.arange(1, _MOST_DIGITS + 1)

    def step(leading: Array) -> float:
        multiples = (values / 10.0**leading) * 10.0 ** (digits[:, None] - 1)
        fits = (np.abs(multiples - np.rint(multiples)) <= noise * multiples).all(axis=1) & (noise * 10.0**digits < 1.5)
        return float(10.0 ** (top + 1 - digits[fits.argmax()])) if fits.any() else 0.0

    fixed, floating = step(top), step(decades)
    # With a fixed number of decimals, one round value at the top makes the significant digits look one fewer.
    return fixed if fixed > floating / 11 else floating


def _believed(step: float, shape: Shape, side: float) -> float:
    """How much of a decimal step can be taken for rounding, and not for the round numbers that a designer has chosen.

    Nobody draws a curve on a grid, so a mesh whose faces look in many directions was rounded, unless the grid is as
    coarse as the faces. So was a simple shape that stands askew on a fine grid. A plate of 300 × 200 × 1.2, however, is
    not known only to within 0.1. `side` is the longest side of the bounding box.
    """
    if shape.is_cloud:
        return min(step, (_OF_SIDE if step < 1 else _UNPROVEN) * side)
    some = slice(None, None, -(-len(shape.faces) // _SAMPLE))
    corners = shape.vertices[shape.faces[some]]
    edges = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).min(axis=1)
    normals = shape.area_vectors[some] / shape.areas[some, None]
    if step < 1 and len(np.unique(np.rint(50 * np.abs(normals @ (0.27, 0.53, 0.8))))) >= _MANY_DIRECTIONS:
        return min(step, _OF_USUAL_EDGE * float(np.median(edges)), _OF_SIDE * side)
    is_askew = np.abs(normals).max() < 1 - 1e-6
    return step if is_askew and step <= _OF_SHORTEST_EDGE * edges.min() else min(step, _UNPROVEN * float(edges.min()))
