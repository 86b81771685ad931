import tomllib
from pathlib import Path

import pytest
import yaml

from shapeseek.core.errors import UserError
from shapeseek.workflow.planning.plan import Plan

ROOT = Path(__file__).parents[2]
DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_text())


def stages(**changes):
    return Plan(DEFAULTS | changes, lambda output, **wildcards: f"{output}/{wildcards}").stages


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rigid_datset": "psb"}, "unknown key 'rigid_datset'. Did you mean 'rigid_dataset'?"),
        ({"rigid_dataset": "ModelNet10"}, "Did you mean 'modelnet10'?"),
        ({"settings": "fast"}, "settings: Input should be 'quick' or 'paper' (it is 'fast')"),
        ({"seeds": [1, 1]}, "seeds must differ"),
        ({"datasets": DEFAULTS["datasets"] | {"mine": {"pth": "x"}}}, "unknown key 'pth' in datasets.mine"),
        ({"methods": {"mine": {"base": "Fourier-MDS", "sigam": 1}}}, "'sigam' in methods.mine. Did you mean 'sigma'?"),
        (
            {"methods": {"mine": {"base": "Fourier-MDS", "sigma": -1}}},
            "methods.mine.sigma: Input should be greater than 0",
        ),
        ({"methods": {"mine": {"base": "Fourier-Isomap", "sweep": {"neighbors": [5]}}}}, "Did you mean 'neighbours'?"),
        ({"methods": {"mine": {"descriptor": "mr-sprh", "reducer": "lle"}}}, "encoder: map"),
        ({"methods": {"../mine": {"base": "CSD"}}}, "should match pattern"),
        ({"descriptors": {"shapedna": {"settings": {"count": "many"}}}}, "descriptors.shapedna.settings.count"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(UserError) as mistake:
        stages(**changes)
    assert message in str(mistake.value)


def test_paper_settings_reach_their_stages():
    paper, quick = stages(settings="paper"), stages()
    spec = paper.refine("modelnet40", "CSD-tSNE").settings["spec"]
    assert (spec.sigma, spec.k, spec.scale) == (0.038, 10, 1 / 150)
    assert paper.refine("modelnet40", "Fourier-tSNE-3D").settings["spec"].sigma == 0.25
    assert [plan.train("modelnet40", "CSD-MDS", "0").settings["spec"].steps for plan in (paper, quick)] == [
        30_000,
        None,
    ]
    assert paper.embed("modelnet40", "CSD-MDS") == quick.embed("modelnet40", "CSD-MDS")


def test_the_papers_distances_and_outlier_removal():
    plan = stages()
    assert [plan.embed("psb", f"{name}-MDS").settings["spec"].distance for name in ("CSD", "Fourier", "shapeDNA")] == [
        "l2",
        "l2",
        "cosine",
    ]
    names = [f"{name}-{reducer}" for name in ("CSD", "Fourier") for reducer in ("Isomap", "MDS", "Laplacian", "tSNE")]
    assert [name for name in names if plan.spec("psb", name).targets.remove_outliers] == ["CSD-Isomap", "CSD-MDS"]


def test_a_sweep_shares_the_embedding_until_the_reducer_changes():
    plan = stages(methods={"mine": {"base": "Fourier-Isomap", "sweep": {"k": ["5"], "neighbours": ["10", "20"]}}})
    assert plan.catalogue.variants == ["mine-k5-neighbours10", "mine-k5-neighbours20"]
    embeddings = [plan.owner(name) for name in plan.catalogue.variants]
    assert embeddings == ["Fourier-Isomap", "mine-k5-neighbours20"]


def test_every_corpus_is_searched_for_test_shapes_but_an_official_training_split():
    plan = stages()
    assert plan.checked_corpus("psb_posed", "LLE-MR-SPRH-C-generic") == ["psb"]
    assert plan.checked_corpus("modelnet40", "LLE-MR-SPRH-C-5000") == ["modelnet40", "modelnet10"]
    assert plan.checked_corpus("modelnet40", "Fourier-LDA") == plan.checked_corpus("modelnet40", "Fourier-MDS") == []
    pairs = [("modelnet40", "modelnet10"), ("modelnet10", "modelnet40_points"), ("psb", "modelnet10")]
    assert [plan.datasets.overlap(*pair) for pair in pairs] == [True, True, False]


def test_no_real_test_shape_plays_a_part_in_validation():
    plan = stages()
    assert plan.corpus("psb-validation", "LLE-MR-SPRH-C-generic") == {"psb-validation": "train"}
    assert [plan.datasets.layout(f"{name}-validation").validation for name in ("psb", "demo")] == ["classes", "shapes"]


def test_the_scored_set_gives_only_its_training_split():
    plan = stages()
    assert plan.corpus("psb", "LLE-MR-SPRH-C-5000") == {"psb": "train", "modelnet10": "all"}
    assert plan.corpus("modelnet10", "LLE-MR-SPRH-C-5000") == {"modelnet10": "train"}
    assert plan.corpus("modelnet10", "LLE-MR-SPRH-C-generic") == {"psb": "all"}


@pytest.mark.parametrize("name", ["cpu", "cuda"])
def test_conda_environments_match_the_package(name):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["cad"]
    listed = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"][-1]["pip"]
    assert [item for item in listed if not item.startswith("-")] == [item for item in wanted if "snakemake" not in item]
