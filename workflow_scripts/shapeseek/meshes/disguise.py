"""Random poses, to show that a method does not depend on how a shape lies."""

import numpy as np

from shapeseek.meshes.shape import Shape


def randomly_posed(shape: Shape, generator: np.random.Generator) -> Shape:
    """Turned uniformly at random, and scaled by 0.1 to 10."""
    rotation, triangle = np.linalg.qr(generator.standard_normal((3, 3)))
    rotation *= np.sign(np.diag(triangle))
    rotation *= np.linalg.det(rotation)
    return Shape(shape.vertices @ rotation * 10 ** generator.uniform(-1, 1), shape.faces)
