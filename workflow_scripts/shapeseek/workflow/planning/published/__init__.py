"""The figures that the two papers print. Each CSV file here has a row for each method.

- scores.csv: Wang et al.'s Tables 4 to 6, and Kobayashi et al.'s Tables 1a (paper_…) and 1b (paper_cad_…). All are in
  percent, although Kobayashi et al. print all but FT-HR as fractions.
- table1.csv and table2.csv: Wang et al.'s tables of those numbers.
- table3.csv: their Table 3, which they measured on ModelNet40 for all three descriptors, and their section 4.2.
"""

import csv
from functools import cache
from pathlib import Path

from shapeseek.workflow.table_rows import Row


@cache
def published(name: str) -> dict[str, Row]:
    """The cells of each method in one of the files, as they are printed."""
    rows = csv.DictReader(Path(__file__).with_name(f"{name}.csv").read_text("utf-8").splitlines())
    return {row["method"]: {column: cell for column, cell in row.items() if cell} for row in rows}
