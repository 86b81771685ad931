"""Wang et al.'s Table 1: the settings that attraction and repulsion actually ran with."""

from shapeseek.storage.store import read_store
from shapeseek.workflow.table_rows import NetworkRow
from shapeseek.workflow.tables.output import Table, significant


def settings_table(rows: list[NetworkRow]) -> Table:
    """Each row that applies has the file "targets"."""
    for row in (row for row in rows if row.files):
        used = read_store(row.files["targets"], "targets").settings
        row.cells.update({name: significant(used[name]) for name in ("sigma", "scale") if name in used})
        row.cells.update({name: used.get(name) for name in ("k", "iterations", "outliers", "training_shapes")})
    columns = ["dataset", "method", "sigma", "k", "scale", "iterations", "outliers", "training_shapes"]
    return Table([row.cells for row in rows], columns)
