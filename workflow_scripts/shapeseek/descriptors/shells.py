"""A descriptor that uses only the positions of points, so that a mesh and a point cloud of it get the same one."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape

_POINTS = 16384
_SHELLS, _DEGREES = 8, 13
_REACH = 2.1  # the radius of the outermost shell, in root mean square radii
_DAMPING = 0.06  # higher degrees get less weight, because sampling noise grows with the degree


def shells(shape: Shape) -> Array:
    """(468,), of unit length. Invariant to rotation, mirroring, translation and scale.

    Each point is shared between the nearest of 8 concentric shells, and each shell is expanded in spherical harmonics
    of 13 degrees. For each degree, the inner products between the shells' coefficients form an 8 × 8 matrix that is
    invariant to rotation. The descriptor holds the upper triangle of each matrix's square root, because the root
    changes no faster than the coefficients do.
    """
    shape = shape.fitted()
    points = shape.vertices if shape.is_cloud else surface_points(shape, _POINTS)[0]
    points = points - points.mean(axis=0)
    coefficients = _expand(points / np.sqrt(np.einsum("ij,ij->", points, points) / len(points)), _SHELLS, _DEGREES)
    axes, strengths, _ = np.linalg.svd(coefficients, full_matrices=False)
    damping = np.exp(-_DAMPING * np.arange(_DEGREES))[:, None, None]
    roots = (axes * strengths[:, None]) @ axes.transpose(0, 2, 1) * damping
    rows, columns = np.triu_indices(_SHELLS)
    values = (roots[:, rows, columns] * np.where(rows == columns, 1, np.sqrt(2))).ravel()
    return values / np.linalg.norm(values)


@vector_kernel
def _expand(points: Array, shells: int, degrees: int) -> Array:
    """(degrees, shells, 2 × degrees): each shell's coefficients, by the recurrence for Schmidt's harmonics.

    These are the semi-normalised harmonics. The last axis holds the cosine and the sine term of each order.
    """
    sums, harmonics = np.zeros((shells, degrees * 2 * degrees)), np.zeros((degrees, 2 * degrees))
    flat, factors = harmonics.reshape(-1), np.zeros((degrees, degrees, 2))
    for m in range(degrees):
        factors[m, m, 0] = np.sqrt((2 * m + 1) / (2 * m + 2)) if m else 1.0
        for n in range(m + 1, degrees):
            factors[n, m, 0] = (2 * n - 1) / np.sqrt(n * n - m * m)
            factors[n, m, 1] = np.sqrt(((n - 1) ** 2 - m * m) / (n * n - m * m))
    for point in points:
        radius = np.sqrt(point[0] ** 2 + point[1] ** 2 + point[2] ** 2)
        x, y, z = point[0] / (radius + 1e-12), point[1] / (radius + 1e-12), point[2] / (radius + 1e-12)
        cosine, sine = 1.0, 0.0
        for m in range(degrees):
            before, now = 0.0, 1.0
            for n in range(m, degrees):
                if n > m:
                    before, now = now, factors[n, m, 0] * z * now - factors[n, m, 1] * before
                harmonics[n, 2 * m], harmonics[n, 2 * m + 1] = now * cosine, now * sine
            cosine, sine = factors[m, m, 0] * (cosine * x - sine * y), factors[m, m, 0] * (sine * x + cosine * y)
        place = min(radius / _REACH * shells, shells - 1e-9)  # shell s lies at s + 1; the centre has no shell
        outer, share = int(place), place - int(place)
        for i in range(len(flat)):
            sums[outer, i] += share * flat[i]
        if outer:
            for i in range(len(flat)):
                sums[outer - 1, i] += (1 - share) * flat[i]
    return np.ascontiguousarray(sums.reshape(shells, degrees, 2 * degrees).transpose(1, 0, 2))
