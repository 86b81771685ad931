"""What the manual tells people to type works."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from shapeseek import Index
from shapeseek.datasets.generation import generate

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = (ROOT / "docs/extending.md").read_text()
COMMANDS = {
    line.split("  #")[0].strip()
    for page in PAGES
    if page.name != "extending.md"
    for line in re.findall(r"^snakemake .*", page.read_text().replace("\\\n", ""), re.MULTILINE)
}


@pytest.fixture(scope="module")
def with_data(shared_checkout):
    for name in ("data/shrec15", "DEST/modelnet40_points"):
        generate(shared_checkout / name, classes=1, per_class=1)
    return shared_checkout


@pytest.fixture
def conda(tmp_path, monkeypatch):
    """Even a dry run asks conda about itself. `make check-conda` uses the real one."""
    facts = json.dumps({"conda_prefix": str(tmp_path), "platform": "linux-64", "conda_version": "25.1.0", "get": {}})
    (tmp_path / "conda").write_text(f"#!/bin/sh\n[ $1 = --version ] && echo conda 25.1.0 || echo '{facts}'\n")
    (tmp_path / "conda").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")


@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_documented_commands_can_be_planned(with_data, conda, command):
    arguments = [word for word in shlex.split(command)[1:] if word != "--report-after-run"]
    if "--report" in arguments:  # a report is made from finished results
        del arguments[arguments.index("--report") : arguments.index("--report") + 2]
    assert with_data.planned(*arguments).total() > 1


def test_the_tutorial(checkout):
    for name, code in re.findall(r"```python\n# (\S+\.py)\n(.*?)```", TUTORIAL, re.DOTALL):
        (checkout / name).write_text(code)
    for block in re.findall(r"```yaml\n(.*?)```", TUTORIAL, re.DOTALL):
        checkout.configure(**yaml.safe_load(block))
    checkout.configure(shards=1, steps=30, datasets={"demo": {"generate": {"classes": 3, "per_class": 9}}})
    for program, arguments in re.findall(r"^(snakemake|python) (.*)", TUTORIAL, re.MULTILINE):
        if program == "python":
            subprocess.run([sys.executable, *shlex.split(arguments)], cwd=checkout.folder, check=True)
        else:
            checkout.run(*shlex.split(arguments))
    scores = pd.read_csv(checkout / "results/variants.csv").set_index("method")
    assert scores["dims"].to_dict() == {
        "Radial": 32,
        "Radial-Random": 2,
        "Sweep-dims2": 2,
        "Sweep-dims3": 3,
        "Sizes": 2,
    }
    assert scores.loc["Radial", "FT"] > 80


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_search_examples(parts, tmp_path, monkeypatch, run, capsys, vision_model):
    shutil.copytree(parts, tmp_path / "parts")
    shutil.copy(ROOT / "tests/inputs/block.step", tmp_path / "bracket.step")
    shutil.copy(ROOT / "tests/inputs/text.stl", tmp_path / "bracket.stl")
    monkeypatch.chdir(tmp_path)
    Index.build("parts", "parts.index", model=vision_model)
    lines = re.findall(
        r"^shapeseek ((?:index|query|duplicates) [^#\n]*)", "".join(map(Path.read_text, PAGES)), re.MULTILINE
    )
    assert {run(*shlex.split(line))[0] for line in lines} == {0}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1])
    assert "'representative'" in capsys.readouterr().out
