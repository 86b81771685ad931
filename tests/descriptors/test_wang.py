import numpy as np
import pytest

from shapes import flipped, hollow_cube, hull, icosphere, lopsided, sheet, tetrahedron, turned
from shapeseek.core.errors import NoSurfaceError
from shapeseek.datasets.solids import box, cylinder, joined, moved
from shapeseek.descriptors.csd import csd
from shapeseek.descriptors.fourier import fourier
from shapeseek.descriptors.shapedna import shapedna
from shapeseek.geometry.distance_field import distance_field
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.laplacian import eigenvalues, subdivided
from shapeseek.meshes.shape import Shape


def dna(shape, count=15):
    return shapedna(shape, count=count, divide_by_rank=False)


def refined(shape, times):
    return refined(subdivided(shape), times - 1) if times else shape


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (box((1, 1, 1)), (1, 1, 1)),
        (box((1, 2, 3)), (0.7097, 0.4128, 1)),
        (refined(box((1, 2, 3)), 5), (0.7097, 0.4128, 1)),
        (icosphere(4), (1, 1, 0.00016)),
        (clean(cylinder(1, 0, 2, 512)), (0.8660, 0.8660, 0.5377)),
        (tetrahedron(), (1, 1, 0.17446)),
        (hull(np.vstack([np.eye(3), -np.eye(3)])), (1, 1, 0.17446)),
    ],
)
def test_csd_of_convex_bodies(shape, expected):
    values = csd(flipped(turned(shape)))
    np.testing.assert_allclose(values[:4], [*expected, 1], atol=2e-4)
    assert values[4] == pytest.approx(1, abs=0.02)


def test_csd_of_a_hollow_cube():
    values = csd(flipped(turned(hollow_cube())))
    assert values[3] == pytest.approx(7 / 8)
    assert values[4] == pytest.approx(4 / 5, rel=0.02)
    assert values[5] == pytest.approx(1)


def test_csd_of_a_sheet():
    np.testing.assert_allclose(csd(turned(sheet()))[[0, 1, 2, 3, 4, 6]], [0.5, 0, 1, 1, 1, 2], atol=1e-3)


def test_csd_ignores_pose_and_normals():
    np.testing.assert_allclose(csd(flipped(turned(lopsided()))), csd(lopsided()), atol=1e-3)


def test_fourier_is_the_centre_of_the_full_transform():
    full = np.abs(np.fft.fftshift(np.fft.fftn(distance_field(lopsided()) / 64, norm="forward")))
    np.testing.assert_allclose(fourier(lopsided(), block=16), full[56:72, 56:72, 56:72], atol=1e-6)


def test_fourier_ignores_place_size_and_normals():
    shape = lopsided()
    other = flipped(Shape(shape.vertices * 1e-7 + 3, shape.faces))
    np.testing.assert_allclose(fourier(other, block=16), fourier(shape, block=16), atol=2e-5)


def test_spectrum_of_the_sphere():
    np.testing.assert_allclose(eigenvalues(icosphere(3), 15)[:8], [2.0115] * 3 + [6.0698] * 5, atol=1e-4)
    np.testing.assert_allclose(dna(icosphere(4)) / (4 * np.pi), [2] * 3 + [6] * 5 + [12] * 7, rtol=0.01)


def test_spectrum_of_the_tetrahedron():
    values = eigenvalues(refined(tetrahedron(), 5), 15) / (4 * np.pi**2 / (3 * 8))
    np.testing.assert_allclose(values, [1.0008] * 3 + [3.0072] * 3 + [4.0129] * 3 + [7.0395] * 6, atol=1e-4)


def test_coarse_rectangle_is_subdivided_and_folding_changes_nothing():
    exact = sorted(np.pi**2 * (i**2 / 4 + j**2) for i in range(9) for j in range(9))[1:16]
    np.testing.assert_allclose(dna(sheet(2, 1)) / 2, exact, rtol=0.03)
    flat = refined(sheet(2, 1), 4)
    x, y, _ = flat.vertices.T
    folded = Shape(np.column_stack([np.minimum(x, 1), y, np.maximum(x - 1, 0)]), flat.faces)
    np.testing.assert_allclose(dna(turned(folded)), dna(flat), rtol=1e-8)


def test_components_merge_their_spectra_and_specks_are_ignored():
    sphere = icosphere(3)
    scene = joined(sphere, moved(sphere, (3, 0, 0)), box((0.01,) * 3, (0, 3, 0)))
    np.testing.assert_allclose(dna(scene, 16), 2 * np.repeat(dna(sphere, 8), 2), rtol=1e-8)


def test_non_manifold_mesh_gets_the_spectrum_of_its_outside():
    halves = clean(joined(box((0.5, 0.3, 0.2), (-0.25, 0, 0)), box((0.5, 0.3, 0.2), (0.25, 0, 0))))
    np.testing.assert_allclose(dna(halves, 6), dna(refined(box((1, 0.3, 0.2)), 4), 6), rtol=0.03)


def test_non_manifold_sheets_do_not_vanish():
    page = sheet(1, 0.2)
    book = clean(joined(page, moved(page, (0, 0, 0), "xzy"), moved(page, (0, 0, 0), scale=(1, -1, 1))))
    assert dna(book, 3)[0] == pytest.approx(np.pi**2 * 1.2, rel=0.15)  # the first mode runs along the spine


@pytest.mark.parametrize("describe", [csd, dna])
def test_surface_descriptors_refuse_a_cloud(describe):
    with pytest.raises(NoSurfaceError):
        describe(Shape.cloud(icosphere(1).vertices))
