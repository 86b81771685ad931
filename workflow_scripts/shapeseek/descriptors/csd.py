"""CSD: seven scalar attributes of a surface (Wang et al., section 3.1.1)."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.descriptors.convexity import projection_convexity, volume_convexity
from shapeseek.geometry.voxels import box_counting_dimension, discrete_compactness, shell_cells, solid_cells
from shapeseek.meshes.pose import principal_pose
from shapeseek.meshes.rectilinearity import rectilinearity
from shapeseek.meshes.shape import Shape

_TIED_VARIANCES = 1e-4


def csd(shape: Shape) -> Array:
    """(7,): two eccentricities, rectilinearity, volume and projection convexity, compactness and fractal dimension.

    Invariant to translation, rotation, scale and the direction of normals.
    """
    shape.require_surface("CSD")
    shape, variances, _ = principal_pose(shape)
    rectilinear, rotation = rectilinearity(shape)
    # Where variances tie, as on a cube, the principal axes are arbitrary, and the voxels would vary with the pose.
    axes_are_arbitrary = (-np.diff(variances)).min() < _TIED_VARIANCES * variances[1]
    shell = shell_cells(Shape(shape.vertices @ rotation.T, shape.faces) if axes_are_arbitrary else shape)
    solid = solid_cells(shell)
    eccentricities = np.sqrt(variances[1:] / variances[0])
    convexities = volume_convexity(shape, solid), projection_convexity(shape, rotation)
    voxel_measures = discrete_compactness(solid), box_counting_dimension(shell)
    return np.array([*eccentricities, rectilinear, *convexities, *voxel_measures])
