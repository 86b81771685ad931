"""A descriptor that misbehaves as a native library might, by the number of the shape's faces."""

import ctypes
import time

import numpy as np


def describe(shape):
    faces = len(shape.faces)
    if faces == 4:
        ctypes.string_at(0)
    if faces == 2:
        time.sleep(600)
    if faces == 20:
        raise RuntimeError("no convergence")
    return np.array([np.nan if faces == 80 else faces])
