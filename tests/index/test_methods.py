import shutil

import numpy as np
import pytest

from shapes import export, part, save_cloud
from shapeseek import Index, UserError
from shapeseek.index.blueprint import blueprint_of
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.sampling import surface_points
from shapeseek.retrievers.recipes.catalogue import Catalogue


@pytest.fixture(scope="module")
def shared(parts_index, tmp_path_factory):
    """Its methods share their descriptions."""
    return shutil.copytree(parts_index.path, tmp_path_factory.mktemp("methods") / "index")


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr("shapeseek.encoder.optimising._LEAST_STEPS", 60)


def test_every_method_has_a_blueprint():
    catalogue = Catalogue()
    coders = {name: blueprint_of(catalogue, name, "z")["coder"] for name in catalogue.methods}
    assert set(coders.values()) == {"adaptive", "classifier", "direct", "map", "network"}


@pytest.mark.parametrize(
    "method", [None, "labelled-2d", "mr-sprh-k", "LLE-MR-SPRH-C", "PCA-MR-SPRH-C", "CSD", "CSD-LDA", "CSD-Isomap"]
)
def test_each_kind_of_method_finds_the_family(parts, shared, method):
    index = Index.build(parts, shared, method=method, labels="folders")
    assert index.method.lower() == (method or "labelled-two-stage").lower()
    families = sorted(item.name for item in parts.iterdir() if item.is_dir())
    answers = index.query_many(next((parts / name).glob("*.obj")) for name in families)
    assert [answer.matches[0].label for answer in answers] == families
    outsiders = index.query_many(subdivided(part(family, 2)) for family in range(8))
    assert {answer.matches[0].label for answer in outsiders} == set(families)


def test_what_a_method_lacks_is_named_before_any_work(parts, tmp_path):
    for method, hint in (("unlabelled-upright", "--up"), ("Fourier-Isomap", "--labels"), ("furier", "Fourier")):
        with pytest.raises(UserError, match=hint):
            Index.build(parts, tmp_path / "index", method=method)
    assert not list(tmp_path.iterdir())


def test_from_one_file_upward(tmp_path, vision_model):
    export(part(4), tmp_path / "in/bolt.stl")
    for method in ("LLE-MR-SPRH-C", "unlabelled"):
        index = Index.build(tmp_path / "in", tmp_path / "index", method=method, model=vision_model)
        near, far = (index.query(shape).matches for shape in (subdivided(part(4)), part(7)))
        assert (len(near), near[0].distance < far[0].distance / 5) == (1, True)


def test_upright_point_clouds(tmp_path, vision_model):
    clouds = [surface_points(part(family), 2000)[0] for family in range(3)]
    for number, points in enumerate(clouds):
        save_cloud(points, tmp_path / f"in/{number}.ply")
    index = Index.build(tmp_path / "in", tmp_path / "index", up="z", model=vision_model)
    assert (index.method, index.left_out) == ("unlabelled-upright", {})
    assert index.query(np.delete(clouds[1], 7, axis=0)).matches[0].path == "1.ply"
    assert index.query(part(2)).matches[0].path == "2.ply"
