"""The adapter of the rule `extract`."""

from pathlib import Path
from typing import Any

from shapeseek.workflow.jobs.extraction import extract_shard
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        extract_shard(Path(snakemake.output.store), snakemake.threads, **snakemake.params.call)
