"""Computing a shape's record of size and moments, which `geometry.measures` defines."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.measures import MEASURES
from shapeseek.geometry.moments import mesh_signature, moments
from shapeseek.geometry.volume import enclosed_volume
from shapeseek.meshes.dimensions import dimensions
from shapeseek.meshes.shape import Shape


def measure(shape: Shape, with_size: bool = True) -> Array:
    """The shape's record, as an array of shape () and dtype `MEASURES`.

    The area, volume and dimensions of a CAD part are those of its exact surfaces.
    Without `with_size`, they stay zero. They take longest, and `is_same_mesh` needs none.
    """
    found, record = moments(shape), np.zeros((), MEASURES)
    record["vertices"], record["faces"] = len(shape.vertices), len(shape.faces)
    record["unit"], record["radius"], record["proportions"] = shape.unit or np.nan, found.radius, found.proportions
    if with_size and (exact := shape.exact):
        record["area"], record["dimensions"] = exact.area, exact.dimensions
        record["volume"] = enclosed_volume(shape) if np.isnan(exact.volume) else exact.volume
    elif with_size:
        record["area"], record["volume"] = shape.areas.sum(), enclosed_volume(shape)
        record["dimensions"] = dimensions(shape)
    record["signature"], record["handedness"] = mesh_signature(found.normalised(shape))
    return record
