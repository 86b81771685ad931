from itertools import combinations

import numpy as np
import pytest

from shapes import flipped, icosphere, lopsided, sheet, turned
from shapeseek.datasets.solids import box, cylinder
from shapeseek.descriptors.describing import begin
from shapeseek.descriptors.harmonics import degree_energies, sphere_directions
from shapeseek.descriptors.multiresolution import resolution_levels
from shapeseek.descriptors.sprh import pair_histogram
from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.topology import topology

FEATURES = ["sprh", "sh", "d2", "aad"]


def describe(name, shape):
    return begin(shape, DESCRIPTORS[name], "cpu")


def relation(first, second):
    """Wahl's four numbers, straight from their definition."""
    line = second[0] - first[0]
    length = np.linalg.norm(line)
    (_, u), (_, t), e = first, second, line / length
    if abs(u @ e) > abs(t @ e):
        u, t, e = t, u, -e
    v = np.cross(e, u) / np.linalg.norm(np.cross(e, u))
    return np.arctan2(np.cross(u, v) @ t, u @ t), v @ t, u @ e, length


def test_the_reference_relation_gives_the_worked_example():
    pair = (np.zeros(3), np.array([0, 0, 1.0])), (np.array([4, 0, 3.0]), np.array([2, 2, 1]) / 3)
    for order in (pair, pair[::-1]):
        np.testing.assert_allclose(relation(*order), [1.10715, -2 / 3, 0.6, 5], atol=1e-5)


@pytest.mark.parametrize("signed", [False, True])
def test_sprh_against_its_definition(signed):
    points, normals = np.random.default_rng(0).normal(size=(2, 70, 3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    values = np.array([relation(*pair) for pair in combinations(zip(points, normals, strict=True), 2)])
    ranges = [(-np.pi, np.pi), (-1, 1), (-1, 1), (0, values[:, 3].max())]
    if not signed:
        values = np.abs(values)
        values[:, 0] = np.minimum(values[:, 0], np.pi - values[:, 0])
        ranges[:3] = [(0, np.pi / 2), (0, 1), (0, 1)]
    expected = np.histogramdd(values, 5, ranges)[0].ravel()
    np.testing.assert_allclose(pair_histogram(points, normals, signed) * len(values), expected, atol=1e-9)


def test_sprh_of_a_sphere_and_a_sheet():
    sphere = describe("sprh", icosphere(4)).reshape(5, 5, 5, 5)
    np.testing.assert_allclose(sphere.sum(axis=(0, 1, 2)), np.array([1, 3, 5, 7, 9]) / 25, atol=0.005)
    assert describe("sprh", turned(sheet()))[:5].sum() == pytest.approx(1)


def test_d2_and_aad_of_a_sphere():
    edges = np.minimum(np.linspace(0, 4, 65), 2)
    np.testing.assert_allclose(describe("d2", icosphere(4)), np.diff(edges**2 / 4), atol=0.004)
    np.testing.assert_allclose(describe("aad", icosphere(4)).reshape(64, 4).sum(axis=0), 0.25, atol=0.01)


def test_harmonic_energies():
    x, y, z = sphere_directions()
    energies = degree_energies(np.array([z, x, x * y]))
    expected = np.zeros((3, 16))
    expected[:2, 1], expected[2, 2] = np.sqrt(4 * np.pi / 3), np.sqrt(4 * np.pi / 15)
    np.testing.assert_allclose(energies, expected, atol=1e-6)


def test_harmonics_of_a_sphere_and_a_box():
    assert np.linalg.norm(describe("sh", icosphere(4)).reshape(32, 16)[:, 0]) > 0.999
    assert np.linalg.norm(describe("sh", box((1, 2, 3))).reshape(32, 16)[:, 1::2]) < 0.01


@pytest.mark.parametrize("name", [*FEATURES, *(f"mr-{name}" for name in FEATURES)])
def test_features_repeat_exactly_and_ignore_pose_and_normals(name):
    values = describe(name, lopsided())
    np.testing.assert_array_equal(describe(name, lopsided()), values)
    difference = np.linalg.norm(describe(name, flipped(turned(lopsided()))) - values)
    assert difference < 1e-3 * np.linalg.norm(values)


def test_levels_start_with_the_hull_and_end_with_the_shape():
    shape = lopsided()
    levels = resolution_levels(shape)
    assert len(levels) == 6
    assert levels[-1] is shape
    assert topology(levels[0]).watertight
    assert len(levels[0].vertices) < len(levels[1].vertices) < len(levels[4].vertices)


@pytest.mark.parametrize(
    "shape", [sheet(), turned(sheet(1000, 1)), clean(cylinder(1e-4, 0, 1, 3))], ids=["sheet", "strip", "wire"]
)
@pytest.mark.parametrize("name", ["mr-sprh", "mr-sh", "mr-aad"])
def test_levels_of_flat_and_thin_shapes(shape, name):
    values = describe(name, shape)
    sizes = np.linalg.norm(values, axis=1) if name == "mr-sh" else values.sum(axis=1)
    np.testing.assert_allclose(sizes, np.ones(6), rtol=1e-5)
