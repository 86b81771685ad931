"""The list of a data set's shapes. Its order is that of the rows in an NPY file of descriptors."""

from shapeseek.datasets.listing import Layout, list_dataset
from shapeseek.workflow.tables.output import Table


def shapes_table(layout: Layout) -> Table:
    """The id, file, label and split of each shape."""
    return Table([entry._asdict() for entry in list_dataset(layout).entries if entry.file])
