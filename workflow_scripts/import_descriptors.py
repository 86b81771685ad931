"""The adapter of the rule `import_descriptors`."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.listing import Layout
from shapeseek.workflow.jobs.importing import import_descriptors
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        call = snakemake.params.call
        import_descriptors(
            Path(snakemake.output.store), Path(call["file"]), Layout.of(call["layout"]), call["descriptor"]
        )
