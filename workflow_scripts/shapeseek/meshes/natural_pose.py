"""The pose in which a person would draw a shape: along its flat faces if it is boxy, else along its principal axes."""

from functools import lru_cache

from shapeseek.core.arrays import Array
from shapeseek.meshes.pose import principal_pose
from shapeseek.meshes.rectilinearity import rectilinearity
from shapeseek.meshes.shape import Shape

_BOXY = 0.45  # a shape of greater rectilinearity is boxy; a cylinder has 0.54, and animals about 0.1


def natural_pose(shape: Shape) -> Shape:
    """The shape centred, scaled and aligned with the coordinate axes.

    A boxy mesh is aligned by the normals of its faces, because principal axes can be tilted against them, as those of a
    chair are. Any other shape is aligned by its principal axes.
    """
    return _squared(shape)[0]


def box_axes(shape: Shape) -> Array | None:
    """(3, 3): as rows, the three perpendicular directions that a boxy mesh's faces face. None for any other shape."""
    return _squared(shape)[1]


@lru_cache(maxsize=1)  # several descriptors need this for the same shape, one after another
def _squared(shape: Shape) -> tuple[Shape, Array | None]:
    posed, _, axes = principal_pose(shape)
    measure, rotation = (0, axes) if posed.is_cloud else rectilinearity(posed)
    return (Shape(posed.vertices @ rotation.T, posed.faces), rotation @ axes.T) if measure > _BOXY else (posed, None)
