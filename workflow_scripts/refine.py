"""The adapter of the rule `refine`."""

from pathlib import Path
from typing import Any

from shapeseek.labels.stage import make_targets
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        make_targets(Path(snakemake.output.store), Path(snakemake.input.embedding), **snakemake.params.call)
