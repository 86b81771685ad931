"""CSV files as spreadsheets read and write them."""

import csv
import io
from pathlib import Path
from typing import Any

from shapeseek.core.errors import FileError, reading

Rows = list[tuple[int, list[str]]]  # the cells of each row of a table, with the number of its line

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: Any) -> Any:
    """The cell, with a leading apostrophe if it is text that a spreadsheet would take for a formula and run."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def read_rows(path: Path, delimiter: str) -> Rows:
    """The rows of a table in UTF-8 text, if its cells are separated by this delimiter. Each cell is stripped."""
    with reading(path):
        text = path.read_bytes().decode("utf-8-sig")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise FileError(path, f'not a table; in a spreadsheet, save it as "CSV UTF-8" ({error})') from error
