"""Machines with GPUs, imitated by a stand-in for nvidia-smi and one for PyTorch."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import yaml

from shapes import save
from shapeseek.core import gpu, machine
from shapeseek.core.errors import DeviceError
from shapeseek.core.machine import RunOptions
from shapeseek.datasets.generation import generated_shape
from shapeseek.descriptors.extraction import extract
from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.encoder.classifier_networks import voxels
from shapeseek.encoder.optimising import choose_device
from shapeseek.workflow.running import run_job

ROOT = Path(__file__).parents[2]
TORCH = """
import os
from types import SimpleNamespace as Space
def ones(*size, device):
    if device[-1] not in os.environ["WORKING_GPUS"]:
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")
cuda, nn = Space(is_available=lambda: True), Space(functional=Space(conv2d=lambda *_: Space(item=float)))
"""


@pytest.fixture
def gpus(tmp_path_factory, monkeypatch):
    """Four GPUs for every process that is started. Calling it says which of them PyTorch can use."""
    folder = tmp_path_factory.mktemp("gpus")
    (folder / "nvidia-smi").write_text("#!/bin/sh\nfor n in 0 1 2 3; do echo GPU $n: Card; done\n")
    (folder / "nvidia-smi").chmod(0o755)
    (folder / "torch.py").write_text(TORCH)
    # The installed PyTorch may be a build for the processor, which is ruled out without trying.
    (folder / "sitecustomize.py").write_text(
        "import importlib.metadata as m\nreal = m.distributions\n"
        "m.distributions = lambda **k: [] if k.get('name') == 'torch' else real(**k)\n"
    )
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return lambda working: monkeypatch.setenv("WORKING_GPUS", working)


@pytest.mark.parametrize(("working", "asks"), [("", False), ("2", True)])
def test_auto_takes_a_gpu_only_if_pytorch_can_use_it(checkout, gpus, working, asks):
    gpus(working)
    assert ("gpu=1" in checkout.run("--dry-run", "results/demo/checkpoints/CSD-MDS/seed0.safetensors")) == asks


def test_nor_does_a_command_take_one_that_is_only_reported_as_available(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    assert choose_device("auto").type == "cpu"
    assert "no kernel image" in gpu.gpu_problem()


def test_jobs_spread_over_the_usable_gpus(gpus, tmp_path):
    gpus("013")
    script = """if True:
        import os, pathlib
        from shapeseek.core.gpu import claimed_gpu
        with claimed_gpu(pathlib.Path("locks")):
            print(os.environ["CUDA_VISIBLE_DEVICES"], flush=True)
            input()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with ExitStack() as stack:

        def start():
            job = stack.enter_context(subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes))
            return job, job.stdout.readline().strip()

        jobs, given = zip(*(start() for _ in range(4)), strict=True)
        assert given == ("0", "1", "3", "0")
        jobs[1].kill()
        jobs[1].wait()
        assert start()[1] == "1"


def test_an_error_of_the_device_is_not_blamed_on_a_shape(vision_model, tmp_path, monkeypatch):
    def run_out(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory.\nTried to allocate 2 GiB")

    monkeypatch.setattr("shapeseek.descriptors.extraction.device_for", lambda *_: "cuda")
    monkeypatch.setattr("shapeseek.descriptors.view_features.pooled_features", run_out)
    files = {"a": save(generated_shape(0, 0), tmp_path / "a.off")}
    with pytest.raises(DeviceError, match="the GPU failed: CUDA out of memory"):
        extract(files, DESCRIPTORS["views"].configured(model=str(vision_model)), RunOptions(1))


def note_device(device: str) -> None:
    Path("device").write_text(device)


def test_a_job_that_asked_for_no_gpu_is_told_to_use_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr("shapeseek.workflow.running._logged", lambda _: ExitStack())
    monkeypatch.setattr("shapeseek.workflow.running.resolve_name", lambda _: note_device)
    job = SimpleNamespace(job={"function": "", "writer": "", "settings": {}, "code": ""})
    run_job(
        SimpleNamespace(params=job, input={}, output={}, threads=1, resources={"gpu": 0}, config={"device": "cuda"})
    )
    assert (Path("device").read_text(), os.environ["CUDA_VISIBLE_DEVICES"]) == ("cpu", "")


def test_a_limit_on_jobs_does_not_make_one_machine_a_cluster(checkout):
    small = ["--config", "datasets={demo: {generate: {classes: 2}}}"]
    text = checkout.run("results/demo/generated.json", "--jobs", "2", *small)
    assert re.search(rf"Provided resources: .*mem_mb=\D*{machine.memory_mb()}\b.*gpu=\D*1\b", text)


def test_the_slurm_example_names_every_rule_that_may_ask_for_a_gpu():
    lines = re.findall(r"^#( *(?:set-resources|\w+: \{).*)", (ROOT / "profiles/slurm/config.yaml").read_text(), re.M)
    rules = re.split(r"^use rule \w+ as ", "".join(map(Path.read_text, ROOT.glob("rules/*.smk"))), flags=re.M)[1:]
    asking = {rule.split()[0] for rule in rules if " gpu=" in rule}
    assert set(yaml.safe_load("\n".join(lines))["set-resources"]) == asking


def test_voxels_do_not_depend_on_the_order_in_which_points_are_added():
    points = torch.randn(2, 1024, 3, generator=torch.Generator().manual_seed(0)) / 9
    assert torch.equal(voxels(points), voxels(points.flip(1)))
