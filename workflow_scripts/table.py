"""The adapter of the rule `table`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shapeseek.workflow.running import logged
from shapeseek.workflow.tables.output import write_table

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        call = snakemake.params.call
        table = resolve_name(call["function"])(**call["settings"])
        write_table(Path(snakemake.output.table), Path(snakemake.output.provenance), table)
