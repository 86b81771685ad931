import csv
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from shapes import INPUTS, icosphere, lopsided, sheet, turned
from shapeseek.comparison.candidates import candidates
from shapeseek.comparison.rounding import rounding_error
from shapeseek.comparison.surface import Surface
from shapeseek.comparison.verdicts import relate
from shapeseek.datasets.parts import circle, extruded
from shapeseek.datasets.solids import box, cylinder, joined, lathe, sphere, torus
from shapeseek.geometry.bvh import build_bvh, farthest, nearest
from shapeseek.geometry.measuring import measure
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.shape import ExactMeasures, Shape

PAIRS = {
    row["pair"]: row["relation"] for row in csv.DictReader((INPUTS / "pairs/expected.csv").read_text().split("\n"))
}
SQUARE = np.array([[-30, -20], [30, -20], [30, 20], [-30, 20]])


def relation(a, b, **options):
    verdict = relate(Surface(clean(a)), Surface(turned(clean(b), scale=1)), **options)
    return verdict and verdict.relation


def rounded_plate(segments, *details):
    corner = 4 * np.exp(1j * np.linspace(0, np.pi / 2, segments + 1))
    outline = np.concatenate([corner * 1j**turn + complex(*SQUARE[turn - 2]) for turn in range(4)])
    return joined(extruded(np.column_stack([outline.real, outline.imag]), [], 5), *details)


def edged_rod(segments, edge):
    angles = np.linspace(0, np.pi / 2, edge + 1)
    return lathe([(0, 0), (5, 0), *zip(4 + np.cos(angles), 9 + np.sin(angles), strict=True), (0, 10)], segments)


def drilled(segments, radius=2.0, x=10.0, turn=0.0):
    hole = circle(radius, segments) @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]] + (x, 5)
    return extruded(SQUARE, [hole, circle(6, segments, -12, -3)], 4)


def gear(steps):
    """Its teeth end in arcs, which one step draws as single flat facets."""
    teeth = [[17, *[20] * (steps + 1), 17] * np.exp(1j * np.r_[0, np.linspace(0.1, 0.3, steps + 1), 0.4])] * 11
    outline = np.concatenate([tooth * np.exp(2j * np.pi * at / 11) for at, tooth in enumerate(teeth)])
    return extruded(np.column_stack([outline.real, outline.imag]), [circle(8, 24 * steps)], 6)


def disc(segments, *holes):
    plate = extruded(circle(10, segments), list(holes), 1)
    return plate.with_faces(plate.faces[(plate.vertices[plate.faces, 2] == 0).all(axis=1)])


def keyed_disc(segments, angle):
    holes = [circle(1, segments, *centre) for centre in circle(15, 16)]
    pins = [box((1, 1, 1), (*centre, 3.4)) for centre in circle(8, 16)[[0, angle]]]
    return joined(extruded(circle(20, 2 * segments), holes, 3), *pins)


def blob(level):
    ball = icosphere(level)
    return Shape(ball.vertices * (1, 1.4, 2) + 0.3 * ball.vertices[:, [1, 2, 0]] ** 2, ball.faces)


def dotted_ball(segments, second):
    return joined(sphere(10, segments), box((1, 1, 1), (6, 8, 0)), box((1, 1, 1), second))


@pytest.mark.parametrize("pair", PAIRS)
def test_pairs_of_known_relation(pair):
    a, b = (read_shape(INPUTS / f"pairs/{pair}-{number}.stl") for number in (1, 2))
    verdict = relate(Surface(a), Surface(b))
    assert (verdict.relation if verdict else "different") == PAIRS[pair]
    if verdict:
        placed = b.vertices @ verdict.transform[:3, :3].T + verdict.transform[:3, 3]
        assert farthest(placed, build_bvh(a.vertices[a.faces]), 0.0) <= 1.001 * verdict.deviation < 0.2
        assert verdict.scale == pytest.approx(25.4 if pair == "spacer-inch" else 1, rel=1e-5)
        assert len(candidates(measure(b)[None], measure(a), related=PAIRS[pair] != "same shape")) == 1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param(cylinder(3, 0, 500, 10), cylinder(3, 0, 500, 97), id="the coarsest rod"),
        pytest.param(subdivided(cylinder(3, 0, 9, 16)), cylinder(3, 0, 9, 50), id="a subdivided coarse mesh"),
        pytest.param(drilled(16), drilled(16, turn=0.2), id="a hole with another seam"),
        pytest.param(edged_rod(16, 3), edged_rod(40, 8), id="a fillet"),
        pytest.param(rounded_plate(3), rounded_plate(10), id="rounded corners"),
        pytest.param(torus(10, 3, 24), torus(10, 3, 60), id="a torus"),
        pytest.param(sphere(1, 20), icosphere(3), id="a ball"),
        pytest.param(gear(1), gear(4), id="arcs of one facet"),
        pytest.param(disc(16), disc(50), id="a round sheet"),
        pytest.param(keyed_disc(12, 5), keyed_disc(20, 5), id="nearly symmetric"),
        pytest.param(dotted_ball(24, (0, 6, 8)), dotted_ball(40, (0, 6, 8)), id="nearly a ball"),
    ],
)
def test_the_same_part_in_two_tessellations(a, b):
    assert (relation(a, b), relation(b, a)) == ("same shape", "same shape")
    assert len(candidates(measure(clean(b))[None], measure(clean(a)), related=False)) == 1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param(cylinder(3, 0, 500, 16), cylinder(2.98, 0, 500, 50), id="thinner by a third of the sag"),
        pytest.param(cylinder(3, 0, 500, 16), cylinder(3.02, 0, 500, 50), id="thicker by a third of the sag"),
        pytest.param(cylinder(3, 0, 500, 16), cylinder(3.02, 0, 500, 16), id="thicker, in the same tessellation"),
        pytest.param(cylinder(3, 0, 9, 8), cylinder(3, 0, 9, 64), id="an octagonal bar"),
        pytest.param(edged_rod(40, 1), edged_rod(40, 8), id="a chamfer and a fillet"),
        pytest.param(drilled(16), drilled(40, radius=2.03), id="a wider hole"),
        pytest.param(drilled(16), drilled(40, x=10.05), id="a moved hole"),
        pytest.param(rounded_plate(3), rounded_plate(10, box((5, 0.1, 2), (0, 24, 2))), id="a mark between fillets"),
        pytest.param(box((2000, 800, 1.2)), box((2000, 800, 1.3)), id="round numbers are not rounded ones"),
        pytest.param(box((10, 10, 10)), box((10, 10, 10.02)), id="a gauge block"),
        pytest.param(disc(40), disc(50, circle(0.3, 12, 4, 0)), id="a hole in a sheet"),
        pytest.param(keyed_disc(12, 5), keyed_disc(20, 6), id="a pin elsewhere"),
        pytest.param(lopsided(), Shape(lopsided().vertices * (1.005, 1, 1), lopsided().faces), id="stretched"),
    ],
)
def test_parts_that_differ_slightly(a, b):
    assert relation(a, b, related=False) is None
    assert relation(b, a) is None


def test_a_tolerance_overlooks_a_share_of_the_diameter():
    assert relation(drilled(16), drilled(40, x=10.05), tolerance=0.001) == "same shape"
    assert relation(drilled(16), drilled(40, x=10.5), tolerance=0.001) is None


@pytest.mark.parametrize(("style", "step"), [("{:.2f}", 0.01), ("{:.4f}", 1e-4), ("{:.3e}", 0.1), ("{:.5g}", 0.01)])
def test_the_rounding_of_a_text_file_is_seen_and_allowed_for(style, step):
    part = turned(drilled(20), scale=4)
    text = Shape(np.vectorize(lambda value: float(style.format(value)))(part.vertices), part.faces)
    assert step / 2 < rounding_error(text) < step
    assert relate(Surface(Shape(4 * drilled(32).vertices, drilled(32).faces)), Surface(text)).relation == "same shape"


def test_a_simple_shape_that_stands_askew_may_be_rounded_too():
    askew = turned(box((3, 5, 8)), scale=1)
    assert relation(Shape(askew.vertices.round(3), askew.faces), box((3, 5, 8))) == "same shape"


def test_single_precision_is_coarse_only_far_from_the_origin():
    far = Shape(drilled(20).vertices + 1e5, drilled(20).faces)
    single = Shape(far.vertices.astype(np.float32).astype(float), far.faces)
    assert (rounding_error(far), rounding_error(single)) == (0, pytest.approx(0.01, rel=0.1))
    assert relation(single, drilled(32)) == "same shape"


def test_units_decide_between_the_same_and_scaled():
    inches, millimetres = replace(drilled(16), unit=25.4), Shape(25.4 * drilled(24).vertices, drilled(24).faces, 1.0)
    assert relate(Surface(inches), Surface(millimetres)).relation == "same shape"
    assert relate(Surface(inches), Surface(drilled(24))).relation == "same shape"  # the numbers are equal
    verdict = relate(Surface(inches), Surface(replace(drilled(24), unit=1.0)))
    assert (verdict.relation, verdict.scale) == ("scaled", pytest.approx(1 / 25.4, rel=1e-4))


def test_cad_files_must_agree_in_their_exact_areas():
    a, b, c = (Surface(replace(drilled(16), exact=ExactMeasures(area, 1, (1, 1, 1)))) for area in (5000, 5001, 5010))
    assert (relate(a, b, related=False).relation, relate(a, c, related=False)) == ("same shape", None)


def test_a_cloud_matches_only_the_same_points():
    points = np.random.default_rng(0).normal(size=(200, 3))
    moved = points + 0.01 * (np.arange(200) == 7)[:, None]
    found = [relation(Shape.cloud(points), other) for other in map(Shape.cloud, (points[::-1], -2 * points, moved))]
    assert found == ["same shape", "scaled, mirrored", None]
    assert relation(Shape.cloud(sheet().vertices), sheet()) is None


def test_the_tree_finds_the_nearest_point():
    corners, points = lopsided().vertices[lopsided().faces], np.random.default_rng(0).normal(size=(40, 3))
    points *= np.ptp(corners) / 3
    gaps = np.linalg.norm(points - nearest(points, tree := build_bvh(corners))[0], axis=1)
    for point, gap in zip(points, gaps, strict=True):
        feet = trimesh.triangles.closest_point(corners, np.tile(point, (len(corners), 1)))
        assert gap == pytest.approx(np.linalg.norm(feet - point, axis=1).min())
    assert farthest(points, tree, 0.0) == pytest.approx(gaps.max())


def test_a_decimated_copy_is_ragged_where_it_differs_and_a_revision_is_clean():
    fine, coarse = blob(4), Shape(1.008 * blob(2).vertices, blob(2).faces)  # decimation leaves no vertex on the surface
    assert (relation(fine, coarse), relation(coarse, fine)) == ("decimated", "decimated")
    assert relation(drilled(40), drilled(16, radius=2.1)) is None
