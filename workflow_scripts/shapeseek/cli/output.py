"""Results go to standard output, and messages to standard error."""

import csv
import json
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from shapeseek.core.messages import printable
from shapeseek.storage.spreadsheet import as_text

if TYPE_CHECKING:
    from shapeseek.geometry.measures import Size


def show(record: Mapping[str, object], style: str) -> None:
    """Print one record in the style that `--format` names."""
    if style == "json":
        print(json.dumps(record))
    elif style == "csv":
        show_csv(list(record), [list(record.values())])
    else:
        show_columns([[name, _plain(value, 6)] for name, value in record.items()])


def show_csv(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a table as CSV, in which text stays text."""
    cells = [
        [value if isinstance(value, float | None) else as_text(printable(_plain(value, 17))) for value in row]
        for row in rows
    ]
    csv.writer(sys.stdout, lineterminator="\n").writerows([headings, *cells])


def show_columns(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Print a table with its columns aligned, and without those that are empty."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True) if width)
        print(indent + "  ".join(cells).rstrip())


def size_cells(size: "Size") -> dict[str, object]:
    """The columns of a `Size` in CSV."""
    sides: dict[str, object] = dict(zip(("length", "width", "height"), size.dimensions, strict=True))
    return sides | {"area": size.area, "volume": size.volume, "units": size.units}


def complain(message: str) -> None:
    """Print a message on standard error."""
    print(printable(message), file=sys.stderr)


def _width(text: str) -> int:
    return sum((unicodedata.east_asian_width(letter) in "WF") + (not unicodedata.combining(letter)) for letter in text)


def _plain(value: object, digits: int) -> str:
    if isinstance(value, list):
        return " ".join(_plain(item, digits) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)
