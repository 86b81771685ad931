"""The adapter of the rule `generate`."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.folder_state import record_arrival
from shapeseek.datasets.generation import generate
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        generate(Path(snakemake.output.folder), **snakemake.params.call)
        record_arrival(Path(snakemake.output.marker), Path(snakemake.output.folder), [])
