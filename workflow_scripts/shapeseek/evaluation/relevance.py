"""Relevance files: lines of query, database shape and grade."""

import re
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.datasets.names import Names
from shapeseek.storage.spreadsheet import Rows, read_rows

_GRADE = re.compile(r"[012]([.,]0+)?(e\+?0+)?", re.IGNORECASE)


def read_relevance(path: Path, queries: list[str], items: list[str]) -> Array:
    """int8 (queries, items): the grades in a file, with 0 for a pair that it does not list.

    `queries` and `items` are the shapes' relative paths. Cells are separated by commas, semicolons, tabs or blanks.
    Titles and a header may stand above the first pair, and further columns are ignored.
    """
    query_names, item_names = Names((name,) for name in queries), Names((name,) for name in items)
    row_of, column_of = ({name: number for number, name in enumerate(names)} for names in (queries, items))
    grades = np.full((len(queries), len(items)), -1, np.int8)
    started = False
    for number, cells in _rows(path):
        is_pair = len(cells) >= 3 and _GRADE.fullmatch(cells[2])
        if not (is_pair or started or cells[0] in query_names):
            continue
        if not is_pair:
            raise FileError(path, f"line {number} must be a query, a shape and a grade of 0, 1 or 2, not {cells}")
        started = True
        place = row_of[query_names.find(cells[0], path)], column_of[item_names.find(cells[1], path)]
        grade = int(cells[2][0])
        if grades[place] not in (-1, grade):
            raise FileError(path, f"line {number} grades {cells[0]!r} and {cells[1]!r} again, and differently")
        grades[place] = grade
    if not started:
        raise FileError(path, "no line has the form: query, shape, grade (0, 1 or 2)")
    return np.maximum(grades, 0)


def _rows(path: Path) -> Rows:
    """The number and the cells of each line that is neither empty nor a comment.

    The separator is the one that gives the most lines at least three cells.
    """
    readings = [[(line, list(filter(None, row))) for line, row in read_rows(path, mark)] for mark in ",;\t "]
    best = max(readings, key=lambda rows: sum(len(row) >= 3 for _, row in rows))
    return [(line, row) for line, row in best if row and not row[0].startswith("#")]
