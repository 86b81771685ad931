"""Arrays as few bytes, without loss."""

import zlib

import numpy as np

from shapeseek.core.arrays import Array


def packed(values: Array) -> bytes:
    """The 8-byte numbers of an array, compressed. All first bytes come first, then all second ones, and so on."""
    return zlib.compress(
        np.ascontiguousarray(values, values.dtype.newbyteorder("<")).view("u1").reshape(-1, 8).T.tobytes(), 1
    )


def unpacked(data: bytes, dtype: str) -> Array:
    """(n,): the reverse of `packed`, for the dtype "<f8" or "<i8". Raises `zlib.error` if the data is damaged."""
    return np.frombuffer(zlib.decompress(data), "u1").reshape(8, -1).T.copy().view(dtype).ravel()
