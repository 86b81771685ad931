"""The adapter of the rule `download`."""

from pathlib import Path
from typing import Any

from shapeseek.datasets.download import fetch
from shapeseek.datasets.folder_state import record_arrival
from shapeseek.datasets.source import Source
from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake) as terminal:
        call = snakemake.params.call
        fetch(Source(**call["source"]), Path(call["folder"]), terminal)
        record_arrival(Path(snakemake.output.marker), Path(call["folder"]), call["others"])
