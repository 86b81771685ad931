"""Exact moments of a shape, which do not depend on its pose.

Copies have nearly equal moments, so a shape's copies can be found without comparing it with every other shape.
"""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel
from shapeseek.meshes.shape import Shape

# Dunavant's six-point quadrature rule for triangles, exact to the fourth degree. Each row stands for three points, and
# holds the barycentric coordinate that occurs twice in them, and their weight.
_RULE = np.array([[0.445948490915965, 0.223381589678011], [0.091576213509771, 0.109951743655322]])


@dataclass(frozen=True)
class Moments:
    """A shape's centre, size and principal axes, and seven numbers that describe its proportions.

    The proportions do not depend on pose, scale, mirroring or tessellation. They are all relative to `radius`: the
    standard deviations along the three axes, a third and a fourth moment, and, on a logarithmic scale, the distance of
    the farthest vertex and the area (0 for a cloud).
    """

    centre: Array  # (3,): the centroid of the surface, or of a cloud's points
    radius: float  # the root mean square distance from the centre
    axes: Array  # (3, 3): the principal axes as columns, longest first, right-handed
    proportions: Array  # (7,)

    def normalised(self, shape: Shape) -> Shape:
        """The shape centred, rotated into its principal axes and scaled to a `radius` of 1."""
        return Shape((shape.vertices - self.centre) @ (self.axes / self.radius), shape.faces)


def moments(shape: Shape) -> Moments:
    """The moments of a mesh, integrated over its surface, or those of a cloud's points."""
    low, high = shape.bounds()
    middle, side = (low + high) / 2, (high - low).max()
    points = (shape.vertices - middle) / side
    faces = np.repeat(np.arange(len(points)), 3).reshape(-1, 3) if shape.is_cloud else shape.faces
    weights = np.ones(len(points)) if shape.is_cloud else shape.areas / side**2
    centre = np.bincount(faces.ravel(), np.repeat(weights, 3), len(points)) @ points / (3 * weights.sum())
    points -= centre
    second, third, fourth = _integrate(points, faces, weights / weights.sum(), _RULE)
    variances, axes = np.linalg.eigh(second)
    radius = np.sqrt(variances.sum())
    proportions = [
        *np.sqrt(np.maximum(variances[::-1], 0)) / radius,
        np.linalg.norm(third) / radius**3 / 3,
        fourth**0.25 / radius,
        np.log(np.einsum("ij,ij->i", points, points).max() / radius**2) / 2,
        0 if shape.is_cloud else np.log(weights.sum() / radius**2) / 4,
    ]
    axes = axes[:, ::-1] * np.sign(np.linalg.det(axes[:, ::-1]))
    return Moments(middle + centre * side, float(radius * side), axes, np.array(proportions))


def mesh_signature(normalised: Shape) -> tuple[Array, Array]:
    """The signature (8,) and the handedness (2,) of a shape that `Moments.normalised` has returned.

    The signature consists of moments of the vertices. Small features have many vertices and little area, so it tells
    apart parts whose proportions agree. The two numbers of the handedness change sign when the shape is mirrored.
    """
    points = normalised.vertices
    radii = np.sqrt(np.einsum("ij,ij->i", points, points))
    spreads = np.sqrt(np.maximum(np.linalg.eigvalsh(points.T @ points / len(points)), 0))
    pulls = np.array([np.cos(turns * radii) @ points for turns in (0, 1.5, 3)]) / len(points)
    lengths = np.linalg.norm(pulls, axis=1)
    signature = [*spreads, *lengths / (1, 2, 4), radii.mean(), np.sin(3 * radii).mean() / 3]
    handedness = [np.linalg.det(pulls / (lengths[:, None] + 3e-3)), _twist(points, normalised.faces, radii)]
    return np.array(signature), np.array(handedness)


@vector_kernel
def _integrate(points: Array, faces: Array, weights: Array, rule: Array) -> tuple[Array, Array, float]:
    """The means of x xᵀ, of |x|² x and of |x|⁴."""
    second, third, fourth, x = np.zeros((3, 3)), np.zeros(3), 0.0, np.empty(3)
    for face in range(len(faces)):
        for node in range(6):
            twice, weight = rule[node // 3, 0], rule[node // 3, 1] * weights[face]
            a, b, c = faces[face, node % 3], faces[face, (node + 1) % 3], faces[face, (node + 2) % 3]
            for i in range(3):
                x[i] = (1 - 2 * twice) * points[a, i] + twice * (points[b, i] + points[c, i])
            square = x[0] ** 2 + x[1] ** 2 + x[2] ** 2
            fourth += weight * square * square
            for i in range(3):
                third[i] += weight * square * x[i]
                for j in range(3):
                    second[i, j] += weight * x[i] * x[j]
    return second, third, fourth


@vector_kernel
def _twist(points: Array, faces: Array, radii: Array) -> float:
    """A sum over the faces that changes sign when the mesh is mirrored.

    Each face's term is a signed volume times a product of differences between its corners' radii. Both factors change
    sign when two corners swap, so the direction of the face's normal does not matter.
    """
    total, scale = 0.0, 1e-300
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        volume = edges = 0.0
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            volume += points[a, i] * (points[b, j] * points[c, k] - points[b, k] * points[c, j])
            edges += (points[a, i] - points[b, i]) ** 2 + (points[b, i] - points[c, i]) ** 2
            edges += (points[c, i] - points[a, i]) ** 2
        term = volume * (radii[a] - radii[b]) * (radii[b] - radii[c]) * (radii[c] - radii[a])
        total += term
        scale += term**2 + (1e-4 * edges**2) ** 2  # the second summand keeps rounding noise near zero
    return total / np.sqrt(scale)
