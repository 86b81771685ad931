"""Point clouds as XYZ text: one point on each line, as scanners, surveyors and spreadsheets write them."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.clouds import cloud_of
from shapeseek.meshes.formats.decimal_marks import with_decimal_points
from shapeseek.meshes.formats.text import MISSING, Lines, scan_with_gaps, text_start
from shapeseek.meshes.shape import Shape

_SAMPLE_BYTES = 65536
_MOST_HEADINGS = 30
_FEWEST_TO_JUDGE = 8  # points; in fewer, a column may follow a pattern by chance
_FIRST_COLUMNS = (0, 1, 2)
_BLANKS = " "
_SEPARATORS = (";", "\t", _BLANKS, ",")  # a comma comes last, because it may also stand inside a number
_GAP_IN_NUMBER = re.compile("(?<=\\d)(?:[ '\xa0]|\xc2\xa0|\xe2\x80[\xaf\x99])(?=\\d{3}(?!\\d))")  # UTF-8 as Latin-1
_NUMBER = re.compile(rf"[-+]?[.,]?\d+(?:[.,]\d+)*\.?(?:e[-+]?\d+)?|{MISSING}", re.IGNORECASE)
_SPLIT_THOUSANDS = re.compile(rb"-?[1-9]\d{0,2}(?: \d{3})+\.\d")  # 1,200.5 after its comma has become a blank
_COMMENT = re.compile(r' # [^\r\n"]*(?![^\r\n])')
_BREAK_IN_WORD = re.compile(r"[ #](?<!\.#)")  # the scanner would split the cell there; 1.#QNAN stays as it is
_UNIT = re.compile(r"\s*[(\[][^)\]]*[)\]]")
_PREFIX, _SUFFIX = r"(?:(?:pos|position|point|points|pt|coord|coords)[ _.:]?)?", r"(?:[ _/-]?(?:[mc]?m|pos|coord\w*))?"
_AXES = [
    re.compile(rf"{_PREFIX}{axis}{_SUFFIX}|points[:_]{number}|{others}", re.IGNORECASE)
    for number, (axis, others) in enumerate([("x", "easting"), ("y", "northing"), ("z", "elevation|height")])
]


@dataclass(frozen=True)
class _Layout:
    start: int  # the offset of the first point
    separator: str
    columns: tuple[int, ...]  # those of x, y and z
    is_named: bool  # whether a heading gave the columns


def parse(data: bytes) -> Shape:
    """The point cloud in the bytes of an XYZ file, without the points whose coordinates are missing.

    The coordinates are in the columns that a heading names x, y and z, or else in the first three.
    """
    layout = _layout(data)
    columns, separator = layout.columns, layout.separator
    # Empty lines stand in for the heading, so that messages give the file's own line numbers.
    body = b"\n" * len(data[text_start(data) : layout.start].splitlines()) + data[layout.start :]
    if _needs_cells(data[layout.start : layout.start + _SAMPLE_BYTES].decode("latin-1"), layout):
        body, columns = with_decimal_points(_coordinate_cells(body, layout), separator), _FIRST_COLUMNS
    else:
        body = body if separator == "," else with_decimal_points(body, separator)
        body = body.replace(separator.encode(), b" ") if separator in ",;" else body
    lines = scan_with_gaps(body, 0)
    points, rows = lines.measured_points(columns), np.arange(len(lines))
    lines.refuse(rows, lines.widths(rows) != lines.widths(rows[:1]), "a line has other columns than the first")
    if not layout.is_named:
        _check_unnamed(lines, separator)
    return cloud_of(points)


def _layout(data: bytes) -> _Layout:
    """Find the first point, and what the lines above it say about the columns."""
    start, headings = text_start(data), 0
    names: list[str] = []
    above = ""
    for raw in data[start : start + _SAMPLE_BYTES].splitlines(keepends=True):
        line = raw.decode("latin-1").strip("\r\n")
        if not line.lstrip().startswith("#"):
            if separator := _separator_of_point(line.partition(" #")[0], names):
                _check_heading(_cells(line.partition(" #")[0], separator), names, separator)
                if not names and _named_columns([*_cells(above, separator), "z"])[:2] not in ((), _FIRST_COLUMNS[:2]):
                    raise ShapeError("its heading names the columns x and y, but no column z")
                return _Layout(start, separator, _named_columns(names) or _FIRST_COLUMNS, bool(names))
            headings += bool(line.strip(" \t,;"))
        if headings > _MOST_HEADINGS:
            break
        names, above, start = _names(line) or names, line, start + len(raw)
    if names:
        raise ShapeError(f"its heading names {len(names)} columns, but no line has numbers in those of x, y and z")
    raise ShapeError("not a point cloud: its lines do not start with x, y and z, and no heading names those columns")


def _separator_of_point(line: str, names: Sequence[str]) -> str:
    """What separates the cells of this line if it is a point, and otherwise "".

    Below the names of the columns, one coordinate is enough, so that a damaged point does not pass for a heading.
    """
    columns = _named_columns(names) or _FIRST_COLUMNS
    for enough in (all, any) if names else (all,):
        for separator in _SEPARATORS:
            cells = _cells(line, separator)
            if len(cells) > max(columns) and enough(_is_number(cells[column]) for column in columns):
                return separator
    return ""


def _cells(line: str, separator: str) -> list[str]:
    """The cells of a line, without any empty ones at its end."""
    if separator == _BLANKS:
        return line.split()
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_GAP_IN_NUMBER.sub("", cell)) is not None


def _names(line: str) -> list[str]:
    """The names of all columns if this line names x, y and z, and otherwise an empty list."""
    line = _UNIT.sub("", line).lstrip("#/% ")
    for separator in (";", "\t", ",", _BLANKS):
        names = [cell.strip("\"'") for cell in _cells(line, separator)]
        if _named_columns(names):
            return names
    return []


def _named_columns(names: Sequence[str]) -> tuple[int, ...]:
    found = [[column for column, name in enumerate(names) if axis.fullmatch(name)] for axis in _AXES]
    if not all(found):
        return ()
    return tuple(min(columns, key=lambda column: len(names[column])) for columns in found)  # "z" before "height"


def _check_heading(cells: Sequence[str], names: Sequence[str], separator: str) -> None:
    """Refuse a heading that does not line up with the cells of the first point, unless that cannot matter."""
    is_harmless = _named_columns(names) == _FIRST_COLUMNS and separator != ","
    is_shifted = len(cells) > len(names) or (len(cells) < len(names) and separator == _BLANKS)
    if names and is_shifted and not is_harmless:
        raise ShapeError(f"its heading names {len(names)} columns, but its first point has {len(cells)}")


def _check_unnamed(lines: Lines, separator: str) -> None:
    """Refuse a file without a heading whose first three columns are probably not x, y and z."""
    if len(lines) < _FEWEST_TO_JUDGE or lines.starts[1] == 3:
        return
    first = lines.values[lines.starts[:-1]]
    if not (first == np.floor(first)).all():
        return
    if (first[1:] == first[:-1] + 1).all():
        raise ShapeError("its first column seems to number the points; add a heading such as 'id x y z'")
    if separator == "," and all(_SPLIT_THOUSANDS.match(lines.data, offset) for offset in lines.offsets[:1000]):
        raise ShapeError("its commas seem to separate both columns and thousands; save it without the latter")


def _needs_cells(sample: str, layout: _Layout) -> bool:
    """Whether cells may be quoted, empty or hold blanks, so that the scanner could not tell one from the next."""
    if layout.separator == _BLANKS:
        return False
    if layout.columns != _FIRST_COLUMNS or '"' in sample or _GAP_IN_NUMBER.search(sample):
        return True
    cells = [cell for line in sample.splitlines()[:-1] if line.strip() for cell in line.split(layout.separator)]
    return any(len(cell.split()) != 1 for cell in cells)


def _coordinate_cells(body: bytes, layout: _Layout) -> bytes:
    """The same lines with just x, y and z on each, separated by tabs. An empty cell becomes NaN."""
    text = io.StringIO(_COMMENT.sub("", body.decode("latin-1")), newline="")
    table = csv.reader(text, delimiter=layout.separator, skipinitialspace=True)
    lines, width = [], 0
    try:
        for cells in table:
            if not "".join(cells).strip(" \t\x1a") or cells[0].startswith("#"):
                lines.append("")
                continue
            width = width or len(cells)
            if len(cells) != width:
                raise ShapeError(f"a line has other columns than the first (line {table.line_num})")
            lines.append("\t".join([cells[column].strip() or "nan" for column in layout.columns]))
    except (csv.Error, IndexError) as error:
        raise ShapeError(f"line {table.line_num} is not a row of a table ({error})") from error
    numbers = _GAP_IN_NUMBER.sub("", "\n".join(lines))
    return _BREAK_IN_WORD.sub("_", numbers).encode("latin-1")
