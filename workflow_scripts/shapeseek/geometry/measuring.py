"""Computing a shape's record of size and moments, which `geometry.measures` defines."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.volume import enclosed_volume
from shapeseek.geometry.dimensions import dimensions
from shapeseek.geometry.measures import MEASURES
from shapeseek.geometry.moments import mesh_signature, moments
from shapeseek.meshes.shape import Shape


def measure(shape: Shape) -> Array:
    """The shape's record, as an array of shape () and dtype `MEASURES`."""
    found, record = moments(shape), np.zeros((), MEASURES)
    record["vertices"], record["faces"] = len(shape.vertices), len(shape.faces)
    record["unit"], record["radius"], record["proportions"] = shape.unit or np.nan, found.radius, found.proportions
    record["area"], record["volume"], record["dimensions"] = (
        shape.areas.sum(),
        enclosed_volume(shape),
        dimensions(shape),
    )
    record["signature"], record["handedness"] = mesh_signature(found.normalised(shape))
    return record
