"""Each key of a method reaches the stage that reads it, and any other is refused."""

import pytest

from shapeseek.core.errors import UserError
from shapeseek.retrievers.recipes.catalogue import CollectionKind, MethodCatalogue

UPRIGHT = CollectionKind("z")


def swept(base, sweep, **config):
    catalogue = MethodCatalogue(methods={"x": {"base": base, "sweep": sweep}}, **config)
    return {name: catalogue.resolve(name, UPRIGHT) for name in catalogue.variants}


@pytest.mark.parametrize(
    ("base", "key", "suggested"),
    [
        ("shapeDNA", "banana", "count, divide_by_rank, descriptor"),
        ("shapeDNA", "dims", "distance"),
        ("shapeDNA", "sigma", "distance"),
        ("Fourier-Isomap", "ridge", "learning_rate"),
        ("Fourier-MDS-noAR", "sigma", "attraction"),
        ("Fourier-MDS-regression", "M", "steps"),
        ("Fourier-LDA", "spread", "ridge"),
        ("PCA-MR-SPRH-C", "ridge", "levels"),
        ("LLE-MR-SPRH-C", "steps", "neighbours"),
        ("unlabelled-plain", "neighbours", "diffusion"),
        ("unlabelled-upright", "up", "pixels"),
        ("labelled-2d", "M", "epochs"),
    ],
)
def test_a_key_that_nothing_reads_is_refused(base, key, suggested):
    with pytest.raises(
        UserError, match=f"does not read '{key}' in methods.x.sweep.*can be set or swept: .*{suggested}"
    ):
        swept(base, {key: [3, 4]})


def test_so_is_one_outside_a_sweep_or_one_that_the_config_overrides():
    with pytest.raises(UserError, match=r"does not read 'ridge' in methods\.x"):
        MethodCatalogue(methods={"x": {"base": "Fourier-Isomap", "ridge": 1}})
    with pytest.raises(UserError, match="does not read 'epochs'"):
        swept("labelled-2d", {"epochs": [1, 2]}, steps=5)
    assert MethodCatalogue(steps=5, methods={"x": {"base": "labelled-2d", "epochs": 1}}).recipe("x").epochs == 1


@pytest.mark.parametrize("base", ["shapeDNA-LDA", "shapeDNA-S-LE"])
def test_ridge_goes_to_the_reducer_that_has_one(base):
    specs = swept(base, {"ridge": [0.5, 2]}).values()
    assert [(spec.embedding.settings["ridge"], spec.ridge) for spec in specs] == [(0.5, 1e-3), (2, 1e-3)]


def test_the_ridge_of_an_rbf_map():
    assert [spec.ridge for spec in swept("shapeDNA-S-LE", {"rbf_ridge": [0.5, 2]}).values()] == [0.5, 2]
    assert [spec.ridge for spec in swept("shapeDNA-IsoKRR", {"ridge": [0.5, 2]}).values()] == [0.5, 2]
    entries = {"a": {"base": "shapeDNA-S-LE", "ridge": 3}, "b": {"base": "shapeDNA-LDA", "ridge": 3}}
    first, second = map(MethodCatalogue(methods=entries).recipe, "ab")
    assert (first.ridge, first.reducer_settings["ridge"], second.reducer_settings["ridge"]) == (3, 0.1, 3)


def test_a_descriptors_settings_can_be_swept():
    specs = swept("shapeDNA-MDS", {"count": ["20", 50]})
    assert {name: spec.descriptors[0].settings["count"] for name, spec in specs.items()} == {
        "x-count20": 20,
        "x-count50": 50,
    }
    assert [spec.descriptors[0].settings["pixels"] for spec in swept("unlabelled", {"pixels": [56]}).values()] == [56]
    (spec,) = swept("labelled-2d", {"points.count": [99]}).values()
    assert [item.settings["count"] for item in spec.descriptors][:1] == [99]
    with pytest.raises(UserError, match=r"could mean several things; write points.count or four-views.count"):
        swept("labelled-2d", {"count": [99]})
    with pytest.raises(UserError, match=r"shapedna.count must be greater than 0"):
        swept("shapeDNA", {"count": [0]})


def test_no_two_rows_of_a_sweep_are_the_same_method():
    names = swept("CSD-MDS", {"reducer": ["mds", "isomap"], "neighbours": [5, 9]})
    assert list(names) == ["x-mds", "x-isomap-neighbours5", "x-isomap-neighbours9"]
    with pytest.raises(UserError, match="same name"):
        swept("CSD-MDS", {"k": [5, "5"]})


@pytest.mark.parametrize("base", ["CSD-MDS", "labelled-2d"])
def test_the_learning_rate_is_a_setting(base):
    assert [spec.learning_rate for spec in swept(base, {"learning_rate": [0.5]}).values()] == [0.5]
