"""The adapter of the rule `encode`."""

from pathlib import Path
from typing import Any

from shapeseek.encoder.stage import encode_by_network
from shapeseek.planning.job import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        encode_by_network(*map(Path, (snakemake.output.store, snakemake.input.descriptors, snakemake.input.checkpoint)))
