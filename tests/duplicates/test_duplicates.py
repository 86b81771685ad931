import json

import numpy as np
import pytest

from shapes import export, flipped, icosphere, lopsided, save_cloud, turned
from shapeseek import find_duplicates
from shapeseek.datasets.parts import PARTS, circle, extruded
from shapeseek.datasets.solids import box, cylinder, joined
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.shape import Shape

OUTLINE = np.array([[0, 0], [80, 0], [80, 50], [0, 50]])
HOLES = [(10, 10), (60, 12), (25, 40), (41, 22)]


def scaled(shape, factors):
    return Shape(shape.vertices * factors, shape.faces)


def made(family, segments):
    return clean(PARTS[family](lambda length: length, segments))


def plate(holes, segments=24):
    return extruded(OUTLINE, [circle(0.6, segments, *at) for at in HOLES[:holes]], 3)


def bracket():
    return joined(plate(3), box((3, 30, 20), (1.4, 20, 13.01)))


def die(x):
    return joined(box((10, 10, 10)), box((0.4, 0.4, 0.2), (x, 1, 5.05)))


def blob(level):
    ball = icosphere(level)
    return Shape(ball.vertices * (1, 1.4, 2) + 0.3 * ball.vertices[:, [1, 2, 0]] ** 2, ball.faces)


SAME = {
    "mug": [lopsided(), subdivided(lopsided()), flipped(lopsided())],
    "cube": [box((7, 7, 7)), subdivided(box((7, 7, 7)))],
    "die": [die(2), die(2)],
    "shaft": [cylinder(3, 0, 30, segments) for segments in (16, 50, 64)],
    "plate": [plate(3), plate(3, 14)],
    **{PARTS[family].__name__: [made(family, 18), made(family, 40)] for family in (0, 2, 5, 6, 7, 11)},
}
OTHERS = {
    "one more hole": plate(4, 20),
    "longer shaft": cylinder(3, 0, 30.6, 32),
    "longer mug": scaled(lopsided(), (1.02, 1, 1)),
    "other die": die(2.3),
    "hexagonal shaft": cylinder(3, 0, 30, 6),
    "left": bracket(),
    "right": scaled(bracket(), (-1, 1, 1)),
    "larger nut": scaled(made(6, 18), 8 / 3),
    "blob": blob(4),
    "larger blob": scaled(blob(4), (-2, 2, 2)),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    for name, shapes in SAME.items():
        for number, shape in enumerate(shapes):
            export(turned(shape, number, scale=1), folder / name / f"{number}{('.stl', '.obj', '.ply')[number]}")
    for number, (name, shape) in enumerate(OTHERS.items()):
        export(turned(shape, number + 5, scale=1), folder / f"{name}.off")
    export(scaled(blob(2), 1.008), folder / "coarse blob.stl")  # decimation leaves no vertex on the surface
    export(scaled(SAME["cube"][0], 1e-3), folder / "cube/in metres.glb")
    export(SAME["cube"][0], folder / "cube/careless.glb")
    (folder / "cube/copy.stl").write_bytes((folder / "cube/0.stl").read_bytes())
    points = np.random.default_rng(0).normal(size=(300, 3))
    save_cloud(points, folder / "scan/a.ply")
    np.save(folder / "scan/b.npy", turned(Shape.cloud(points[::-1]), scale=1).vertices)
    return folder


def test_a_group_is_one_part(folder, run):
    status, out, _ = run("duplicates", folder, "--format", "json")
    expected = [sorted(f"{name}/{file.name}" for file in (folder / name).iterdir()) for name in [*SAME, "scan"]]
    assert (status, sorted(sorted(group["paths"]) for group in json.loads(out))) == (0, sorted(expected))


def test_related_copies_are_named(folder):
    groups = find_duplicates(folder, related=True)
    loose = {item.path: item.account for group in groups for item in group.members if "/" not in item.path}
    assert loose.keys() == {f"{name}.off" for name in list(OTHERS)[5:]} | {"coarse blob.stl"}
    assert {loose["left.off"], loose["right.off"]} == {"representative", "mirrored"}
    assert (loose["larger blob.off"], loose["coarse blob.stl"]) == ("scaled ×2, mirrored", "decimated")
    assert loose["larger nut.off"].startswith("scaled ×2.6")


def test_on_an_index(parts_index):
    assert [sorted(group.paths) for group in find_duplicates(parts_index)] == [
        ["flange/old/turned.ply", "flange/pièce 0.off"]
    ]


def test_a_link_never_passes_for_the_original(tmp_path):
    (tmp_path / "a.stl").symlink_to(export(box((1, 2, 3)), tmp_path / "original.stl"))
    found = [(member.path, member.relation) for member in find_duplicates(tmp_path)[0].members]
    assert found == [("original.stl", "representative"), ("a.stl", "link")]
