"""The logarithm of a descriptor's magnitudes, which both Wang et al.'s networks and their baselines may take."""

import numpy as np

from shapeseek.core.arrays import Array

_FLOOR = 1e-4  # of the mean magnitude


def logarithm_floor(training: Array) -> float:
    """The amount to add to each magnitude first, so that a zero has a logarithm. `training` is (n, ...)."""
    return max(_FLOOR * float(np.abs(training).mean()), float(np.finfo(np.float32).tiny))
