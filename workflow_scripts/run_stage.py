"""The adapter of the rules `train`, `encode` and `project`, whose function depends on the method."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shapeseek.workflow.running import logged

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        call = snakemake.params.call
        inputs = {
            name: Path(files) if isinstance(files, str) else list(map(Path, files))
            for name, files in snakemake.input.items()
        }
        resolve_name(call["function"])(Path(snakemake.output[0]), **inputs, **call["settings"])
