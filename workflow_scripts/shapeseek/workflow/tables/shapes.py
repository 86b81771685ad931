"""The list of a data set's shapes. Its order is that of the rows in an NPY file of descriptors."""

from typing import Any

from shapeseek.datasets.listing import Layout, list_dataset
from shapeseek.workflow.tables.output import Table


def shapes_table(layout: dict[str, Any]) -> Table:
    return Table([entry._asdict() for entry in list_dataset(Layout.of(layout)).entries if entry.file])
