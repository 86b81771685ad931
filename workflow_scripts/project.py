"""The adapter of the rule `project`."""

from pathlib import Path
from typing import Any

from shapeseek.encoder.mapping import encode_by_map, encode_directly
from shapeseek.planning.job import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        output, descriptors = Path(snakemake.output.store), Path(snakemake.input.descriptors)
        if embedding := snakemake.input.get("embedding"):
            corpus = list(map(Path, snakemake.input.corpus))
            encode_by_map(output, descriptors, Path(embedding), corpus, **snakemake.params.call)
        else:
            encode_directly(output, descriptors, **snakemake.params.call)
