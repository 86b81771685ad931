import csv
import json
import subprocess
import sys

import numpy as np
import pytest

from shapes import INPUTS
from shapeseek.storage.store import read_store

EXPECTED = list(csv.DictReader((INPUTS / "expected.csv").read_text(encoding="utf-8").splitlines()))


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda row: row["file"])
def test_inspect(run, expected):
    status, out, err = run("inspect", INPUTS / expected["file"], "--format", "json")
    if expected["outcome"] == "read":
        result = json.loads(out)
        assert result["area"] == pytest.approx(float(expected["area"]), rel=1e-9, abs=0)
        assert (status, result["components"], result["watertight"]) == (0, int(expected["components"]), True)
    else:
        assert (status, out, err.count("\n")) == (1, "", 1)
        assert expected["file"] in err
        assert expected["cause"] in err


def test_a_files_name_stays_text(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=x\x1b[2J.off").write_bytes((INPUTS / "clean.off").read_bytes())
    assert (
        run("inspect", "=x\x1b[2J.off", "--format", "csv")[1]
        .splitlines()[1]
        .startswith("'=x\\x1b[2J.off,mesh,12,20,13")
    )
    assert "\x1b" not in run("inspect", "=x\x1b[2J.off")[1] + run("inspect", "gone\x1b.off")[2]


@pytest.mark.parametrize(("name", "shape"), [("csd", (7,)), ("fourier", (16, 16, 16)), ("shapedna", (50,))])
def test_describe_keeps_the_good_files_and_names_the_bad(run, tmp_path, name, shape):
    files = [INPUTS / file for file in ("clean.off", "nan.obj", "tiny.off", "double_sided.off")]
    status, _, err = run("describe", *files, "--descriptor", name, "-o", tmp_path / "out.h5")
    store = read_store(tmp_path / "out.h5", "descriptors")
    assert (status, store.values.shape, store.settings["descriptor"]) == (1, (3, *shape), name)
    assert "nan.obj: a coordinate is not finite" in err
    assert list(store.left_out) == [str(files[1])]
    np.testing.assert_allclose(store.values[1:], store.values[[0, 0]], rtol=1e-3, atol=2e-5)


def test_describe_takes_settings_and_overwrites_only_a_store(run, tmp_path):
    command = ["describe", INPUTS / "clean.off", "--descriptor", "fourier", "-o", tmp_path / "out.h5", "--set"]
    assert [run(*command, setting)[0] for setting in ("block=8", "block=4")] == [0, 0]
    assert read_store(tmp_path / "out.h5", "descriptors").values.shape == (1, 4, 4, 4)
    assert "Did you mean 'block'" in run(*command, "blok=4")[2]
    (tmp_path / "out.h5").write_text("precious")
    assert run(*command, "block=4")[0] == 1
    assert (tmp_path / "out.h5").read_text() == "precious"


def test_evaluate(run, tmp_path):
    classes, matrix = tmp_path / "x.cla", tmp_path / "x.matrix"
    classes.write_text("PSB 1\n3 7\nthings 0 0\nA things 3\n9 8 7\nB things 4\n3 4 5 6\n")
    positions = np.array([0, 1, 5, 3, 7, 8, 13], "<f4")
    distances = np.abs(positions[:, None] - positions)
    distances.tofile(matrix)
    scores = json.loads(run("evaluate", classes, matrix, "--ties", "index", "--format", "json")[1])
    assert scores == pytest.approx(
        {"NN": 71.43, "FT": 42.86, "ST": 92.86, "E": 59.52, "DCG": 73.44, "mAP": 69.33}, abs=0.006
    )
    assert json.loads(run("evaluate", classes, matrix, "--graded", "--format", "json")[1])["ST-R"] == 100
    distances[2, 3] = np.nan
    distances.tofile(matrix)
    assert "x.matrix: the distance in row 2, column 3" in run("evaluate", classes, matrix)[2]
    distances.astype("f8").tofile(matrix)
    assert "392 bytes, but 7 models need 196" in run("evaluate", classes, matrix)[2]


@pytest.mark.parametrize("module", ["shapeseek.cli.main", "shapeseek.workflow.planning.plan"])
def test_help_and_planning_load_no_heavy_library(module):
    code = f"import sys, {module}; print(*sorted({{'numpy', 'torch', 'numba', 'snakemake'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
