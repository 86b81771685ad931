"""Whatever a program passes gives the right result or a `UserError`, and never a raw exception."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from shapes import INPUTS, part
from shapeseek import Index, UserError, find_duplicates, load_encoder
from shapeseek.encoder import checkpoint
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape
from shapeseek.search.kdtree import CodeIndex
from shapeseek.storage.store import read_store


def test_a_leading_tilde_is_the_home_folder_everywhere(parts, tmp_path, monkeypatch, run):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(parts / "flange", tmp_path / "parts")
    (tmp_path / "labels.csv").write_text("turned,old\n")
    index = Index.build("~/parts", "~/a.index", method="SR-D2-L1", labels="~/labels.csv", exclude="~/parts/*.obj")
    assert (len(index), len(Index("~/a.index"))) == (2, 2)
    assert index.query("~/parts/pièce 1.STL").matches[0].path == "pièce 1.STL"
    assert [len(find_duplicates(source)) for source in ("~/a.index", "~/parts")] == [1, 1]
    assert len(read_shape("~/parts/pièce 0.off").faces) == len(part(2).faces)
    assert len(Index.build(["~/parts/pièce 0.off"], "~/b.index", method="SR-D2-L1")) == 1
    assert run("describe", "~/parts/*.off", "--descriptor", "d2", "-o", "~/d2.h5")[0] == 0
    assert len(read_store("~/d2.h5", "descriptors")) == 1
    assert run("query", "~/a.index", "~/parts/pi*", "--format", "csv", "-k", "1")[1].count("\n") == 4


def test_a_file_that_only_starts_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(read_shape(shutil.copy(INPUTS / "clean.off", "~draft.off")).faces) == 20


def test_numbers_and_names_in_other_forms(parts, parts_index):
    file = parts / "hex_nut/M8.stl"
    expected = parts_index.query(file, 2, units="mm")
    assert [parts_index.query(file, k, units="MM") for k in (2.0, np.int32(2), np.float32(2))] == [expected] * 3
    assert parts_index.query_many(str(file), 2, units="mm") == [expected]
    assert parts_index.pictures(np.array([0.0])) == parts_index.pictures([0])
    assert CodeIndex([[0, 0], [3, 4]]).nearest([[0, 0]], 2.0)[0].tolist() == [[0, 5]]


@pytest.mark.parametrize(
    ("call", "named"),
    [
        *((lambda index, k=k: index.query(part(0), k), "k must") for k in (0, 2.5, "3", None, True, np.nan, np.inf)),
        (lambda index: index.query(part(0), size_within="10%"), "size_within"),
        (lambda index: index.query(part(0), size_within=np.nan), "size_within"),
        (lambda index: index.query(part(0), units=["mm"]), "unit"),
        *((lambda index, shape=shape: index.query(shape), "shape 0") for shape in (None, 5, {}, b"a.stl", [["a"] * 3])),
        (lambda index: index.query("a\0.stl"), "path"),
        (lambda index: index.query_many(None), "shapes"),
        *((lambda index, ids=ids: index.pictures(ids), "id") for ids in ([99], [-1], ["a"], 3, [None])),
        (lambda index: index.update(add=[part(0)]), "add"),
        (lambda index: index.update(remove=3), "remove"),
        (lambda index: index.update(jobs=0), "jobs"),
        (lambda index: index.update(timeout="long"), "timeout"),
        (lambda index: index.update(device="gpu"), "device"),
        (lambda index: index.update(up=2), "up axis"),
        (lambda index: index.update(method=3), "method"),
        (lambda index: index.update(labels=["a", "b"]), "labels"),
        (lambda index: index.update(exclude=[3]), "pattern"),
        (lambda index: index.update(model=3), "model"),
        (lambda index: index.update(colour="red"), "option"),
        (lambda index: Index(None), "index"),
        (lambda index: Index(index.path, device="gpu"), "device"),
        (lambda index: Index.build(3, index.path), "shapes"),
        (lambda index: Index.build([], index.path), "follows the folder"),
        (lambda index: Index.build(index.root, None), "index"),
        (lambda index: Index.build([part(0)], index.root / "scan.ply/a"), "cannot be written"),
        (lambda index: find_duplicates(None), "source"),
        (lambda index: find_duplicates(index, tolerance="1%"), "tolerance"),
        (lambda index: find_duplicates(index, jobs=-1), "jobs"),
        (lambda index: find_duplicates(index.root / "scan.ply"), "scan.ply"),
        (lambda index: read_shape(3), "path"),
        (lambda index: read_store("gone.h5", "codes"), "gone.h5"),
        (lambda index: load_encoder("gone.safetensors"), "no such file"),
        (lambda index: load_encoder(Path(__file__)), "not a checkpoint"),
        (lambda index: checkpoint.load_encoder(str(index.path)), "not a file"),
        (lambda index: surface_points(Shape.cloud(np.eye(3)), 9), "point cloud"),
        (lambda index: surface_points(part(0), 0.5), "count"),
        (lambda index: CodeIndex(np.zeros(3)), "matrix"),
        (lambda index: CodeIndex(np.eye(2)).nearest(np.zeros(2), 1), "2 columns"),
    ],
)
def test_mistakes_are_named(parts_index, call, named):
    with pytest.raises(UserError, match=named):
        call(parts_index)
