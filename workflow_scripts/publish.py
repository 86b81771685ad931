"""The adapter of the rule `publish`."""

from pathlib import Path
from typing import Any

from shapeseek.workflow.running import logged
from shapeseek.storage.atomic import copy_file

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        for source, target in zip(snakemake.input, snakemake.output, strict=True):
            copy_file(Path(source), Path(target))
