"""What a researcher needs for a paper: comparisons, seeds, a validation split, provenance and kept checkpoints."""

import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from shapeseek.datasets.generation import generate
from shapeseek.storage.store import read_store

FOLDER = "results/comparisons/my_own"
METHODS = ["Noise", "CSD", "CSD-MDS"]


@pytest.fixture(scope="module")
def built(shared_checkout):
    checkout = shared_checkout
    generate(checkout / "data/my_parts", classes=6, per_class=9)
    (checkout / "data/my_parts/chair").rename(checkout / "data/my_parts/=<b>$chair")
    for seed in (0, 1):
        np.save(checkout / f"my_parts{seed}.npy", np.random.default_rng(seed).normal(size=(54, 4)))
    checkout.configure(
        shards=1,
        steps=30,
        seeds=[0, 1],
        rigid_dataset="my_parts",
        datasets={"my_parts": {}},
        descriptors={"noise": {"file": "{dataset}{seed}.npy"}},
        methods={"Noise": {"descriptor": "noise"}, "lda": {"base": "CSD-LDA", "sweep": {"ridge": [0.001, 9]}}},
        comparisons={"my_own": {"datasets": ["rigid_dataset"], "methods": ["CSD", "CSD-MDS"], "baseline": "Noise"}},
    )
    checkout.run(f"{FOLDER}/report.html", "results/validation.csv")
    return checkout


def table(checkout, name):
    return pd.read_csv(checkout / name).set_index("method")


def test_scores_have_intervals_and_tests(built):
    scores = table(built, f"{FOLDER}/scores.csv")
    assert list(scores.index) == METHODS
    assert ((scores["FT_low"] <= scores["FT"]) & (scores["FT"] <= scores["FT_high"])).all()
    assert scores.loc["Noise", "mAP_high"] > scores.loc["Noise", "mAP_low"] + 3
    assert np.isnan(scores.loc["Noise", "FT_p"])
    assert scores.loc["CSD", "FT_p"] < 0.01


def test_only_codes_that_depend_on_the_seed_have_a_deviation(built):
    deviations = table(built, f"{FOLDER}/scores.csv")["mAP_sd"]
    assert deviations.isna().to_dict() == {"Noise": False, "CSD": True, "CSD-MDS": False}
    assert deviations["Noise"] > 0


def test_classes_and_queries_add_up_to_the_scores(built):
    scores = table(built, f"{FOLDER}/scores.csv")["mAP"]
    for name, count in (("per_class", 6), ("per_query", 18)):
        rows = table(built, f"{FOLDER}/{name}.csv")
        assert (len(rows), rows["class"].min()) == (3 * count, "'=<b>$chair")
        np.testing.assert_allclose(rows["mAP"].groupby("method").mean()[METHODS], scores, atol=0.02)


def test_the_report_shows_every_figure_and_no_markup_of_the_users(built):
    page, pictures = (built / f"{FOLDER}/report.html").read_text(), list((built / FOLDER).rglob("*.png"))
    assert page.count("<img") == len(pictures) == 1 + 3 * 3
    assert min(imread(path).std() for path in pictures) > 0.05
    assert "=&lt;b&gt;$chair" in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles_by_itself_and_within_a_paper(built, tmp_path):
    text = (built / f"{FOLDER}/scores.tex").read_text()
    assert f"{table(built, f'{FOLDER}/scores.csv').loc['CSD', 'FT']:.1f}" in text
    (tmp_path / "scores.tex").write_text(text)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\begin{document}\input{scores}\typeout{On}\end{document}"
    )
    for name in ("scores", "paper"):
        log = subprocess.run(["pdflatex", "-halt-on-error", name], cwd=tmp_path, capture_output=True, check=True).stdout
        assert (b"\nOn\n" in log, b"Overfull" in log) == (name == "paper", False)


def test_the_validation_split_is_cut_from_the_training_shapes(built):
    scores = table(built, "results/validation.csv")
    assert scores.loc["lda-ridge9", ["dataset", "test_shapes", "training_shapes"]].tolist() == [
        "my_parts-validation",
        18,
        18,
    ]
    assert scores.loc["lda-ridge9", "mAP"] != scores.loc["lda-ridge0.001", "mAP"]
    for name in ("csd", "noise.seed1"):
        whole, held = (
            read_store(built / f"results/my_parts{end}/descriptors/{name}.h5", "descriptors")
            for end in ("", "-validation")
        )
        assert list(held.ids) == list(whole.only("train").ids)
        np.testing.assert_array_equal(held.values, whole.only("train").values)
    assert not (built / "results/my_parts-validation/shards").exists()


def test_a_table_can_be_made_again_from_its_provenance(built, checkout):
    record = json.loads((built / "results/validation.provenance.json").read_text())
    assert record["methods"]["my_parts-validation/lda-ridge9"]["embedding"]["settings"] == {"ridge": 9}
    shutil.copytree(built / "data", checkout / "data")
    for file in built.folder.glob("*.npy"):
        shutil.copy(file, checkout.folder)
    (checkout / "again.json").write_text(json.dumps(record["config"]))
    checkout.run("results/validation.csv", "--configfile", "again.json")
    assert (checkout / "results/validation.csv").read_text() == (built / "results/validation.csv").read_text()
    assert json.loads((checkout / "results/validation.provenance.json").read_text())["data"] == record["data"]
    with next(checkout.folder.glob("data/*/*/train/*.off")).open("a") as mesh:
        mesh.write("\n")
    checkout.run(digest := "results/my_parts-validation/digest.json", "--configfile", "again.json")
    assert json.loads((checkout / digest).read_text())["sha256"] != record["data"]["my_parts-validation"]["sha256"]


def test_going_back_to_an_earlier_setting_trains_nothing(built):
    target, log = (
        "results/my_parts/checkpoints/CSD-MDS/seed0.safetensors",
        "logs/my_parts/checkpoints/CSD-MDS/seed0.log",
    )
    first = (built / target).read_bytes()
    built.run(target, "--config", "methods={CSD-MDS: {learning_rate: 0.1, span: 0.2}}")
    assert (built / target).read_bytes() != first
    assert re.search("trained on cpu", (built / log).read_text())
    built.run(target)
    assert (built / target).read_bytes() == first
    assert "nothing is trained" in (built / log).read_text()


def test_another_device_repeats_nothing(built):
    assert built.planned("results/my_parts/checkpoints/CSD-MDS/seed1.safetensors", "--config", "device=cuda") == {}
