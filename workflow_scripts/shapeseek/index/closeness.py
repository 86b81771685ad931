"""How close a match is, whatever else the collection holds.

A method's distance adapts to the collection, so among washers alone two washers can be far apart. Closeness therefore
goes by the plain cosine distance of one descriptor, against fixed limits.
"""

from typing import Literal

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.descriptors.definition import DescriptorSpec
from shapeseek.index.settings import SHELLS
from shapeseek.retrievers.specs import MethodSpec

Closeness = Literal["same", "close", "fair", "weak"]

# The cosine distances up to which a match is close, and fair. benchmarks/closeness.py chose them on training shapes: a
# shape of another class is seldom within the first limit, and within the second about half the time. The upright views
# have the limits of `views`, scaled by their median distance to the nearest shape.
LIMITS = {
    "views": (0.05, 0.09),
    "upright-views": (0.08, 0.14),
    "four-views": (0.11, 0.19),
    "heat": (1e-4, 3e-4),
    "shapedna": (2.5e-4, 4e-4),
    "shells": (0.02, 0.04),
}


def closeness_descriptor(method: MethodSpec) -> DescriptorSpec:
    """The descriptor that grades a method's matches: the first in `LIMITS` that the index computes for it."""
    specs = {spec.name: spec for spec in (SHELLS, *method.descriptors)}
    return next(specs[name] for name in LIMITS if name in specs)


def grades(descriptor: DescriptorSpec, query: Array, matches: Array) -> list[Closeness]:
    """The grade of each match, from unit vectors (d,) and (n, d) of this descriptor."""
    distances = np.square(matches.astype(np.float32) - query).sum(axis=1) / 2
    close, fair = LIMITS[descriptor.name]
    return ["close" if distance <= close else "fair" if distance <= fair else "weak" for distance in distances]
