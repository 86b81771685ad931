"""The spherical-harmonic descriptor (Kazhdan et al. 2003)."""

from functools import cache

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.special import sph_harm_y

from shapeseek.core.arrays import Array
from shapeseek.geometry.distance_transform import distance_transform
from shapeseek.geometry.rasterisation import FAR, touched_cells
from shapeseek.meshes.pose import principal_pose
from shapeseek.meshes.shape import Shape

_GRID = 64
_RADII = np.arange(_GRID // 2) + 0.5
_DEGREES = 16
_COSINES, _WEIGHTS = np.polynomial.legendre.leggauss(_GRID)


def spherical_harmonics(shape: Shape) -> Array:
    """(512,), of unit length: the energies of 16 harmonic degrees on each of 32 concentric spheres.

    The function that is expanded on the spheres is a Gaussian of the distance to the surface. Invariant to rotation,
    translation, scale and the direction of normals.
    """
    shape.require_surface("the spherical-harmonic descriptor")
    # The energies are invariant to rotation, but the voxels are not. Posing the shape first makes them the same too.
    shape, variances, _ = principal_pose(shape)
    vertices = shape.vertices * (_GRID / 4 / np.sqrt(variances.sum())) + (_GRID - 1) / 2 + 1e-4
    cells = np.argwhere(touched_cells(vertices, shape.faces, _GRID)).astype(np.float32, order="C")
    field = np.exp(-(distance_transform(cells, np.full((_GRID,) * 3, FAR, np.float32)) ** 2) / 16)
    samples = map_coordinates(field, _sample_positions(), order=1, mode="nearest", prefilter=False)
    energies = degree_energies(samples * _RADII[:, None, None])
    return energies.ravel() / np.linalg.norm(energies)


def sphere_directions() -> Array:
    """(3, 64, 64): the x, y and z of unit vectors at 64 Gauss–Legendre latitudes and 64 evenly spaced longitudes."""
    sines, longitudes = np.sqrt(1 - _COSINES**2)[:, None], np.arange(_GRID) * 2 * np.pi / _GRID
    return np.array(np.broadcast_arrays(sines * np.cos(longitudes), sines * np.sin(longitudes), _COSINES[:, None]))


def degree_energies(samples: Array) -> Array:
    """(spheres, 16): √(Σ_m |c_lm|²) of real functions sampled (spheres, 64, 64) at `sphere_directions`."""
    around = np.fft.rfft(samples)[:, :, :_DEGREES].transpose(2, 0, 1) * (2 * np.pi / _GRID)
    powers = np.abs(around @ _legendre()) ** 2
    return np.sqrt(2 * powers.sum(axis=0) - powers[0])  # the orders −m and m have the same power


@cache
def _sample_positions() -> Array:
    return sphere_directions()[:, None] * _RADII[:, None, None] + (_GRID - 1) / 2


@cache
def _legendre() -> Array:
    """(order, latitude, degree): the normalised associated Legendre functions, times the quadrature's weights."""
    numbers = np.arange(_DEGREES)
    return sph_harm_y(numbers, numbers[:, None, None], np.arccos(_COSINES)[:, None], 0.0).real * _WEIGHTS[:, None]
