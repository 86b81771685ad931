import numpy as np
import pytest

from shapes import icosphere
from shapeseek.datasets.solids import box
from shapeseek.geometry.voxels import (
    box_counting_dimension,
    cell_convexity,
    discrete_compactness,
    shell_cells,
    solid_cells,
)
from shapeseek.meshes.shape import Shape


@pytest.mark.parametrize(
    ("size", "expected"), [((5, 5, 5), 1), ((8, 1, 1), 7 / 12), ((4, 2, 1), 5 / 6), ((1, 1, 1), 1)]
)
def test_compactness_of_blocks(size, expected):
    assert discrete_compactness(np.ones(size, bool)) == pytest.approx(expected)


def test_compactness_of_a_ball():
    assert discrete_compactness(np.linalg.norm(np.indices((64,) * 3) - 31.5, axis=0) < 32) == pytest.approx(
        0.99580, abs=1e-5
    )


@pytest.mark.parametrize(
    ("shape", "cells", "dimension"), [(box((1, 1, 1)), 23816, 2.1084), (icosphere(5), 19232, 2.0468)]
)
def test_shells(shape, cells, dimension):
    shell = shell_cells(shape)
    assert shell.sum() == cells
    assert box_counting_dimension(shell) == pytest.approx(dimension, abs=1e-4)


def test_dimension_of_the_menger_sponge():
    unit = (np.indices((3, 3, 3)) == 1).sum(axis=0) < 2
    assert box_counting_dimension(np.kron(np.kron(unit, unit), unit), (1, 3, 9)) == pytest.approx(2.7268, abs=1e-4)


def test_only_a_tight_shell_is_filled():
    cube = box((1, 1, 1))
    leaky = shell_cells(Shape(cube.vertices, cube.faces[:-2]))
    assert solid_cells(shell_cells(cube)).all()
    np.testing.assert_array_equal(solid_cells(leaky), leaky)


def test_convexity_of_an_l():
    assert cell_convexity(np.array([[[True], [True]], [[True], [False]]])) == pytest.approx(3 / 3.5)
