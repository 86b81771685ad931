"""Fitted on the same shapes, the workflow and an index give the same distances, for a method of each family."""

import shutil

import numpy as np
import pandas as pd
import pytest
import torch

from shapeseek import Index, UserError, load_encoder
from shapeseek.datasets.generation import generate
from shapeseek.evaluation.codes import distances_between
from shapeseek.index.methods import MethodCatalogue
from shapeseek.retrievers.interface import load_retriever
from shapeseek.storage.store import read_store

STEPS = 80
METHODS = ["CSD", "LLE-SR-SPRH-C", "CSD-Laplacian", "unlabelled", "labelled-features"]


@pytest.fixture(scope="module")
def scored(shared_checkout, vision_model):
    """Six classes, each of six training and three test shapes. The methods train on one thread."""
    generate(shared_checkout / "data/things", classes=6, per_class=9)
    np.save(shared_checkout / "own.npy", np.repeat(np.eye(6), 9, axis=0))
    shared_checkout.configure(
        shards=1,
        steps=STEPS,
        threads=1,
        vision_model=str(vision_model),
        rigid_dataset="things",
        datasets={"things": {}},
        descriptors={"own": {"file": "own.npy"}},
        methods={name: {} for name in [*METHODS, "labelled-2d"]} | {"Own": {"descriptor": "own", "reducer": "mds"}},
    )
    shared_checkout.run("results/variants.csv")
    return shared_checkout


@pytest.fixture(autouse=True)
def same_training(monkeypatch):
    monkeypatch.setattr("shapeseek.index.methods.MethodCatalogue", lambda: MethodCatalogue(steps=STEPS))
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def codes_of(checkout, method):
    path = checkout / f"results/things/codes/{method}"
    return read_store(path / "seed0.h5" if path.is_dir() else f"{path}.h5", "codes")


@pytest.mark.parametrize("method", METHODS)
def test_the_index_gives_the_distances_that_were_scored(scored, method, vision_model, tmp_path):
    """The index holds the shapes that the workflow fitted to, and the test shapes are the queries.

    `unlabelled` adapts to the test shapes themselves. A classifier's index has them too, but without their labels.
    """
    folder, codes = scored / "data/things", codes_of(scored, method)
    options = {"exclude": "train" if method == "unlabelled" else "test"}
    if method in ("CSD-Laplacian", "labelled-features"):
        options = {"labels": {str(file.relative_to(folder)): file.parts[-3] for file in folder.glob("*/train/*")}}
    index = Index.build(folder, tmp_path / "index", method=method, model=vision_model, **options)
    queries = codes.only("test")
    found = [{item.path: item.distance for item in index.query(folder / name, 99).matches} for name in queries.ids]
    items = codes.rows(np.isin(codes.ids, list(found[0])))
    distances = np.array([[row[name] for name in items.ids] for row in found])
    assert distances.shape in ((18, 18), (18, 36), (18, 54))
    np.testing.assert_allclose(distances, distances_between(queries, items)(np.arange(18)), rtol=0.01, atol=2e-3)

    # By chance, a sixth of the queries would find their class.
    distances[queries.ids[:, None] == items.ids] = np.inf
    assert np.mean(items.labels[distances.argmin(axis=1)] == queries.labels) > 0.75
    table = pd.read_csv(scored / "results/variants.csv").set_index("method")
    assert table.loc[method, "FT"] > 65

    index.model.retriever.save(tmp_path / "saved")
    code = index.model.retriever.arrays["codes"][0]
    np.testing.assert_array_equal(load_retriever(tmp_path / "saved").rank(code, 9), index.model.retriever.rank(code, 9))


@pytest.mark.parametrize("method", ["CSD-Laplacian", "labelled-2d"])
def test_a_checkpoint_alone_takes_a_mesh_to_its_code(scored, method, tmp_path):
    path = shutil.copy(scored / f"results/things/checkpoints/{method}/seed0.safetensors", tmp_path)
    encoder, codes = load_encoder(path), codes_of(scored, method).only("test")
    found = [encoder.encode(str(scored / "data/things" / name)) for name in codes.ids[::3]]
    np.testing.assert_allclose(found, codes.values[::3, 0], atol=0.01)
    assert encoder.classes == (sorted(set(codes.labels)) if "labelled" in method else [])


def test_a_checkpoint_of_imported_descriptors_takes_rows(scored):
    encoder = load_encoder(scored / "results/things/checkpoints/Own/seed0.safetensors")
    np.testing.assert_array_equal(encoder.encode(np.load(scored / "own.npy")), codes_of(scored, "Own").values[:, 0])
    for mistake in (next((scored / "data/things").rglob("*.off")), np.ones((2, 5)), np.ones(6)):
        with pytest.raises(UserError, match="row"):
            encoder.encode(mistake)


def test_the_labelled_codes_share_one_prediction(scored):
    jobs = scored.planned(*(f"results/things/scores/labelled-{name}.csv" for name in ("2d", "class", "two-stage")))
    assert jobs == {"select_code": 2, "scores": 3}
