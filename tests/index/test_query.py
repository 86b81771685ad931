import csv
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import trimesh

from shapes import export, icosphere, part, save_cloud, turned
from shapeseek import FileError, Index
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.sampling import surface_points


def test_what_is_in_the_index(parts_index):
    assert (len(parts_index), parts_index.method) == (26, "unlabelled")
    assert parts_index.left_out == {"broken.stl": "not a mesh but a web page, perhaps from a failed download"}


def test_every_member_finds_itself_first(parts, parts_index):
    files = sorted(file for file in parts.rglob("*.*") if file.name != "broken.stl")
    for file, answer in zip(files, parts_index.query_many(files), strict=True):
        assert (answer.matches[0].path, answer.matches[0].closeness) == (file.relative_to(parts).as_posix(), "same")
        distances = [match.distance for match in answer.matches]
        assert (len(distances), distances) == (10, sorted(distances))


@pytest.mark.parametrize("retessellated", [False, True])
def test_and_so_it_does_in_another_format_pose_and_size(parts_index, tmp_path, retessellated):
    shapes = [turned(subdivided(part(family, 1)) if retessellated else part(family, 1)) for family in range(8)]
    answers = parts_index.query_many(export(shape, tmp_path / f"{at}.ply") for at, shape in enumerate(shapes))
    assert all(answer.matches[0].path.endswith("pièce 1.STL") for answer in answers)
    assert len({answer.matches[0].path for answer in answers}) == 8


def test_copies_are_one_match(parts_index):
    first, *others = parts_index.query(part(2, 0), 26).matches
    assert (first.path, first.copies) == ("flange/pièce 0.off", ("flange/old/turned.ply",))
    assert not any("turned" in match.path for match in others)


def test_size(parts_index):
    nut = turned(part(6, 0), scale=8 / 3)
    assert [match.path for match in parts_index.query(nut, 2).matches] == ["hex_nut/M8.stl", "hex_nut/pièce 0.off"]
    assert [match.path for match in parts_index.query(nut, size_within=0.05).matches] == ["hex_nut/M8.stl"]
    assert parts_index.query(nut, size_within=0.05, units="m").matches == []


def test_a_point_cloud_finds_its_mesh(parts_index):
    for family in range(6):
        points = np.random.default_rng(0).permutation(surface_points(turned(part(family, 2)), 50_000)[0])[:4096]
        best = parts_index.query(points).matches[0]
        assert (best.id, best.closeness) == (parts_index.query(part(family, 2)).matches[0].id, "close")


def test_the_user_is_told_when_nothing_is_close(parts_index, run, tmp_path):
    ball = save_cloud(icosphere(3).vertices, tmp_path / "ball.ply")
    status, out, err = run("query", parts_index.path, ball, "--format", "json")
    assert (status, json.loads(out)[0]["nothing_close"]) == (0, True)
    assert "nothing in the index is close" in err


def test_a_bad_file_costs_no_other_answer(parts, parts_index, run):
    files = [parts / "broken.stl", parts / "hex_nut/M8.stl", parts / "gone.stl"]
    status, out, err = run("query", parts_index.path, *files, "-k", 3, "--format", "json")
    assert (status, [len(answer["matches"]) for answer in json.loads(out)]) == (1, [0, 3, 0])
    assert re.search(r"broken.stl: not a mesh.*\n.*gone.stl: No such file", err)
    with pytest.raises(FileError, match="vertex that is not there"):
        parts_index.query((np.eye(3), [[0, 1, 3]]))


def test_a_mesh_that_the_index_holds_is_not_described_again_in_workers_either(parts_index, tmp_path, monkeypatch):
    """The folder of the pretrained model is empty, so describing anything would fail."""
    files = [export(turned(part(family, 1)), tmp_path / f"{family}.ply") for family in range(3)]
    monkeypatch.setattr("shapeseek.index.queries._IN_WORKERS", 2)
    answers = Index(parts_index.path, model=tmp_path, jobs=2).query_many(files)
    assert [answer.matches[0].relation for answer in answers] == ["scaled"] * 3


def test_many_new_files_go_to_workers_and_get_the_same_answers(parts_index, tmp_path, monkeypatch):
    files = [export(part(family, 5), tmp_path / f"{family}.stl") for family in range(3)]
    expected = [answer.matches[0].path for answer in parts_index.query_many(files)]
    monkeypatch.setattr("shapeseek.index.queries._IN_WORKERS", 2)
    assert [answer.matches[0].path for answer in Index(parts_index.path, jobs=2).query_many(files)] == expected


def test_a_member_is_answered_without_the_heavy_libraries_once_its_matches_are_verified(parts, parts_index):
    assert parts_index.query(parts / "hex_nut/M8.stl").matches[1].relation == "scaled"
    program = "import sys; from shapeseek.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", program, "query", parts_index.path, parts / "hex_nut/M8.stl"]
    words = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "hex_nut/M8.stl" in words
    assert not {"torch", "numba", "scipy", "h5py", "pydantic"} & set(words)


def test_names_stay_text(run, tmp_path, parts):
    name = "=cmd<img src=x onerror=alert(1)>\x1b[2J.stl"
    (tmp_path / "in").mkdir()
    for copy in (name, "\udcff.stl"):
        shutil.copy(parts / "hex_nut/M8.stl", tmp_path / "in" / copy)
    run("index", tmp_path / "in", "-o", tmp_path / "index", "--method", "SR-D2-L1", "--units", "in")
    query = ("query", tmp_path / "index", tmp_path / "in" / name)
    assert "\x1b" not in run(*query, "--html", tmp_path / "a.html")[1]
    row = next(csv.DictReader(run(*query, "--format", "csv")[1].splitlines()))
    assert (row["path"][:5], row["units"], row["copies"]) == ("'=cmd", "mm", "\\udcff.stl")
    run("duplicates", tmp_path / "index", "--html", tmp_path / "b.html")
    for page in ("a.html", "b.html"):
        text = (tmp_path / page).read_text()
        assert ("<img src=x" in text, "&lt;img src=x" in text, text.count("data:image/png")) == (False, True, 2)
    assert run(*query, "--html", tmp_path / "in" / name)[0] == 1


def test_an_index_from_objects(tmp_path):
    shapes = {"box": trimesh.creation.box((1, 2, 3)), "nut": (part(6).vertices, part(6).faces), "bad": np.zeros((5, 2))}
    index = Index.build(shapes, tmp_path / "index", method="MR-SPRH-K", units="cm")
    assert (len(index), list(index.left_out)) == (2, ["bad"])
    assert index.query(trimesh.creation.box((1, 2, 3.1))).matches[0].size.dimensions == (30, 20, 10)
    with pytest.raises(FileError, match="stays as it was"):
        index.update(add={"nut": shapes["bad"]})
    index.update(add={"bolt": export(part(4), tmp_path / "bolt.stl")}, remove=["box"])
    assert [match.path for match in Index(index.path).query(part(4, 1)).matches] == ["bolt", "nut"]
    assert len(list((index.path / "shapes").iterdir())) == 1


def test_a_script_needs_no_main_guard(parts, tmp_path):
    script = f"import shapeseek\nprint(len(shapeseek.Index.build({str(parts / 'washer')!r}, 'index', method='CSD')))"
    (tmp_path / "mine.py").write_text(script)
    assert subprocess.run([sys.executable, "mine.py"], cwd=tmp_path, capture_output=True, check=True).stdout == b"3\n"


@pytest.mark.parametrize("points", [[[0, 0, 0], [1, 2, 3]], np.outer(range(9), [1, 1, 0]), np.eye(3)])
def test_flat_and_thin_queries_are_answered(parts_index, points):
    assert len(parts_index.query(np.array(points)).matches) == 10
    assert parts_index.query((np.eye(3), [[0, 1, 2]])).size.dimensions[2] == pytest.approx(0, abs=1e-9)
