"""The adapter of the rule `train`."""

from pathlib import Path
from typing import Any

from shapeseek.encoder.stage import train_encoder
from shapeseek.planning.job import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        files = map(Path, (snakemake.output.checkpoint, snakemake.input.descriptors, snakemake.input.targets))
        train_encoder(*files, code=snakemake.params.state[0], **snakemake.params.call)
