"""How close a match is, whatever else the collection holds.

A method's distance adapts to the collection, so among washers alone two washers can be far apart. Closeness therefore
goes by the plain cosine distance of one descriptor, the yardstick, against fixed limits.
"""

from typing import Literal

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.index.grades import GRADES
from shapeseek.search.distances import unit_rows

Closeness = Literal["same", "close", "fair", "weak"]
_SKETCH = 256


def sketching(length: int) -> Array:
    """(length, at most 256): a projection that keeps distances to within about 5%."""
    if length <= _SKETCH:
        return np.eye(length, dtype=np.float32)
    return np.linalg.qr(np.random.default_rng(0).standard_normal((length, _SKETCH))).Q.astype(np.float32)


def sketches(values: Array, projection: Array) -> Array:
    return unit_rows(values.reshape(len(values), -1) @ projection).astype(np.float16)


def closeness(yardstick: str, query: Array, matches: Array) -> list[Closeness]:
    """From unit vectors (d,) and (n, d)."""
    distances = np.square(matches.astype(np.float32) - query).sum(axis=1) / 2
    close, fair = GRADES[yardstick]
    return ["close" if distance <= close else "fair" if distance <= fair else "weak" for distance in distances]
