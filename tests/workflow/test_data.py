"""Fetching, refusing and protecting data, and surviving a kill."""

import os
import re
import shutil
import signal
import subprocess
import time
from itertools import product

import pandas as pd
import pytest

from shapes import export, icosphere, save, save_cloud, turned
from shapeseek.core import machine
from shapeseek.datasets.cla import cla_text
from shapeseek.datasets.generation import generate, generated_shape

STORE = "results/modelnet40/descriptors/d2.h5"


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def test_downloaded_data_is_fetched_once_and_never_touched(checkout, server):
    generate(checkout / "origin/ModelNet40", classes=2, per_class=3)
    shutil.make_archive(checkout / "ModelNet40", "zip", checkout / "origin")
    checkout.configure(shards=1, datasets={"modelnet40": {"url": f"{server.url}/M.zip", "inside": "ModelNet40"}})
    last_line = checkout.run(STORE, status=1).splitlines()[-1]
    assert f"Fetch {server.url}/M.zip yourself and save it as data/M.zip" in last_line

    server.files["/M.zip"] = (checkout / "ModelNet40.zip").read_bytes()
    assert "downloading: 100%" in checkout.run(STORE)
    assert checkout.planned(STORE) == {}
    before = contents(checkout / "data")
    checkout.run(STORE, "--forceall")
    checkout.run(STORE, "--delete-all-output")
    assert not (checkout / STORE).exists()
    assert (len(before), len(server.requests), contents(checkout / "data")) == (6, 2, before)

    assert "download" not in checkout.planned(STORE)
    shutil.rmtree(checkout / "data")
    checkout.run(STORE)
    (checkout / "data").rename(checkout / "unmounted")
    before = contents(checkout / "results")
    assert checkout.planned(STORE)["download"] == 1
    assert contents(checkout / "results") == before
    (checkout / "unmounted").rename(checkout / "data")
    assert checkout.planned(STORE) == {}


def test_no_corpus_holds_a_test_shape(checkout):
    """`other` holds two test shapes under other names, one of them turned. `twin` is only declared to overlap."""
    generate(checkout / "data/things", classes=3, per_class=9)
    for name, classes in (("other", (5, 6)), ("twin", (7, 8))):
        for label, split, number in product(classes, ("train", "test"), (0, 1)):
            shape = generated_shape(label, number + 2 * (split == "test"))
            save(shape, checkout / f"data/{name}/{label}/{split}/{label}_{split}_{number}.off")
    export(turned(generated_shape(0, 2)), checkout / "data/other/5/train/copy.stl")
    shutil.copy(checkout / "data/things/chair/test/chair_0005.off", checkout / "data/other/6/test/copy.off")
    save(generated_shape(9, 0), checkout / "data/twin/7/train/chair_0008.off")
    corpora = {"Posed": ["things"], "Other": ["self", "other"], "Twin": ["twin"]}
    checkout.configure(
        shards=1,
        rigid_dataset="posed",
        datasets={"things": {}, "posed": {"randomly_posed": "things"}, "other": {}, "twin": {"overlaps": ["things"]}},
        methods={name: {"base": "PCA-SR-D2-C", "corpus": corpus} for name, corpus in corpora.items()},
    )
    checkout.run("results/variants.csv")
    counts = pd.read_csv(checkout / "results/variants.csv")[["training_shapes", "test_shapes_in_corpus"]]
    assert counts.values.tolist() == [[18, 9], [18 + 8, 2], [4, 5]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["results/table4.csv", "--config", "data_rot=x"], "unknown key 'data_rot'. Did you mean 'data_root'?"),
        (["results/table4.csv", "--config", "rigid_dataset=modelnet10"], "data/modelnet10: this folder holds no shape"),
        (["results/table5.csv"], "Fetch the folders SHREC15NonRigidTestDB"),
        (["paper"], "--config nonrigid_dataset=shrec11"),
        (["results/demo/scores/Fourier-Isomp.csv"], "Did you mean 'Fourier-Isomap'?"),
    ],
)
def test_mistakes_are_refused_before_any_work(checkout, arguments, message):
    (checkout / "data/modelnet10").mkdir(parents=True)
    text = checkout.run(*arguments, status=1)
    assert message in text
    assert "Traceback" not in text
    assert not (checkout / "results").exists()


def test_rows_for_surfaces_say_that_they_do_not_apply_to_clouds(checkout):
    for number in range(12):
        points = icosphere(2).vertices * [1, 1, 1 + 3 * (number % 2) + number / 50]
        save_cloud(points, checkout / f"data/dots/{number % 2}/{'test' if number < 6 else 'train'}/{number}.ply")
    methods = {"flat": {"base": "CSD"}, "field": {"base": "Fourier"}}
    checkout.configure(shards=1, rigid_dataset="dots", datasets={"dots": {"points": True}}, methods=methods)
    checkout.run("results/variants.csv")
    scores = pd.read_csv(checkout / "results/variants.csv").set_index("method")
    assert scores.loc["field", "FT"] == 100
    assert scores.loc["flat", "note"].startswith("does not apply")


def test_shrec15_as_its_track_ships_it(checkout):
    folder, models = checkout / "data/shrec15", range(18)
    for number in models:
        save(generated_shape(7 if number % 2 else 1, number, 16), folder / f"SHREC15NonRigidTestDB/T{number}.off")
    (folder / "SHREC15_Non-rigid_ToolKit").mkdir()
    (folder / "SHREC15_Non-rigid_ToolKit/test.cla").write_text(cla_text(map(str, models), "ab" * 9))
    checkout.run("results/shrec15/scores/shapeDNA.csv", "--config", "shards=1")
    row = pd.read_csv(checkout / "results/shrec15/scores/shapeDNA.csv").iloc[0]
    assert row[["FT", "test_shapes", "missing"]].tolist() == [100, 6, 1182]


def test_separate_queries_learn_from_the_extra_corpus(checkout):
    generate(checkout / "data/other", classes=4, per_class=3)
    grades = ["query;shape;grade"]
    for label, index in product((1, 9), range(4)):
        save(generated_shape(label, index), checkout / f"data/track/{'db' if index else 'q'}/{label}_{index}.off")
        grades += [f"{label}_0;{label}_{index};2"] * bool(index)
    (checkout / "data/track/grades.csv").write_text("\n".join(grades))
    datasets = {"other": {}, "track": {"queries": "q", "relevance": "grades.csv"}}
    comparisons = {"c": {"datasets": ["track"], "methods": ["SR-SPRH-K", "PCA-SR-SPRH-C"]}}
    checkout.configure(shards=1, extra_corpus=["other"], datasets=datasets, comparisons=comparisons)
    checkout.run("results/track/scores/PCA-SR-SPRH-C.csv", "results/comparisons/c/report.html")
    assert pd.read_csv(checkout / "results/comparisons/c/scores.csv")["AP-HR_low"].notna().all()
    assert (checkout / "results/comparisons/c/report.html").read_text().count("<img") == 2  # the worst queries
    row = pd.read_csv(checkout / "results/track/scores/PCA-SR-SPRH-C.csv").iloc[0]
    # The corpus has three of the track's own bottles: a query, and two shapes of the database.
    assert row[["AP-HR", "test_shapes", "training_shapes", "test_shapes_in_corpus"]].tolist() == [100, 6, 9, 3]
    assert row["corpus"] == "other"


def test_jobs_are_held_to_the_machines_memory_and_one_gpu(checkout):
    text = checkout.run("results/demo/generated.json", "--config", "datasets={demo: {generate: {classes: 2}}}")
    assert re.search(rf"Provided resources: .*mem_mb=\D*{machine.memory_mb()}\b.*gpu=\D*1\b", text)
    assert "gpu=1" in checkout.run("--dry-run", "results/demo.csv", "--config", "device=cuda")


def test_jobs_run_the_checkouts_code_and_not_an_installed_copy(checkout):
    with (checkout / "workflow_scripts/shapeseek/datasets/generation.py").open("a") as module:
        module.write("    print('this checkout')\n")  # the last line of `generate`
    checkout.run("results/demo/generated.json", "--config", "datasets={demo: {generate: {classes: 2}}}")
    assert "this checkout" in (checkout / "logs/demo/generated.log").read_text()


def test_killed_training_resumes(checkout):
    target = "results/demo/checkpoints/CSD-MDS/seed0.safetensors"
    checkout.configure(shards=1, steps=10**6, datasets={"demo": {"generate": {"classes": 2, "per_class": 9}}})
    log = checkout / "logs/demo/checkpoints/CSD-MDS/seed0.log"
    deadline = time.monotonic() + 600
    for awaited in ("step ", "resuming at step "):
        process = subprocess.Popen(checkout.command(target), cwd=checkout.folder, start_new_session=True)
        try:
            while not (log.exists() and log.read_text().startswith(awaited)):
                assert time.monotonic() < deadline
                assert process.poll() is None
                time.sleep(0.1)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    assert not (checkout / target).exists()
