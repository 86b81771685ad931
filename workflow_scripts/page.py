"""The adapter of the rule `page`."""

from pathlib import Path
from typing import Any

from shapeseek.workflow.running import logged
from shapeseek.workflow.tables.page import write_page

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        write_page(Path(snakemake.output.page), **snakemake.params.call)
