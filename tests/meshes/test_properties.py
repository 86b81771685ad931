"""Seeded random shapes, against what must hold for all of them."""

import numpy as np
import pytest

from shapes import export, flipped, hull, turned
from shapeseek.descriptors.describing import begin
from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.geometry.measuring import measure
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.objects import ply_bytes
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.shape import Shape


def random_shape(seed):
    random = np.random.default_rng(seed)
    return clean(hull(random.normal(size=(random.integers(8, 200), 3)) * (1, 1.7, 2.9) * 10 ** random.uniform(-2, 4)))


@pytest.mark.parametrize("seed", range(10))
def test_every_format_gives_the_same_shape_and_cleaning_is_final(tmp_path, seed):
    shape = random_shape(seed)
    for suffix in (".off", ".obj", ".stl", ".ply", ".glb"):
        found = read_shape(export(shape, tmp_path / f"a{suffix}"))
        assert (len(found.vertices), len(found.faces)) == (len(shape.vertices), len(shape.faces))
        for name in ("area", "volume", "radius"):
            assert measure(found)[name] == pytest.approx(measure(shape)[name], rel=1e-5)
        np.testing.assert_array_equal(clean(found).faces, found.faces)
    (tmp_path / "own.ply").write_bytes(ply_bytes(shape))
    np.testing.assert_array_equal(read_shape(tmp_path / "own.ply").vertices, shape.vertices)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["shapedna", "heat", "sprh", "mr-sprh", "d2", "aad", "shells", "fourier"])
def test_invariance(name, seed):
    shape, other = random_shape(seed), random_shape(seed + 100)
    moved = Shape(shape.vertices * 7 + 3, shape.faces) if name == "fourier" else turned(shape, seed)
    own, posed, different = (begin(item, DESCRIPTORS[name], "cpu") for item in (shape, flipped(moved), other))
    assert np.linalg.norm(own - posed) < 0.05 * np.linalg.norm(own - different)
