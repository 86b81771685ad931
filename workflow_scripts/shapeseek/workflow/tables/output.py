"""Writing a table, with a record of what made it."""

import json
import platform
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from shapeseek.core.version import __version__
from shapeseek.storage.atomic import write_text
from shapeseek.storage.spreadsheet import as_text
from shapeseek.workflow.locations import IS_INSTALLED, WORKFLOW
from shapeseek.workflow.table_rows import Origins, Row

_UNKNOWN = Origins()
_LIBRARIES = {
    "numpy",
    "scipy",
    "scikit-learn",
    "numba",
    "torch",
    "opentsne",
    "trimesh",
    "h5py",
    "faiss-cpu",
    "snakemake",
}


@dataclass(frozen=True)
class Table:
    """What a table's function returns. A row may lack any column."""

    rows: list[Row]
    columns: list[str] = field(default_factory=list)  # these come first
    notes: dict[str, object] = field(default_factory=dict)  # for the provenance file


def write_table(paths: list[Path], make: Callable[[], Table], origins: Origins = _UNKNOWN, config: Any = None) -> None:
    """Write the table that `make` returns to the first path as CSV, and its provenance to the second."""
    write_csv(paths[0], table := make())
    data = {name: json.loads(path.read_bytes()) for name, path in origins.digests.items()}
    made_from = {"data": data, "config": config, "methods": msgspec.to_builtins(origins.methods)}
    write_text(paths[1], json.dumps(_environment() | made_from | table.notes, indent=2, default=str) + "\n")


def write_csv(path: Path, table: Table) -> None:
    """Write the table alone. The published figures are its last columns."""
    columns = dict.fromkeys([*table.columns, *(name for row in table.rows for name in row)])
    ordered = sorted(columns, key=lambda name: name.startswith("paper_"))
    # As objects, so that a count stays a whole number in a column with gaps.
    cells = [[as_text(row.get(name)) for name in ordered] for row in table.rows]
    frame = pd.DataFrame(cells, columns=ordered, dtype=object)
    write_text(path, frame.to_csv(index=False, lineterminator="\n"))


def significant(value: float) -> float:
    """The number rounded to three significant digits."""
    return float(f"{value:.3g}")


def _environment() -> dict[str, object]:
    versions = {item.name.lower(): item.version for item in distributions() if (item.name or "").lower() in _LIBRARIES}
    return {
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": _commit(),
        "versions": {"shapeseek": __version__, "python": platform.python_version()} | dict(sorted(versions.items())),
        "platform": platform.platform(),
    }


def _commit() -> str | None:
    if IS_INSTALLED or not (WORKFLOW / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, cwd=WORKFLOW, capture_output=True, text=True, check=False).stdout.strip() or None
