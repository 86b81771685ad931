"""The adapter of the rule `describe_for_index`."""

from pathlib import Path
from typing import Any

from shapeseek.index.shards import describe_shard
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        describe_shard(Path(snakemake.output.shard), snakemake.threads, **snakemake.params.call)
