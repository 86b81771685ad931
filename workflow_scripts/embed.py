"""The adapter of the rule `embed`."""

from pathlib import Path
from typing import Any

from shapeseek.workflow.running import logged
from shapeseek.reduction.stage import embed

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        embed(Path(snakemake.output.store), list(map(Path, snakemake.input.corpus)), **snakemake.params.call)
