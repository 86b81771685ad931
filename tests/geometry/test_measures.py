import numpy as np
import pytest

from shapes import flipped, hollow_cube, icosphere, lopsided, part, sheet, turned
from shapeseek.datasets.parts import circle, extruded
from shapeseek.datasets.solids import box, cylinder, joined
from shapeseek.geometry.measures import is_same_mesh
from shapeseek.geometry.measuring import measure
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape

NUT = extruded(circle(1, 6), [circle(0.5, 32)], 0.8)
CASES = {
    "cube": (box((2, 2, 2)), (2, 2, 2), 8),
    "hollow": (hollow_cube(), (1, 1, 1), 0.875),
    "cross": (joined(box((4, 0.5, 0.2)), box((0.5, 4, 0.19))), (4, 4, 0.2), 0.4 + 0.38 - 0.0475),
    "rod": (clean(cylinder(1, 0, 10, 256)), (10, 2, 2), 10 * np.pi),
    "nut": (NUT, (2, 3**0.5, 0.8), 0.8 * (1.5 * 3**0.5 - 4 * np.sin(np.pi / 16))),
    "ball": (icosphere(4), (2, 2, 2), 4 * np.pi / 3),
    "sheet": (sheet(), (2, 1, 0), np.nan),
    "cloud": (Shape.cloud(surface_points(box((1, 1, 1)), 5000)[0]), (1, 1, 1), np.nan),
}


@pytest.mark.parametrize("name", CASES)
def test_size_in_any_pose(name):
    shape, dimensions, volume = CASES[name]
    found = measure(flipped(turned(shape, scale=1)))
    np.testing.assert_allclose(found["dimensions"], dimensions, rtol=3e-3, atol=1e-6)
    np.testing.assert_allclose(found["volume"], volume, rtol=3e-3)


@pytest.mark.parametrize("shape", [*(part(family) for family in range(12)), lopsided(), box((1, 1, 1)), icosphere(2)])
def test_a_mesh_is_recognised_turned_reordered_and_rounded(shape):
    order = np.random.default_rng(0).permutation(len(shape.faces))
    copy = flipped(turned(Shape(shape.vertices, shape.faces[order])))
    assert is_same_mesh(measure(Shape(copy.vertices.astype("f4").astype("f8"), copy.faces)), measure(shape))


def test_a_mirror_image_and_a_moved_hole_are_other_meshes():
    assert not is_same_mesh(measure(lopsided()), measure(Shape(lopsided().vertices * (1, 1, -1), lopsided().faces)))
    outline = np.array([[0, 0], [200, 0], [200, 100], [0, 100]])
    assert not is_same_mesh(*(measure(extruded(outline, [np.add(circle(1, 16), (x, 30))], 3)) for x in (50, 50.5)))
