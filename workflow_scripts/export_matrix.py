"""The adapter of the rule `export_matrix`."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.listing import Layout
from shapeseek.workflow.jobs.export import export_matrix
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        layout = Layout.of(snakemake.params.call["layout"])
        export_matrix(Path(snakemake.output.matrix), Path(snakemake.input.codes), layout)
