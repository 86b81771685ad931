"""The Fourier descriptor: low frequencies of the signed distance field (Wang et al., section 3.1.3)."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.geometry.distance_field import GRID, distance_field
from shapeseek.meshes.shape import Shape


def fourier(shape: Shape, *, block: int) -> Array:
    """(block,) * 3: the magnitudes of the lowest frequencies, with frequency 0 at index block // 2.

    The field is measured in half-widths of the grid, and frequency 0 is its mean. Invariant to translation, scale
    and the direction of normals, but not to rotation.
    """
    if block > GRID:
        raise ShapeError(f"the block of frequencies can be at most {GRID} wide, not {block}")
    return np.abs(low_frequencies(distance_field(shape), block)) / (GRID / 2)


def low_frequencies(field: Array, block: int) -> Array:
    """complex (block, block, block): the centre of `fftshift(fftn(field, norm="forward"))`, for float32 (n, n, n).

    Only these frequencies are computed, which is less work than the whole transform.
    """
    size = len(field)
    frequencies = np.arange(block) - block // 2
    waves = (np.exp(-2j * np.pi * np.outer(np.arange(size), frequencies) / size) / size).astype(np.complex64)
    # Viewing the complex waves as pairs of floats turns the product of real and complex into one real matrix product.
    along_z = (field.reshape(-1, size) @ waves.view(np.float32)).view(np.complex64).reshape(size, size, block)
    return np.tensordot(waves.T, waves.T @ along_z, axes=1)
