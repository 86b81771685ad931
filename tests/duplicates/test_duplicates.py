import csv
import json

import numpy as np
import pytest
import trimesh

from shapes import INPUTS, export, flipped, icosphere, lopsided, save_cloud, turned
from shapeseek import find_duplicates
from shapeseek.comparison import inquiry
from shapeseek.datasets.parts import PARTS, circle, extruded
from shapeseek.datasets.solids import box, cylinder, joined
from shapeseek.duplicates.finding import find_near_misses
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.reading import read_shape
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


def test_related_copies_are_named_and_none_is_redundant(folder):
    groups = find_duplicates(folder, related=True)
    assert {item.advice for group in groups for item in group.members if "/" not in item.path} == {"keep"}
    loose = {item.path: item.account for group in groups for item in group.members if "/" not in item.path}
    assert loose.keys() == {f"{name}.off" for name in list(OTHERS)[5:]} | {"coarse blob.stl"}
    assert {loose["left.off"], loose["right.off"]} == {"representative", "mirrored"}
    assert (loose["larger blob.off"], loose["coarse blob.stl"]) == ("scaled ×2, mirrored", "decimated")
    assert loose["larger nut.off"].startswith("scaled ×2.6")


def test_on_an_index_the_verdicts_are_kept(parts_index, monkeypatch):
    monkeypatch.setattr(inquiry, "_compare", pytest.fail)  # indexing has compared the copies already
    assert [sorted(group.paths) for group in find_duplicates(parts_index)] == [
        ["flange/old/turned.ply", "flange/pièce 0.off"]
    ]


def test_a_link_never_passes_for_the_original(tmp_path):
    (tmp_path / "a.stl").symlink_to(export(box((1, 2, 3)), tmp_path / "original.stl"))
    found = [(member.path, member.relation) for member in find_duplicates(tmp_path)[0].members]
    assert found == [("original.stl", "representative"), ("a.stl", "link")]


def scene(path, **parts):
    """A glTF file that places each named shape once, or as often as it is listed."""
    placed = trimesh.Scene()
    for row, (name, shapes) in enumerate(parts.items()):
        placed.geometry[name] = trimesh.Trimesh(shapes[0].vertices / 1000, shapes[0].faces, process=False)
        for at in range(len(shapes)):
            shift = trimesh.transformations.translation_matrix((at / 10, row / 10, 0))
            placed.graph.update(f"{name} {at}", matrix=shift, geometry=name)
    placed.export(path)
    return path


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    folder, pin, block = tmp_path_factory.mktemp("workshop"), cylinder(2, 0, 20, 40), box((5, 9, 30))
    scene(folder / "arm.glb", pin=[pin] * 3, block=[block], cap=[box((4, 4, 9))])
    (folder / "arm copy.glb").write_bytes((folder / "arm.glb").read_bytes())
    scene(folder / "leg.glb", foot=[block], sole=[box((30, 20, 2))])
    export(cylinder(2, 0, 20, 16), folder / "pin.stl")
    export(cylinder(2, 0, 20, 24), folder / "pin, finer.stl")
    (folder / "block, exact.step").write_bytes((INPUTS / "block.step").read_bytes())
    export(subdivided(read_shape(INPUTS / "block.step")), folder / "b.stl")
    export(plate(3), folder / "plate.stl")
    export(scaled(plate(3), (1, 1, 1.1)), folder / "plate, thicker.stl")
    return folder


def test_the_best_file_is_kept_and_no_assembly_is_redundant_for_one_part(workshop, run):
    groups = {group["keep"]: group for group in json.loads(run("duplicates", workshop, "--format", "json")[1])}
    assert {keep: (group["paths"], group["why"]) for keep, group in groups.items()} == {
        "pin, finer.stl": (["pin, finer.stl", "pin.stl"], "it is the finest mesh"),
        "block, exact.step": (["block, exact.step", "b.stl"], "it is an exact CAD file"),
        "arm.glb": (["arm.glb", "arm copy.glb"], "none is finer, and it has the shortest path"),
        None: (["arm.glb"], "it has no file of its own"),
    }
    members = groups["pin, finer.stl"]["members"]
    assert [(item["path"], item["relation"], item["count"], item["advice"]) for item in members] == [
        ("pin, finer.stl", "representative", 1, "keep"),
        ("pin.stl", "same shape", 1, "redundant"),
        ("arm.glb", "part", 3, None),
        ("arm copy.glb", "part", 3, None),
    ]
    assert [item["part"].split()[0] for item in groups[None]["members"]] == ["block", "block", "foot"]


def test_the_table_and_the_page_show_near_misses_and_explain_their_words(workshop, run, tmp_path):
    table = run("duplicates", workshop, "--html", tmp_path / "page.html")[1]
    for text in (table, (tmp_path / "page.html").read_text()):
        groups, misses = text.split("Near misses are not duplicates")
        assert "plate, thicker.stl" not in groups
        assert "height 3 → 3.3, volume +10.0%, up to 0." in misses
        assert "which holds more and is no duplicate" in text
        assert "a symbolic link" not in text


def test_near_misses_for_programs(tmp_path, run):
    for name in ("left", "right"):
        export(OTHERS[name], tmp_path / f"{name}.stl")
    (miss,) = find_near_misses(tmp_path)
    assert ([item.path for item in miss.members], miss.differences) == (["left.stl", "right.stl"], ["mirror image"])
    (row,) = csv.DictReader(run("duplicates", tmp_path, "--near-misses", "--format", "csv")[1].splitlines())
    assert (row["path"], row["other_path"], row["relation"]) == ("left.stl", "right.stl", "mirrored")
    assert float(row["deviation"]) < 1e-3
