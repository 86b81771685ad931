"""The adapter of the rule `download_model`."""

import json
from pathlib import Path
from typing import Any

from shapeseek.descriptors.describing import prepare
from shapeseek.workflow.running import logged
from shapeseek.storage.atomic import write_text

snakemake: Any

if __name__ == "__main__":
    with logged(snakemake):
        write_text(Path(snakemake.output.marker), json.dumps(prepare(snakemake.params.call)))
