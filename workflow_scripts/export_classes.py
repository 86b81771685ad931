"""The adapter of the rule `export_classes`."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.listing import Layout
from shapeseek.workflow.jobs.export import export_classes
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        export_classes(Path(snakemake.output.classes), Layout.of(snakemake.params.call["layout"]))
