"""What a release has stored opens in every later one, and gives the same answers."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from released.make import INPUTS, block
from shapeseek import Index, find_duplicates, load_encoder
from shapeseek.core.digest import digest
from shapeseek.encoder import checkpoint
from shapeseek.retrievers.classifier import TrainedClassifier
from shapeseek.storage.store import read_store

INDEXES = {
    "formats-1": ["unlabelled-nonrigid", "CSD-MDS", "LLE-SR-D2-C"],
    "formats-1-folders": ["unlabelled", "labelled-two-stage", "PCA-SR-D2-C", "CSD"],
    "formats-2": ["unlabelled", "CSD", "CSD-MDS", "LLE-SR-D2-C", "labelled-two-stage"],
}


@pytest.fixture
def saved(request, tmp_path):
    """What the archive's release answered. Its files are unpacked in `tmp_path`."""
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "expected.json").read_text())


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_archive_is_tested():
    assert {path.name.removesuffix(".tar.xz") for path in Path(__file__).parent.glob("*.tar.xz")} == set(INDEXES)


@pytest.mark.parametrize("saved", [name for name in INDEXES if "folders" not in name], indirect=True)
def test_stores_and_networks(saved, tmp_path):
    store = read_store(tmp_path / "store.h5", "descriptors")
    assert (list(store.ids), store.settings, store.left_out) == (["a", "b", "é"], {"k": 1}, {"d": "empty"})
    np.testing.assert_array_equal(store.values, INPUTS)
    path = next(tmp_path.glob("CSD-MDS/model-*/*.safetensors"))
    np.testing.assert_allclose(checkpoint.load_encoder(path)[0].encode(INPUTS), saved["encoder"], atol=1e-5)
    index = Index(tmp_path / "CSD-MDS")
    code = index.model.retriever.arrays["codes"][index.query(block(4)).matches[0].id, 0]
    np.testing.assert_allclose(load_encoder(path).encode(block(4)), code, atol=1e-5)


@pytest.mark.parametrize("saved", ["formats-1"], indirect=True)
def test_a_classifier_of_format_1(saved, tmp_path):
    probabilities, _ = TrainedClassifier(path := tmp_path / "classifier.safetensors").model.outputs([INPUTS])
    np.testing.assert_allclose(probabilities, saved["classifier"], atol=0.01)
    assert (load_encoder(path).classes, load_encoder(path).takes_shapes) == (list("abc"), True)


def descriptions(index):
    """The numbers of the whole files' descriptors, measures and pictures. One that is made again gets a new number."""
    with closing(sqlite3.connect(index.path / "descriptions.sqlite")) as connection:
        return sorted(
            row
            for (row,) in connection.execute(
                "SELECT rowid FROM facts WHERE key NOT LIKE 'parts-%' AND digest NOT LIKE '%#%'"
            )
        )


@pytest.mark.parametrize(
    ("saved", "method"), [(name, method) for name in INDEXES for method in INDEXES[name]], indirect=["saved"]
)
def test_an_index_answers_as_it_did_and_an_update_describes_and_trains_nothing(saved, method, tmp_path, caplog):
    """The query is described anew, so this also holds each descriptor to its stored values."""

    def check(index):
        paths, distances = zip(*saved[method], strict=True)
        matches = index.query(block(19), 3).matches
        assert tuple(match.path for match in matches) == paths
        np.testing.assert_allclose([match.distance for match in matches], distances, rtol=0.05, atol=1e-4)
        assert index.query(block(4)).matches[0].closeness == "same"
        assert index.pictures([0])[0].startswith(b"\x89PNG")

    caplog.set_level("INFO", "shapeseek")
    before, model = files(tmp_path), tmp_path / "model" if method == "unlabelled" else None
    check(index := Index(tmp_path / method, model=model))
    assert (find_duplicates(index), files(tmp_path)) == ([], before)  # so it also works on a read-only disk
    described = descriptions(index)
    index.update(model=model)  # it looks once for parts within each file
    assert ("nothing has changed" in caplog.text, descriptions(index)) == (True, described)
    assert "trained" not in caplog.text
    assert json.loads((index.path / "shapeseek-index.json").read_text())["format_version"] == 2
    assert not list(index.path.glob("*/blueprint.json"))
    check(Index(index.path))


@pytest.mark.parametrize("saved", ["formats-1"], indirect=True)
def test_saved_shapes_of_format_1_survive_the_loss_of_the_manifest(saved, tmp_path):
    (tmp_path / "LLE-SR-D2-C/shapeseek-index.json").unlink()
    index = Index.build([], tmp_path / "LLE-SR-D2-C", method="LLE-SR-D2-C")
    assert [match.path for match in index.query(block(19), 3).matches] == [path for path, _ in saved["LLE-SR-D2-C"]]
    assert descriptions(index) == list(range(1, 18 * 4 + 1))


@pytest.mark.parametrize("saved", ["formats-2"], indirect=True)
def test_a_release_that_gives_a_method_a_new_setting_trains_nothing(saved, tmp_path, monkeypatch, caplog):
    """Such a setting would change every digest that is taken of the method."""
    monkeypatch.setattr(
        "shapeseek.index.building.digest", lambda value: digest([value, "new"] if "Spec(" in repr(value) else value)
    )
    caplog.set_level("INFO", "shapeseek")
    (index := Index(tmp_path / "CSD-MDS")).update()
    assert "trained" not in caplog.text
    assert [match.path for match in index.query(block(19), 3).matches] == [path for path, _ in saved["CSD-MDS"]]
