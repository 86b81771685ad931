"""Clusters, wheels and faults. checks/ has the slow counterparts, with a real SLURM, conda and new environments."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from shapes import export, part
from shapeseek import Index
from shapeseek.storage.store import read_store

ROOT = Path(__file__).parents[2]
SMALL = {"demo": {"generate": {"classes": 3, "per_class": 9}}}
SCORES = "results/demo/scores/CSD-MDS.csv"


@pytest.mark.parametrize("profile", ["local", "slurm", "cluster"])
def test_profiles_plan_jobs_with_their_resources(checkout, profile):
    targets = ["results/psb/scores/unlabelled.csv", "results/table4.csv", "results/psb/indexes/labelled-2d"]
    extra = ["--executor", "dryrun"] * (profile != "local")
    text = checkout.run("--dry-run", *targets, "--profile", f"profiles/{profile}", *extra, "--config", "device=cuda")
    jobs = dict(re.findall(r"^(?:local)?rule (\w+):.*?resources: ([^\n]*)", text, re.MULTILINE | re.DOTALL))
    assert {name for name, needs in jobs.items() if "gpu=1" in needs} == {
        "extract_views",
        "train",
        "describe_for_index",
        "index",
    }
    assert {name for name, needs in jobs.items() if "runtime=" not in needs} <= {
        "download",
        "download_model",
        "publish_table",
    }


def test_fetch_plans_every_download_and_nothing_else(checkout):
    assert checkout.planned("fetch", "--config", "nonrigid_dataset=shrec11") == {
        "download": 4,
        "download_model": 1,
        "fetch": 1,
    }


def test_a_job_that_asked_for_a_gpu_and_sees_none_fails_and_a_retry_asks_for_more(checkout, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    text = checkout.run("results/demo/generated.json", "--retries", "1", "--set-resources", "generate:gpu=1", status=1)
    assert "asked for a GPU, but this PyTorch sees no GPU" in text
    assert re.findall(r"^ +resources: .*mem_mb=(\d+)", text, re.MULTILINE) == ["300", "600"]


def test_a_plain_folder_is_sharded_into_an_index(checkout, vision_model):
    for family in range(5):
        export(part(family), checkout / f"mine/{family}.stl")
    checkout.configure(shards=2, vision_model=str(vision_model), datasets={"mine": {"path": "mine", "units": "mm"}})
    target = "results/mine/indexes/unlabelled"
    checkout.run(target)
    best = Index(checkout / target).query(part(4, 1)).matches[0]
    assert (best.path, best.size.units) == ("4.stl", "mm")
    assert "describing" not in (checkout / "logs/mine/indexes/unlabelled.log").read_text()
    np.save(checkout / "mine/scan.npy", part(7).vertices)
    assert checkout.planned(target) == {"describe_for_index": 1, "index": 1}


def test_editing_its_reducer_rebuilds_an_index_and_editing_another_does_not(checkout):
    for family in range(5):
        export(part(family), checkout / f"mine/{family}.stl")
    checkout.configure(shards=1, datasets={"mine": {"path": "mine"}})
    checkout.run(target := "results/mine/indexes/LLE-SR-D2-C")
    for reducer, jobs in (("tsne", {}), ("lle", {"index": 1})):
        with (checkout / f"workflow_scripts/shapeseek/reduction/{reducer}.py").open("a") as module:
            module.write("# an edit\n")
        assert checkout.planned(target) == jobs


def test_the_wheel_runs_the_workflow_in_any_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/shapeseek/web/static/page.js").exists()
    (tmp_path / "here").mkdir()
    (tmp_path / "here/config.yaml").write_text(json.dumps({"datasets": {"demo": {"generate": {"classes": 2}}}}))
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    command = [sys.executable, "-m", "shapeseek", "run", "results/demo/shapes.csv", "--profile", "local"]
    subprocess.run(command, cwd=tmp_path / "here", env=environment, check=True)
    assert len((tmp_path / "here/results/demo/shapes.csv").read_text().splitlines()) == 1 + 2 * 48
    assert (tmp_path / "here/.snakemake/library/shapeseek").resolve() == tmp_path / "site/shapeseek"


@pytest.fixture(scope="module")
def undisturbed(shared_checkout):
    shared_checkout.configure(shards=1, steps=40, threads=1, datasets=SMALL)
    shared_checkout.run(SCORES)
    return shared_checkout


def test_kills_and_a_full_disk_change_no_score(undisturbed, checkout):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    checkout.configure(shards=2, steps=40, threads=1, datasets=SMALL)
    for log in ("shards/csd/0of2.log", "descriptors/csd.log", "checkpoints/CSD-MDS/seed0.log"):
        process = subprocess.Popen(checkout.command(SCORES), cwd=checkout.folder, start_new_session=True)
        while not (checkout / f"logs/demo/{log}").exists():
            assert process.poll() is None
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    full = subprocess.run(
        checkout.command(SCORES), cwd=checkout.folder, preexec_fn=limit_files, capture_output=True, check=False
    )
    assert b"seed0.safetensors: cannot be written" in full.stderr
    checkout.run(SCORES)
    assert (checkout / SCORES).read_text() == (undisturbed / SCORES).read_text()
    stores = [read_store(place / "results/demo/descriptors/csd.h5", "descriptors") for place in (checkout, undisturbed)]
    np.testing.assert_array_equal(stores[0].values, stores[1].values)


@pytest.mark.parametrize("name", ["descriptors/csd.h5", "checkpoints/CSD-MDS/seed0.safetensors"])
def test_a_damaged_file_is_named(undisturbed, name):
    file = undisturbed / f"results/demo/{name}"
    whole, status = file.read_bytes(), file.stat()
    (undisturbed / "results/demo/codes/CSD-MDS/seed0.h5").unlink(missing_ok=True)
    try:
        file.write_bytes(whole[:-300])
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert f"{name}: damaged" in undisturbed.run("results/demo/codes/CSD-MDS/seed0.h5", status=1)
    finally:
        file.write_bytes(whole)
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_only_a_real_run_clears_the_lock_of_a_dead_one(checkout):
    dead = subprocess.Popen([sys.executable, "-c", ""])
    dead.wait()
    files = [
        checkout / f".snakemake/{name}" for name in (f"runs/{dead.pid}@{os.uname().nodename}", "locks/0.output.lock")
    ]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text("results/demo/generated.json\n")
    for option in ("--dry-run", "--summary"):
        checkout.run("results/demo/generated.json", option)
        assert [list(file.parent.iterdir()) for file in files] == [[file] for file in files]
    checkout.run("results/demo/generated.json", "--config", "datasets={demo: {generate: {classes: 2}}}")
    assert not any(file.exists() for file in files)


def test_a_live_run_keeps_its_lock(checkout):
    for name, text in (
        (f"runs/{os.getpid()}@{os.uname().nodename}", ""),
        ("locks/0.output.lock", "results/demo/generated.json\n"),
    ):
        (checkout / f".snakemake/{name}").parent.mkdir(parents=True, exist_ok=True)
        (checkout / f".snakemake/{name}").write_text(text)
    assert "cannot be locked" in checkout.run("results/demo/generated.json", status=1)
