"""A small picture of a shape."""

import io

import numpy as np
from PIL import Image

from shapeseek.geometry.rendering import camera, shaded_views
from shapeseek.meshes.shape import Shape

PIXELS = 160  # the width and the height


def thumbnail(shape: Shape, up: str) -> bytes:
    """A PNG file of the shape in grey on a transparent background. `up` is its vertical axis, "x", "y" or "z"."""
    brightness, coverage = shaded_views(shape, camera(up, 35, 25)[None], PIXELS)[0]
    grey = 0.25 + 0.62 * brightness / np.maximum(coverage, 1e-6)
    picture = Image.fromarray(np.stack([np.rint(grey * 63) * 4, coverage * 255], axis=2).astype(np.uint8))
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
