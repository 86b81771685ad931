import csv
import json
import shutil
import zipfile

import numpy as np
import pytest
import trimesh

from cad_files import box, cylinder, write_assembly
from shapes import INPUTS, export, from_trimesh, part, turned
from shapeseek import Index, Use, list_parts
from shapeseek.meshes.assembly import joined
from shapeseek.meshes.shape import Shape

METHOD = "SR-D2-L1"


def pin(length=9):
    return from_trimesh(trimesh.creation.cylinder(2, length, sections=32))


def plate(*shapes):
    return joined([Shape(np.add(shape.vertices, (50 * at, 0, 0)), shape.faces) for at, shape in enumerate(shapes)])


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workshop") / "files"
    export(pin(), folder / "pin.stl")
    export(part(6), folder / "nut.stl")
    export(plate(pin(), turned(part(6), scale=1), part(6), pin(9.5)), folder / "plate.stl")
    parts = {"pin": (cylinder(2, 9), [(20 * at, 30, 0) for at in range(3)]), "base": (box(9, 8, 7), [(0, 0, 0)])}
    write_assembly(parts, folder / "arm.step")
    shutil.copy(INPUTS / "reported/step-linked-a.stp", folder / "incomplete.stp")
    with zipfile.ZipFile(folder / "download.zip", "w") as archive:
        for name in ("pin.stl", "nut.stl"):
            archive.write(folder / name, f"files/{name}")
    return Index.build(folder, folder.with_name("index"), method=METHOD, jobs=1)


def test_a_file_leads_to_the_assemblies_and_plates_that_hold_it(workshop):
    best = workshop.query(workshop.root / "pin.stl").matches[0]
    assert (best.path, best.part, best.copies, best.relation) == ("pin.stl", None, (), "same shape")
    uses = {Use("arm.step", "pin", 3), Use("plate.stl", "part 1", 1), Use("download.zip", "files/pin.stl", 1)}
    assert set(best.used_in) == uses
    assert Use("plate.stl", "part 2", 2) in workshop.query(part(6)).matches[0].used_in


def test_a_part_that_has_no_file_of_its_own_is_found_and_so_is_the_whole(workshop):
    best = workshop.query(trimesh.creation.box((7, 8, 9))).matches[0]
    assert (best.path, best.part, best.closeness, best.size.volume) == ("arm.step", "base", "same", 504)
    whole = workshop.query(workshop.root / "arm.step").matches[0]
    assert (whole.path, whole.part, whole.used_in) == ("arm.step", None, ())
    assert len(workshop) == 7  # two pins, the nut, the base, the incomplete file's plate, and two wholes
    assert all(workshop.pictures(range(len(workshop))))


def test_a_missing_link_costs_only_its_part_and_the_whole(workshop):
    assert set(workshop.left_out) == {"download.zip", "incomplete.stp", "incomplete.stp (step-linked-part)"}
    assert "step-linked-part.stp cannot be read: it is missing" in workshop.left_out["incomplete.stp"]
    assert [entry.part_name for entry in workshop.catalogue.named("incomplete", 9)] == ["plate"]


def test_the_parts_command(workshop, run, tmp_path):
    path = export(plate(pin(), pin(), pin(12)), tmp_path / "new.stl")
    first, second = json.loads(run("parts", path, "--index", workshop.path, "--format", "json")[1])
    assert list(first) == ["name", "count", "size", "matches"]
    assert (first["count"], first["matches"][0], second["count"], second["matches"]) == (2, "pin.stl", 1, [])
    assert set(first["matches"]) == {"pin.stl", "arm.step", "plate.stl", "download.zip"}
    assert "2 distinct parts in 3 places" in run("parts", path)[1]
    status, out, err = run("parts", workshop.root / "incomplete.stp", "--format", "csv")
    assert (status, [row["name"] for row in csv.DictReader(out.splitlines())]) == (1, ["plate", "step-linked-part"])
    assert "step-linked-part.stp" in err
    assert [(item.name, item.count) for item in list_parts(workshop.root / "nut.stl")] == [("nut", 1)]


@pytest.mark.parametrize(("name", "counts"), [("gltf-deep-a.glb", [400]), ("gltf-instancing-a.glb", [5])])
def test_equal_parts_are_one(name, counts):
    assert [item.count for item in list_parts(INPUTS / "reported" / name)] == counts


def test_a_placement_that_scales_or_mirrors_makes_another_part(tmp_path):
    scene, mesh = trimesh.Scene(), trimesh.convex.convex_hull([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]])
    scene.geometry["wedge"] = mesh
    for at, scale in enumerate([(1, 1, 1), (-1, -1, 1), (2, 2, 2), (-1, 1, 1)]):
        matrix = trimesh.transformations.scale_and_translate(scale, (9 * at, 0, 0))
        scene.graph.update(f"node {at}", matrix=matrix, geometry="wedge")
    scene.export(tmp_path / "scene.glb")
    found = sorted((item.count, item.size.volume) for item in list_parts(tmp_path / "scene.glb"))
    assert found == [(1, 1e9), (1, 8e9), (2, 1e9)]


def test_updates_follow_links_and_the_option(workshop, tmp_path, caplog):
    folder = shutil.copytree(workshop.root, tmp_path / "files")
    index = Index(shutil.copytree(workshop.path, tmp_path / "index"))
    shutil.copy(INPUTS / "reported/step-linked-part.stp", folder)
    with caplog.at_level("INFO", "shapeseek"):
        index.update(jobs=1)
    assert ("2 files read" in caplog.text, list(index.left_out)) == (True, ["download.zip"])
    assert [use.path for use in index.query(folder / "step-linked-part.stp").matches[0].used_in] == ["incomplete.stp"]
    index.update(parts=False)
    index.update()
    assert (len(index), index.query(pin()).matches[0].used_in) == (6, ())
