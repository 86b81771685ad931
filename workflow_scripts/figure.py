"""The adapter of the rule `figure`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shapeseek.workflow.running import logged
from shapeseek.workflow.plots.style import save_figure

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        call = snakemake.params.call
        save_figure(list(map(Path, snakemake.output)), resolve_name(call["function"]), call["settings"])
