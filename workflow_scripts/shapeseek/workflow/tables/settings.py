"""Wang et al.'s Table 1: the settings that attraction and repulsion actually ran with."""

from pathlib import Path

from shapeseek.storage.store import read_store
from shapeseek.workflow.tables.output import Row, Table, significant


def settings_table(rows: list[Row]) -> Table:
    """Each row names its store of `targets`, unless it does not apply."""
    finished = []
    for row in map(dict, rows):
        if path := row.pop("targets", None):
            used = read_store(Path(path), "targets").settings
            row |= {name: significant(used[name]) for name in ("sigma", "scale") if name in used}
            row |= {name: used.get(name) for name in ("k", "iterations", "outliers", "training_shapes")}
        finished.append(row)
    return Table(finished, ["dataset", "method", "sigma", "k", "scale", "iterations", "outliers", "training_shapes"])
