"""Shapes with known answers, and ways to change their pose and files."""

from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from shapeseek.datasets.generation import generated_part, generated_shape, off_text
from shapeseek.datasets.solids import box, joined
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.shape import Shape

INPUTS = Path(__file__).parent / "inputs"


def from_trimesh(mesh):
    return Shape(np.array(mesh.vertices, float), np.array(mesh.faces, np.int64))


def icosphere(level):
    return from_trimesh(trimesh.creation.icosphere(level))


def hull(points):
    return from_trimesh(trimesh.convex.convex_hull(np.array(points, float)))


def tetrahedron():
    return hull([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])


def hollow_cube():
    return joined(box((1, 1, 1)), box((0.5, 0.5, 0.5)))


def sheet(width=2.0, height=1.0):
    return Shape(
        np.array([[0, 0, 0], [width, 0, 0], [width, height, 0], [0, height, 0]], float),
        np.array([[0, 1, 2], [0, 2, 3]]),
    )


def lopsided():
    """A mug without any symmetry."""
    mug = clean(generated_shape(6, 0))
    return Shape(mug.vertices + 0.2 * mug.vertices[:, [1, 2, 0]] ** 2 / np.ptp(mug.vertices), mug.faces)


def part(family, number=0):
    """A mechanical part of some 20 mm."""
    return clean(generated_part(family, number)).fitted(20 + number)


def turned(shape, seed=0, scale=37.5):
    return Shape(Rotation.random(rng=seed).apply(shape.vertices) * scale + [100, -20, 3], shape.faces)


def flipped(shape, seed=0):
    flip = np.random.default_rng(seed).random(len(shape.faces)) < 0.5
    return Shape(shape.vertices, np.where(flip[:, None], shape.faces[:, ::-1], shape.faces))


def save(shape, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(off_text(shape))
    return path


def export(shape, path):
    """In the format of the suffix, by trimesh."""
    path.parent.mkdir(parents=True, exist_ok=True)
    trimesh.Trimesh(shape.vertices, shape.faces, process=False).export(path)
    return path


def save_cloud(points, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    trimesh.PointCloud(points).export(path)
    return path
