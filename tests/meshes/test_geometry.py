import numpy as np
import pytest

from shapes import flipped, hollow_cube, icosphere, sheet, turned
from shapeseek.datasets.solids import box, joined, moved
from shapeseek.geometry.rendering import render
from shapeseek.meshes.alpha import alpha_shapes
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.pose import centred, covariance
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_soup_with_rounding_noise_is_welded_at_any_scale(scale):
    sphere = icosphere(3)
    corners = sphere.vertices[sphere.faces].reshape(-1, 3)
    corners += np.random.default_rng(0).uniform(-3e-7, 3e-7, corners.shape)
    welded = clean(Shape(corners * scale, np.arange(len(corners)).reshape(-1, 3)))
    assert len(welded.vertices) == len(sphere.vertices)
    assert topology(welded).watertight


def test_a_narrow_gap_is_not_welded():
    assert topology(clean(joined(box((1, 1, 1)), box((1, 1, 1), (1.0001, 0, 0))))).components == 2


def test_a_far_degenerate_face_does_not_set_the_tolerance():
    line = Shape(np.array([[1e9, 0, 0], [2e9, 0, 0], [3e9, 0, 0]]), np.array([[0, 1, 2]]))
    assert clean(joined(box((1, 1, 1)), line)).areas.sum() == pytest.approx(6)


def test_topology():
    cube, fin = box((1, 1, 1)), moved(sheet(1, 1), (0.5, -0.5, 0.5))
    assert topology(hollow_cube()).components == 2
    assert not topology(clean(joined(cube, fin))).manifold
    touching = topology(clean(joined(cube, box((1, 1, 1), (1, 1, 1)))))
    assert (touching.watertight, touching.manifold, touching.components) == (True, False, 2)
    assert topology(sheet()).rim == pytest.approx([6])


def test_turns_orient_a_flipped_mesh():
    sphere = flipped(icosphere(2))
    outward = np.einsum("ij,ij->i", sphere.area_vectors, sphere.corners()[0]) * topology(sphere).turn
    assert len(set(np.sign(outward))) == 1


def test_covariance_does_not_depend_on_the_triangulation():
    for shape in (box((1, 2, 3)), subdivided(box((1, 2, 3)))):
        np.testing.assert_allclose(np.diag(covariance(shape)), [0.1742, 0.5152, 1.0227], atol=1e-4)


def test_samples_are_uniform_over_the_surface():
    points, normals = surface_points(box((1, 2, 3)), 20_000)
    np.testing.assert_allclose(points.T @ points / len(points), covariance(box((1, 2, 3))), atol=3e-3)
    np.testing.assert_allclose(np.abs(normals).mean(axis=0), np.array([12, 6, 4]) / 22, atol=1e-3)


def test_alpha_shapes_of_a_sphere_keep_its_thin_wall():
    points = np.random.default_rng(0).normal(size=(4096, 3))
    points *= 0.5 / np.linalg.norm(points, axis=1, keepdims=True)
    points += np.random.default_rng(1).normal(0, 1e-5, points.shape)
    surfaces = alpha_shapes(points, [np.inf, 1 / 4, 1 / 8, 1 / 16, 1 / 32])
    np.testing.assert_allclose([item.areas.sum() for item in surfaces], [3.14, 3.25, 3.18, 3.16, 2.42], atol=0.1)
    assert topology(surfaces[0].with_faces(surfaces[0].faces)).watertight


def test_alpha_shapes_open_the_gap_between_two_bodies():
    pair = centred(turned(joined(icosphere(2), moved(icosphere(2), (4, 0, 0)))))
    points = surface_points(pair, 2000)[0] + np.random.default_rng(0).normal(0, 1e-5, (2000, 3))
    pieces = [topology(item.with_faces(item.faces)).components for item in alpha_shapes(points, [np.inf, 1 / 16])]
    assert pieces == [1, 2]


def test_rendering_keeps_the_up_axis_upright():
    def taller_than_wide(up):
        drawn = render(box((0.1, 0.1, 1)), up, (1, 0, 0), 64)[:, :, 1] < 0.9
        return drawn.any(axis=1).sum() > drawn.any(axis=0).sum()

    assert [taller_than_wide(up) for up in "xyz"] == [False, False, True]
