"""What a release has stored opens in every later one, and gives the same answers."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from released.make import INPUTS, block
from shapeseek import Index
from shapeseek.encoder.checkpoint import load_encoder
from shapeseek.labelled.stage import load_classifier
from shapeseek.storage.store import read_store


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def saved(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path, json.loads((tmp_path / "expected.json").read_text())


def test_stores_and_checkpoints(saved):
    folder, expected = saved
    store = read_store(folder / "store.h5", "descriptors")
    assert (list(store.ids), store.settings, store.left_out) == (["a", "b", "é"], {"k": 1}, {"d": "empty"})
    np.testing.assert_array_equal(store.values, INPUTS)
    encoder, _ = load_encoder(next(folder.glob("CSD-MDS/model-*/*.safetensors")))
    np.testing.assert_allclose(encoder.encode(INPUTS), expected["encoder"], atol=1e-5)
    probabilities, _ = load_classifier(folder / "classifier.safetensors")[0].outputs([INPUTS])
    np.testing.assert_allclose(probabilities, expected["classifier"], atol=0.01)


@pytest.mark.parametrize("method", ["unlabelled-nonrigid", "CSD-MDS", "LLE-SR-D2-C"])
def test_an_index_answers_and_can_be_updated(saved, method, caplog):
    """The query is described anew, so this also holds each descriptor to its stored values."""
    caplog.set_level("INFO", "shapeseek")
    index = Index(saved[0] / method)
    paths, distances = zip(*saved[1][method], strict=True)
    matches = index.query(block(19), 3).matches
    assert tuple(match.path for match in matches) == paths
    np.testing.assert_allclose([match.distance for match in matches], distances, rtol=0.02, atol=1e-4)
    assert index.query(block(4)).matches[0].closeness == "same"
    index.update()
    assert "nothing has changed; 0 files read" in caplog.text
