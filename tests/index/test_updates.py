import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import msgspec
import psutil
import pytest
import trimesh

from shapes import export, part
from shapeseek import FileError, Index, UserError
from shapeseek.index.contents import identify
from shapeseek.index.folder import writing
from shapeseek.index.manifest import Manifest, read_manifest, write_manifest


@pytest.fixture
def moved(parts, parts_index, tmp_path):
    """A copy of the collection and its index, in another place."""
    shutil.copytree(parts.parent, tmp_path / "new")
    return Index(tmp_path / "new/parts.index")


def ranking(index, query=None):
    return [(match.path, match.distance) for match in Index(index.path).query(query or part(3, 0), 100).matches]


def command(index):
    return [sys.executable, "-m", "shapeseek", "index", index.root, "-o", index.path]


def test_an_update_reads_only_what_it_must_and_ranks_as_a_fresh_build(moved, run, vision_model, tmp_path):
    root = moved.root
    assert root == tmp_path / "new/parts"
    assert "nothing has changed; 0 files read" in run("index", root, "-o", moved.path)[2]
    (root / "washer").rename(root / "rings")
    (root / "scan.ply").unlink()
    for name in ("a.stl", "b.stl"):
        export(part(8), root / name)
    before = (root / "hex_nut/M8.stl").stat()
    export(part(6, 0).fitted(70), root / "hex_nut/M8.stl")
    os.utime(root / "hex_nut/M8.stl", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "2 new, 1 changed, 3 moved, 1 deleted; 2 files read" in run("index", root, "-o", moved.path)[2]
    assert ranking(moved) == ranking(Index.build(root, tmp_path / "fresh", model=vision_model, jobs=1))
    assert len(list(moved.path.glob("model-*"))) == 1


def test_options_are_remembered_and_can_be_taken_back(moved, run):
    run("index", moved.root, "-o", moved.path, "--exclude", moved.root / "washer", "--units", "cm")
    moved.update()
    assert (len(moved), moved.query(part(0)).matches[0].size.units) == (23, "mm")
    run("index", moved.root, "-o", moved.path, "--exclude", "", "--units", "none")
    assert (len(Index(moved.path)), Index(moved.path).query(part(0)).matches[0].size.units) == (26, None)


def test_a_missing_or_unmounted_folder_empties_nothing(moved, tmp_path):
    expected, root = ranking(moved), moved.root
    (root / "washer").rename(tmp_path / "share")
    (root / "washer").symlink_to(tmp_path / "unmounted")
    moved.update()
    assert ranking(moved) == expected
    root.rename(tmp_path / "elsewhere")
    for cause in ("no such folder", "no shape file"):
        with pytest.raises(FileError, match=cause):
            Index.build(root, moved.path)
        root.mkdir(exist_ok=True)
    assert ranking(moved, tmp_path / "elsewhere/spur_gear/pièce 0.off") == expected
    assert Index.build(tmp_path / "elsewhere", moved.path).root == tmp_path / "elsewhere"


def test_nothing_else_is_overwritten(moved, run, tmp_path):
    files = {file: file.read_bytes() for file in moved.root.rglob("*.*")}
    for target in (moved.root, moved.root / "washer", moved.root / "scan.ply"):
        assert "not a shapeseek index" in run("index", moved.root, "-o", target)[2]
    export(part(9), tmp_path / "other/a.stl")
    assert "it is the index of" in run("index", tmp_path / "other", "-o", moved.path)[2]
    assert files == {file: file.read_bytes() for file in moved.root.rglob("*.*")}


def test_an_index_within_its_collection_is_not_indexed(moved):
    inner = moved.path.rename(moved.root / "index")
    assert Index.build(inner.parent, inner).left_out.keys() == {"broken.stl"}


def test_a_second_writer_is_refused_and_readers_are_not(moved):
    with writing(moved.path):
        second = subprocess.run(command(moved), capture_output=True, text=True, check=False)
        assert (second.returncode, "another process" in second.stderr, len(ranking(moved))) == (1, True, 26)


def test_a_kill_loses_neither_the_index_nor_finished_work(moved, run):
    def described():
        with sqlite3.connect(moved.path / "descriptions.sqlite", timeout=60) as connection:
            return connection.execute("SELECT count(*) FROM facts WHERE key LIKE 'thumbnail%'").fetchone()[0]

    expected, before = ranking(moved), described()
    for number in range(40):
        export(part(number % 12, 10 + number), moved.root / f"more/{number}.stl")
    process = subprocess.Popen([*command(moved), "--jobs", "1"], stderr=subprocess.DEVNULL)
    while described() < before + 2:
        assert process.poll() is None
        time.sleep(0.05)
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    left = 40 - (described() - before)
    assert ranking(moved) == expected
    assert f"40 new; {left} file" in run("index", moved.root, "-o", moved.path)[2]
    assert not [worker for worker in workers if worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("is_new", [True, False], ids=["describing", "fitting"])
def test_a_full_disk_leaves_the_last_good_index(moved, is_new):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    moved.update()
    expected = ranking(moved)
    export(part(9), moved.root / "new.stl") if is_new else (moved.root / "scan.ply").unlink()
    full = subprocess.run(command(moved), capture_output=True, text=True, preexec_fn=limit_files, check=False)
    assert (full.returncode, "cannot be written" in full.stderr, "Traceback" in full.stderr) == (1, True, False)
    assert ranking(moved) == expected
    moved.update()
    assert len(moved) == (27 if is_new else 25)


@pytest.mark.parametrize("pattern", ["model-*/codes.npy", "shells-*/vectors.npy", "catalogue-*/files.sqlite"])
def test_damage_is_named_and_mended(moved, pattern):
    expected, file = ranking(moved), next(moved.path.glob(pattern))
    file.write_bytes(file.read_bytes()[:-9] + b"damaged!!")
    with pytest.raises(FileError, match=f"{file.name}: damaged"):
        Index(moved.path)
    assert ranking(Index.build(moved.path.with_name("parts"), moved.path)) == expected


def test_an_index_runs_no_code_and_knows_its_version_and_model(moved, vision_model, tmp_path):
    other = shutil.copytree(vision_model, tmp_path / "other")
    (other / "model.safetensors").write_bytes((other / "model.safetensors").read_bytes()[:-4] + bytes(4))
    with pytest.raises(UserError, match="not those that the index was made with"):
        Index(moved.path, model=other).query(part(9))
    manifest = json.loads(msgspec.json.encode(read_manifest(moved.path)))
    assert "shapeseek." not in "".join(file.read_text() for file in moved.path.rglob("*.json")).replace(
        str(tmp_path), ""
    )
    manifest["settings"]["for_meshes"]["inputs"][0]["descriptor"] |= {"name": "builtins:print", "version": 0}
    write_manifest(moved.path, msgspec.convert(manifest, Manifest))
    with pytest.raises(UserError, match="only built-in"):
        Index(moved.path).update()
    (moved.path / "shapeseek-index.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(FileError, match="later version"):
        Index(moved.path)


def test_a_gltf_file_is_its_buffers_too(tmp_path):
    def write(name, side):
        (tmp_path / "in" / name).mkdir(parents=True, exist_ok=True)
        files = trimesh.creation.box((side, 1, 1)).scene().export(file_type="gltf", merge_buffers=True)
        for file, data in files.items():
            if not file.endswith(".gltf") or not (tmp_path / "in" / name / file).exists():
                (tmp_path / "in" / name / file).write_bytes(data)

    write("a", 2)
    write("b", 2)
    index = Index.build(tmp_path / "in", tmp_path / "index", method="SR-D2-L1")
    write("b", 3)
    assert len(index) == 1
    index.update()
    assert len(index) == 2


def test_a_damaged_manifest_costs_no_description(moved, run, vision_model):
    (manifest := moved.path / "shapeseek-index.json").write_text(manifest.read_text().replace("0.9", "0.8"))
    assert "delete this one file" in run("query", moved.path, "a.stl")[2]
    manifest.unlink()
    with sqlite3.connect(moved.path / "descriptions.sqlite") as connection:
        count = "SELECT max(rowid) FROM facts"
        before = connection.execute(count).fetchone()
        assert len(Index.build(moved.root, moved.path, model=vision_model)) == 26
        assert connection.execute(count).fetchone() == before


def test_a_file_that_an_earlier_release_misread_is_described_and_fitted_again(tmp_path):
    """The index is given the descriptions of another shape, as if an earlier reader had made that of the file."""
    file = export(part(2), tmp_path / "files/a.stl")
    misread = Index.build(file.parent, tmp_path / "index", method="SR-D2-L1", jobs=1)
    old, new = identify(file)[1], identify(export(part(6), file))[1]
    misread.update(jobs=1)
    with closing(sqlite3.connect(misread.path / "descriptions.sqlite")) as connection, connection:
        connection.execute("UPDATE OR REPLACE facts SET digest = ? WHERE digest = ?", [new, old])
    for section in misread.path.glob("sizes-*/measures.npy"):
        section.write_bytes(b"")
    misread.update(jobs=1)
    assert misread.query(file).size.area == pytest.approx(part(2).areas.sum(), rel=1e-4)
    with closing(sqlite3.connect(misread.path / "descriptions.sqlite")) as connection, connection:
        connection.execute("DELETE FROM facts WHERE key LIKE 'parts-%'")
    misread.update(jobs=1)
    assert misread.query(file).size.area == pytest.approx(part(6).areas.sum(), rel=1e-4)
