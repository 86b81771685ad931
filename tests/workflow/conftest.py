import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]


class Checkout:
    """A copy of the project, in which Snakemake runs for real."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("rules", "workflow_scripts", "envs", "profiles"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, folder)

    def __truediv__(self, name):
        return self.folder / name

    def configure(self, **changes):
        config = yaml.safe_load((self / "config.yaml").read_text())
        for key, value in changes.items():
            config[key] = config[key] | value if isinstance(value, dict) else value
        (self / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

    def command(self, *arguments):
        return [sys.executable, "-m", "snakemake", "--cores", "2", *arguments]

    def run(self, *arguments, status=0):
        result = subprocess.run(self.command(*arguments), cwd=self.folder, capture_output=True, text=True, check=False)
        assert result.returncode == status, (result.stdout + result.stderr)[-5000:]
        return result.stdout + result.stderr

    def planned(self, *arguments):
        """How many jobs of each rule would run."""
        return Counter(re.findall(r"^(?:local)?rule (\w+):", self.run("--dry-run", *arguments), re.MULTILINE))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture(scope="module")
def shared_checkout(tmp_path_factory):
    return Checkout(tmp_path_factory.mktemp("checkout"))
