"""The classes of a collection's files: from their folders, a spreadsheet's CSV or a Princeton `.cla` file."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath

from shapeseek.core.errors import FileError
from shapeseek.core.messages import counted
from shapeseek.datasets.cla import UNCLASSIFIED, read_cla
from shapeseek.datasets.listing import class_and_split
from shapeseek.datasets.names import Names
from shapeseek.meshes.suffixes import SUFFIXES
from shapeseek.storage.spreadsheet import Rows, read_rows

FOLDERS = "folders"  # the source of labels that means "each file's class is the name of its folder"
_DELIMITERS = ",;\t|"
_LABEL_HEADINGS = {"label", "labels", "class", "classes", "category", "family", "type", "kind", "group"}
_log = logging.getLogger(__name__)


def read_labels(source: str, names: Collection[str]) -> dict[str, str]:
    """The label of each of `names`, the files' relative paths, that has one.

    `source` is "folders", or the path of a CSV or `.cla` file. A table's delimiter, its column of files and its column
    of labels are detected.
    """
    if source == FOLDERS:
        return {name: label for name in names if (label := class_and_split(name)[0])}
    path = Path(source)
    return _from_cla(path, names) if path.suffix.lower() == ".cla" else _from_table(path, names)


def _from_cla(path: Path, files: Collection[str]) -> dict[str, str]:
    """Labels from a `.cla` file. A model's id is its file's name, or the number at the end of that, as in m12.off."""
    numbers = {name: found[1] for name in files if (found := re.search(r"(\d+)$", PurePosixPath(name).stem))}
    holders = Counter(numbers.values())
    names = Names((name, numbers[name]) if holders[numbers.get(name, "")] == 1 else (name,) for name in files)
    rows = {model: label for model, label in read_cla(path).labels.items() if label != UNCLASSIFIED}
    return _matched(path, [(f"model {model}", model, label) for model, label in rows.items()], names)


def _from_table(path: Path, files: Collection[str]) -> dict[str, str]:
    tables = [read_rows(path, delimiter) for delimiter in _DELIMITERS]
    names = Names((name,) for name in files)
    hits: Counter[tuple[int, int]] = Counter()
    for number, rows in enumerate(tables):
        # The file column is the one that names the most files. Only distinct cells count, so that a column of labels
        # does not win because one class happens to have the name of a file.
        cells = {(column, cell) for _, row in rows if len(row) > 1 for column, cell in enumerate(row)}
        hits.update((number, column) for column, cell in sorted(cells) if cell and cell in names)
    if not hits:
        raise FileError(path, "no row has both a file of the collection and a label")
    number, column = hits.most_common(1)[0][0]
    rows = [(line, row) for line, row in tables[number] if len(row) > column and row[column]]
    first = next(
        at for at, (_, row) in enumerate(rows) if row[column] in names or row[column].lower().endswith(SUFFIXES)
    )
    label_column = _label_column(path, rows[:first], rows[first:], column)
    triples = [
        (f"line {line}", row[column], "".join(row[label_column : label_column + 1])) for line, row in rows[first:]
    ]
    return _matched(path, triples, names)


def _label_column(path: Path, above: Rows, rows: Rows, file_column: int) -> int:
    used = {column for _, row in rows for column, cell in enumerate(row) if cell} - {file_column}
    headings = above[-1][1] if above else []
    named = [column for column, cell in enumerate(headings) if cell.casefold() in _LABEL_HEADINGS and column in used]
    if len(named) > 1:
        named = [column for column in named if headings[column].casefold() == "label"]
    if len(named or used) != 1:
        problem = "several columns could hold the labels; head the right one `label`"
        raise FileError(path, problem if used else "its rows name files, but no labels")
    column = min(named or used)
    for line, row in rows if named else []:
        if any(row[len(headings) :]):
            raise FileError(path, f"line {line} has more cells than the heading; put its label in quotes")
    return column


def _matched(path: Path, rows: list[tuple[str, str, str]], names: Names) -> dict[str, str]:
    """The label of each file, from rows of (a place to quote in messages, a file's name, its label).

    A row whose file is not in the collection gives only a warning, since the file may have been removed.
    """
    labels: dict[str, str] = {}
    spellings: dict[str, str] = {}
    unknown = [f"{place}: {name!r}" for place, name, _ in rows if name not in names]
    for place, name, text in rows:
        if text and name in names:
            label = " ".join(unicodedata.normalize("NFC", text).split())
            label = spellings.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip(".\0"), label)
            if labels.setdefault(file := names.find(name, path), label) != label:
                raise FileError(path, f"{place}: {file} is labelled both {labels[file]!r} and {label!r}")
    if not labels:
        raise FileError(path, "it labels no file of the collection")
    if unknown:
        _log.warning(
            "%s: %s without a file in the collection, such as %s", path, counted(len(unknown), "row"), unknown[0]
        )
    return labels


def given_labels(labels: Mapping[str, object], names: Collection[str]) -> dict[str, str]:
    """The label of each of `names` that has one in a caller's mapping, whose keys may be any that `Names` accepts."""
    rows = [("an entry", str(name), str(label)) for name, label in labels.items()]
    return _matched(Path("labels"), rows, Names((name,) for name in names))
