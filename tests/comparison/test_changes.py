"""Revisions that are made here, so that their changes are known, in other poses and tessellations than the original."""

import numpy as np
import pytest
from manifold3d import Manifold

from shapes import flipped, lopsided, sheet, turned
from shapeseek import compare
from shapeseek.comparison.changes.cracks import sealed
from shapeseek.comparison.changes.solids import Solid, joined
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape


def shape(solid):
    mesh = solid.to_mesh64()
    return Shape(np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.int64))


def posed(item, seed=1):
    """In another pose, and rounded as in an STL file."""
    moved = turned(shape(item) if isinstance(item, Manifold) else item, seed, scale=1)
    return Shape(moved.vertices.astype(np.float32).astype(float), moved.faces)


def block(size, at=(0, 0, 0)):
    return Manifold.cube(size).translate(at)


def cylinder(height, radius, sides, at=(0, 0, 0)):
    return Manifold.cylinder(height, radius, radius, sides).translate(at)


def flange(sides, hole=3.0):
    """Only a small pin hole tells its two faces and its six turns apart."""
    solid = cylinder(12, 40, sides) - cylinder(12, 15, sides) - cylinder(4, 1, sides // 2, (20, 7, 0))
    for angle in np.arange(6) * np.pi / 3:
        solid -= cylinder(12, hole, sides // 2, (30 * np.cos(angle), 30 * np.sin(angle), 0))
    return solid


def bracket(length=60):
    return block((length, 30, 4)) + block((4, 30, 25)) - cylinder(4, 2.5, 32, (20, 10, 0))


BOSS = cylinder(7, 4, 48, (35, 15, 0))


def summary(found):
    return [
        (region.kind, pytest.approx(region.volume, rel=0.02), pytest.approx(region.max_deviation, rel=0.02))
        for region in found.regions
    ]


@pytest.mark.parametrize("sides", [40, 64])
def test_other_facets_are_no_change_and_a_pin_hole_decides_the_turn(sides):
    found = compare(shape(flange(sides)), posed(flange(90) + cylinder(15, 2, 64, (0, 22, 0)), sides))
    assert summary(found) == [("added", 12 * np.pi, 3)]
    assert found.regions[0].centre == pytest.approx((0, 22, 13.5), abs=0.05)


@pytest.mark.parametrize(("sides", "hole"), [(40, 3.05), (120, 3.1)])
def test_holes_that_are_a_little_wider(sides, hole):
    old, new = flange(40), flange(sides, hole)
    found = compare(shape(old), posed(new))
    holes = [cylinder(12, radius, count // 2).volume() for radius, count in ((3, 40), (hole, sides))]
    assert [(region.kind, region.volume) for region in found.regions] == [
        ("removed", pytest.approx(holes[1] - holes[0], rel=0.05))
    ] * 6


def test_a_longer_rod_grows_at_one_end():
    assert summary(compare(shape(cylinder(100, 3, 24)), posed(cylinder(102, 3, 60)))) == [("added", 18 * np.pi, 2)]


def test_a_change_that_is_smaller_than_the_sag_elsewhere():
    found = compare(shape(flange(32)), posed(flange(32) - block((1, 1, 1), (0, 22, 11.95))))
    assert summary(found) == [("removed", 0.05, 0.05)]


def test_the_deviation_of_a_hole_peaks_halfway_down():
    found = compare(shape(block((40, 30, 10))), posed(block((40, 30, 10)) - cylinder(10, 1, 64, (12, 14, 0))))
    assert summary(found) == [("removed", 10 * np.pi, 5)]


def test_exchanging_the_files_exchanges_added_and_removed():
    old, new = shape(bracket()), posed(bracket() + BOSS - block((6, 5, 1), (45, 20, 3)))
    assert summary(compare(old, new)) == [("added", 48 * np.pi, 3), ("removed", 30, 1)]
    assert summary(compare(new, old)) == [("removed", 48 * np.pi, 3), ("added", 30, 1)]


def test_tolerance_hides_shallow_changes_only():
    new = posed(bracket() + BOSS - block((6, 5, 1), (45, 20, 3.9)))
    assert len(compare(shape(bracket()), new).regions) == 2
    assert summary(compare(shape(bracket()), new, tolerance=0.005)) == [("added", 48 * np.pi, 3)]


def test_a_revision_in_place_stays_there():
    found = compare(shape(block((10, 20, 30))), shape(block((10, 20, 32))))
    assert found.transform == pytest.approx(np.eye(4), abs=1e-6)
    assert found.regions[0].centre == pytest.approx((5, 10, 31), abs=1e-4)


@pytest.mark.parametrize("roughness", [0, 0.03])
def test_a_free_form_shape(roughness):
    ball = shape(Manifold.sphere(10, 48))
    x, y, z = ball.vertices.T
    old = np.column_stack([x + 0.03 * y**2, 1.3 * y, 2 * z + 0.05 * x * y])
    bump = np.maximum(0, 1 - np.linalg.norm(old - old[9], axis=1, keepdims=True) / 5)
    new, before = Shape(old * (1 + 0.15 * bump), ball.faces), Solid.of(Shape(old, ball.faces)).volume
    scanned = old + np.random.default_rng(0).normal(0, roughness, old.shape)
    found = compare(Shape(scanned, ball.faces), posed(new))
    assert [region.kind for region in found.regions] == ["added"]
    assert roughness or found.added_volume == pytest.approx(Solid.of(new).volume - before, rel=0.02)


def test_cavities_overlapping_bodies_and_flipped_faces():
    body = block((10, 20, 30))
    assert summary(compare(shape(body), flipped(posed(body - block((2, 2, 2), (3, 3, 3)))))) == [("removed", 8, 5)]
    loose_boss = joined([shape(bracket()), shape(BOSS.translate((0, 0, 1)))])
    assert summary(compare(shape(bracket()), posed(loose_boss))) == [("added", 64 * np.pi, 4)]


def test_a_coat_is_one_piece():
    inner, outer = (Manifold.sphere(radius, 24).scale((1, 1, stretch)) for radius, stretch in ((10, 2), (12, 1.8)))
    (region,) = compare(shape(inner), posed(outer)).regions
    assert region.volume == pytest.approx(outer.volume() - inner.volume(), rel=0.01)


def test_a_crack_is_closed_and_an_opening_is_not():
    cube = shape(block((2, 2, 2)))
    a, b, c = cube.faces[0]
    vertices = np.vstack([cube.vertices, cube.vertices[[a, b]].mean(axis=0)])
    cracked = Shape(vertices, np.vstack([cube.faces[1:], [[a, 8, c], [8, b, c]]]))
    assert Solid.of(cracked).volume == pytest.approx(8)
    assert sealed(Shape(cube.vertices, cube.faces[1:])) is None


def without_underside(solid):
    whole = shape(solid)
    return whole.with_faces(whole.faces[whole.vertices[whole.faces, 2].max(axis=1) > 0])


def cloud(solid):
    return Shape.cloud(surface_points(shape(solid), 12_000)[0])


@pytest.mark.parametrize(
    ("first", "second"), [(without_underside,) * 2, (shape, cloud), (cloud, shape), (cloud, cloud)]
)
def test_shapes_without_an_inside_have_regions_but_no_volumes(first, second):
    found = compare(first(bracket()), posed(second(bracket(66))))
    (region,) = found.regions
    assert (found.added_volume, found.removed_volume, region.kind, region.volume) == (None, None, "changed", None)
    assert found.max_deviation == pytest.approx(6, rel=0.05)
    assert region.centre == pytest.approx((63.5, 15, 2), abs=1.5)


def test_a_pocket_in_an_open_mesh_is_one_region():
    found = compare(
        without_underside(bracket()), posed(without_underside(bracket() - block((10, 8, 2), (35, 10, 2.5))))
    )
    assert [region.size for region in found.regions] == [pytest.approx((10, 8, 1.5), rel=0.02)]


def test_flat_sheets():
    found = compare(sheet(2, 1), posed(sheet(3, 1)))
    assert (len(found.regions), found.max_deviation) == (1, pytest.approx(1, rel=0.01))


def test_unrelated_shapes_still_get_a_consistent_answer():
    found = compare(shape(bracket()), lopsided().fitted(40))
    growth = found.sizes[1].volume - found.sizes[0].volume
    assert found.relation == "different"
    assert found.added_volume - found.removed_volume == pytest.approx(growth, abs=0.02 * found.removed_volume)
    assert found.transform[:3, :3] @ found.transform[:3, :3].T == pytest.approx(np.eye(3))
    assert compare(np.eye(3)[:2], shape(bracket())).added_volume is None
