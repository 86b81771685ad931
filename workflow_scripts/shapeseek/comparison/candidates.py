"""The shapes that their stored measures cannot tell from a given one. This module needs only NumPy.

Measures come from a mesh, so they change with its tessellation. The limits here allow for the coarsest that the
comparison accepts, which draws a circle with ten sides and so loses 5% of its width and 6.5% of its area.
"""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.measures import is_same_mesh, size_ratios

# How far each of the `traits` can differ between two tessellations of a part, and between a mesh and a decimated copy.
LIMITS = np.array([0.08, 0.06, 0.06, 0.06, 0.015, 0.015, 0.06, 0.5])
DECIMATED_LIMITS = np.array([0.5, 0.15, 0.25, 0.4, 0.1, 0.1, 0.3, 0.5])
SIZE_LIMIT = 0.07  # the same for the logarithm of the radius
THIN = 0.005  # added to each spread, relative to the radius, so that rounding cannot double that of a flat shape
COARSER = 0.8  # a decimated copy has at most this share of the faces


def traits(measures: Array) -> Array:
    """(..., 8): numbers of each record that depend on neither pose nor size.

    They are the logarithms of the area and of the three spreads, the third and the fourth moment, the logarithm of the
    reach, and 1 for a point cloud. On the logarithmic scale, a thin direction counts as much as a long one.
    """
    found = measures["proportions"]
    is_cloud = (measures["faces"] == 0)[..., None]
    return np.concatenate([4 * found[..., 6:], np.log(found[..., :3] + THIN), found[..., 3:6], is_cloud], axis=-1)


def widening(measures: Array, tolerance: float) -> Array:
    """(..., 8): how much more each trait can differ if the surface may move by a share `tolerance` of the diameter."""
    found = measures["proportions"]
    shift = 2 * tolerance * np.exp(found[..., 5:6])
    spreads = np.log1p(shift / (found[..., :3] + THIN))
    return np.concatenate([4 * spreads[..., 1:2], spreads + shift, shift, shift, 2 * shift, 0 * shift], axis=-1)


def candidates(measures: Array, record: Array, *, related: bool, tolerance: float = 0.0) -> Array:
    """The rows of `measures` that may hold the same shape as `record`, or if `related` any copy of it, likeliest first.

    The rows that may hold the same shape come first, then those that may be scaled, and last those that can only be
    decimated. Among equals, the one whose measures are nearest comes first.
    """
    own, extra = traits(record), widening(record, tolerance)
    widest = (DECIMATED_LIMITS if related else LIMITS) + extra
    # Two single columns rule out most rows, before any whole record is read.
    columns = measures["proportions"]
    rows = np.flatnonzero(np.abs(columns[:, 6] - record["proportions"][6]) <= widest[0] / 4)
    rows = rows[np.abs(np.log(columns[rows, 2] + THIN) - own[3]) <= widest[3]]
    near = measures.take(rows)
    gaps, sizes = np.abs(traits(near) - own), np.abs(np.log(size_ratios(near, record)))
    is_alike = (gaps <= LIMITS + extra).all(axis=1)
    is_same = is_alike & (sizes <= SIZE_LIMIT + extra[6])
    is_kept = is_same
    if related:
        fewer, more = np.minimum(near["faces"], record["faces"]), np.maximum(near["faces"], record["faces"])
        is_kept = is_alike | ((gaps <= widest).all(axis=1) & (fewer > 0) & (fewer <= COARSER * more))
    order = np.lexsort((remoteness(near, record) + sizes * is_same / SIZE_LIMIT, ~is_same, ~is_alike))
    return rows[order[is_kept[order]]]


def remoteness(measures: Array, record: Array) -> Array:
    """(n,): how far the traits of each record are from those of `record`, in multiples of their limits.

    Among records whose traits are equal, the very same mesh is nearest. Another mesh with as many faces is
    farthest, since it is likely a mirror image or a revision, while one with other faces may be another export.
    """
    gaps = (np.abs(traits(measures) - traits(record)) / LIMITS).sum(axis=1)
    return gaps + 0.01 * ~is_same_mesh(measures, record) * (1 + (measures["faces"] == record["faces"]))
