"""The adapter of the rule `index`."""

from pathlib import Path
from typing import Any

from shapeseek.index.shards import join_shards
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        shards = list(map(Path, snakemake.input.shards))
        join_shards(Path(snakemake.output.folder), shards, snakemake.threads, **snakemake.params.call)
