import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from shapes import flipped, hollow_cube, icosphere, sheet, turned
from shapeseek.datasets.generation import generated_shape
from shapeseek.datasets.solids import box, joined, lathe
from shapeseek.geometry.distance_field import distance_field, in_cells
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.shape import Shape

NODES = np.moveaxis(np.indices((128,) * 3), 0, -1)
CUBE = box((1, 1, 1))


def box_field(half_side):
    """Exact, for a cube in the middle of the grid."""
    beyond = np.abs(NODES - 63.5) - half_side
    return -np.linalg.norm(np.maximum(beyond, 0), axis=-1) - np.minimum(beyond.max(axis=-1), 0)


def test_cube_fills_all_but_two_cells_of_padding():
    field = distance_field(CUBE)
    assert np.abs(field - box_field(62)).max() < 0.3
    assert np.flatnonzero(field[:, 64, 64] > 0)[[0, -1]].tolist() == [2, 125]


def test_sphere():
    errors = np.abs(distance_field(icosphere(5)) - (62 - np.linalg.norm(NODES - 63.5, axis=-1)))
    assert errors.mean() < 0.1
    assert errors.max() < 1


@pytest.mark.parametrize("family", [0, 2, 8])
@pytest.mark.parametrize("tilted", [False, True])
def test_thin_parts_against_brute_force(family, tilted):
    shape = clean(turned(generated_shape(family, 1, 8)) if tilted else generated_shape(family, 1, 8))
    nodes = np.random.default_rng(0).integers(128, size=(1500, 3))
    cells = in_cells(shape)
    triangles = cells.vertices[cells.faces]
    exact = [
        np.linalg.norm(
            trimesh.triangles.closest_point(triangles, np.tile(node, (len(triangles), 1))) - node, axis=1
        ).min()
        for node in nodes
    ]
    errors = np.abs(np.abs(distance_field(shape)[tuple(nodes.T)]) - exact)
    assert errors.mean() < 0.25
    assert errors.max() < 1


def test_point_cloud_gets_the_unsigned_field():
    cloud = Shape.cloud(np.random.default_rng(0).normal(size=(1024, 3)))
    errors = distance_field(cloud)[::3, ::3, ::3] - KDTree(in_cells(cloud).vertices).query(NODES[::3, ::3, ::3])[0]
    assert -1e-3 < errors.min() <= errors.max() < 1
    assert errors.mean() < 0.05


def other_diagonals(shape):
    first, second = shape.faces[::2], shape.faces[1::2]
    quads = np.column_stack([first, second[:, 2]])
    return Shape(shape.vertices, quads[:, [1, 0, 3, 1, 3, 2]].reshape(-1, 3))


SOUPS = {
    "flipped": flipped(CUBE),
    "inside out": Shape(CUBE.vertices, CUBE.faces[:, ::-1]),
    "without a lid": Shape(CUBE.vertices, CUBE.faces[:-2]),
    "double-sided": clean(joined(CUBE, flipped(CUBE))),
    "double-sided, cut differently": clean(joined(CUBE, other_diagonals(CUBE))),
    "loose triangles": Shape(CUBE.vertices[CUBE.faces].reshape(-1, 3), np.arange(36).reshape(-1, 3)),
    "abutting halves": clean(joined(box((0.5, 1, 1), (-0.25, 0, 0)), box((0.5, 1, 1), (0.25, 0, 0)))),
    "overlapping halves": joined(box((0.7, 1, 1), (-0.15, 0, 0)), box((0.7, 0.999, 0.999), (0.15, 0, 0))),
    "eight rooms": clean(joined(*(box((0.5,) * 3, np.array(at) / 2 - 0.25) for at in np.ndindex(2, 2, 2)))),
}


@pytest.mark.parametrize("name", SOUPS)
def test_soup_has_the_signs_of_the_solid(name):
    np.testing.assert_array_equal(distance_field(SOUPS[name]) > 0, box_field(62) > 0)


@pytest.mark.parametrize("missing", [[], [0], [12]])
def test_cavity_is_outside_even_with_a_hole_in_either_wall(missing):
    shape = flipped(hollow_cube())
    field = distance_field(Shape(shape.vertices, np.delete(shape.faces, missing, axis=0)))
    np.testing.assert_array_equal(field > 0, (box_field(62) > 0) & (box_field(31) < 0))


def test_flask_with_a_neck_finer_than_a_cell_is_empty():
    outline = [(0, 0), (1, 0), (1, 2), (0.001, 2), (0.001, 1.8), (0.8, 1.8), (0.8, 0.2), (0, 0.2)]
    field = distance_field(clean(lathe(outline, 32)))
    assert field[70, 70, 64] < 0 < field[120, 64, 64]


def test_sheet_has_no_inside():
    assert (distance_field(turned(sheet())) <= 0).all()
