import shutil

import msgspec
import numpy as np
import pytest

from shapes import export, part, save_cloud
from shapeseek import Index, UserError
from shapeseek.datasets.parts import PARTS
from shapeseek.index.methods import settings_for
from shapeseek.index.settings import IndexSettings
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.sampling import surface_points
from shapeseek.retrievers.recipes.catalogue import CollectionKind, MethodCatalogue


@pytest.fixture(scope="module")
def shared(parts_index, tmp_path_factory):
    """Its methods share their descriptions."""
    return shutil.copytree(parts_index.path, tmp_path_factory.mktemp("methods") / "index")


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr("shapeseek.encoder.optimising._LEAST_STEPS", 60)


def test_every_method_can_be_stored_without_a_python_path():
    catalogue, families = MethodCatalogue(), set()
    for name in catalogue.methods:
        text = msgspec.json.encode(settings := settings_for(catalogue, name, CollectionKind("z")))
        assert (b"shapeseek." in text, msgspec.json.decode(text, type=IndexSettings)) == (False, settings)
        families.add(type(settings.for_meshes))
    assert len(families) == 5


@pytest.mark.parametrize(
    "method", [None, "labelled-2d", "mr-sprh-k", "LLE-MR-SPRH-C", "PCA-MR-SPRH-C", "CSD", "CSD-LDA", "CSD-Isomap"]
)
def test_each_kind_of_method_finds_the_family_of_new_parts(parts, shared, method):
    """By chance, one query in eight would find its family."""
    index = Index.build(parts, shared, method=method, labels="folders")
    assert index.method.lower() == (method or "labelled-two-stage").lower()
    families = [make.__name__ for make in PARTS[:8] for _ in range(3)]
    answers = index.query_many(part(family, number) for family in range(8) for number in (5, 6, 7))
    assert np.mean([answer.matches[0].label == name for answer, name in zip(answers, families, strict=True)]) >= 0.7


def test_a_classifier_reads_the_same_inputs_of_point_clouds_as_in_the_workflow(tmp_path, vision_model, monkeypatch):
    monkeypatch.setattr("shapeseek.encoder.optimising._LEAST_STEPS", 3)
    for family, number in np.ndindex(2, 2):
        save_cloud(surface_points(part(family, number), 500)[0], tmp_path / f"in/{family}/{number}.ply")
    index = Index.build(tmp_path / "in", tmp_path / "index", up="z", labels="folders", model=vision_model)
    scored = MethodCatalogue().resolve("labelled-two-stage", CollectionKind("z", points=True))
    assert index.model.retriever.spec == scored
    assert [item.drawn_as for item in scored.inputs] == ["voxels", "depths", "neighbourhoods"]
    assert len(index.query(surface_points(part(1, 5), 500)[0]).matches) == 4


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
