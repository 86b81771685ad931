"""The adapter of the rule `merge`."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.listing import Layout
from shapeseek.workflow.jobs.merging import merge_shards
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        call, shards = snakemake.params.call, list(map(Path, snakemake.input.shards))
        merge_shards(Path(snakemake.output.store), shards, Layout.of(call["layout"]), call["descriptor"])
