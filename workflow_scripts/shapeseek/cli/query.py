"""Find the shapes of an index that are most like each file."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from shapeseek.cli.arguments import add_options, expanded, percentage, positive
from shapeseek.cli.output import complain, show_columns, show_csv, size_cells
from shapeseek.core.arguments import user_path
from shapeseek.core.messages import printable
from shapeseek.core.units import UNITS
from shapeseek.datasets.files import shape_files
from shapeseek.meshes.suffixes import SUFFIXES

if TYPE_CHECKING:
    from shapeseek.index.answers import Answer

_COLUMNS = "query rank path distance closeness length width height area volume units label copies relation part used_in"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("index", type=user_path, metavar="INDEX")
    parser.add_argument("files", nargs="+", metavar="FILE", help="shape files, or folders of them")
    parser.add_argument("-k", type=positive, default=10, help="matches for each file (default: 10)")
    parser.add_argument(
        "--size-within", type=percentage, metavar="10%", help="only shapes whose longest side is this near the query's"
    )
    parser.add_argument("--units", type=str.lower, choices=UNITS, help="of these files (default: as in the index)")
    add_options(parser, "html", "format", "jobs", "model", "device")


def run(options: argparse.Namespace) -> int:
    """The status is 1 if any file could not be read; the others are answered all the same."""
    from shapeseek.index.searching import Index
    from shapeseek.web.reports import check_page_place, write_query_page

    if options.html:
        check_page_place(options.html)
    index = Index(options.index, model=options.model, device=options.device, jobs=options.jobs)
    files = [file for name in expanded(options.files) for file in _files(name)]
    filters = {"size_within": options.size_within, "units": options.units}
    answers = index.query_many(files, options.k, **filters, pictures=bool(options.html))
    if options.format == "json":
        print(json.dumps([answer.record() for answer in answers]))
    elif options.format == "csv":
        show_csv(_COLUMNS.split(), [row for answer in answers for row in _csv_rows(answer)])
    for answer in answers:
        if options.format == "table" and answer.matches:
            _show_table(answer)
        if answer.error:
            complain(f"error: {answer.query}: {answer.error}")
        elif answer.nothing_close:
            complain(f"{answer.query}: nothing in the index is {'close' if answer.matches else 'of that size'}")
        if answer.unverified:
            names = ", ".join(_few(answer.unverified))
            complain(f"{answer.query}: not verified against {names}, which moved, changed or cannot be reached")
    if options.html:
        write_query_page(options.html, index, answers)
    return int(any(answer.error for answer in answers))


def _files(name: str) -> list[str]:
    return list(map(str, shape_files(Path(name), SUFFIXES).values())) if Path(name).is_dir() else [name]


def _few(files: Sequence[str]) -> Sequence[str]:
    return files if len(files) <= 4 else [*files[:3], f"{len(files) - 3:,} more files"]


def _csv_rows(answer: "Answer") -> list[list[object]]:
    rows: list[list[object]] = []
    for rank, item in enumerate(answer.matches, 1):
        size, copies = size_cells(item.size).values(), " | ".join(item.copies)
        rows.append([answer.query, rank, item.path, item.distance, item.closeness, *size, item.label, copies])
        rows[-1] += [item.relation, item.part, " | ".join(map(str, item.used_in))]
    return rows


def _show_table(answer: "Answer") -> None:
    print(f"{printable(answer.query)}  ({answer.size})")
    rows = [["#", "match", "distance", "size", "label" * any(item.label for item in answer.matches), "path"]]
    for rank, item in enumerate(answer.matches, 1):
        rows.append([str(rank), item.verdict, f"{item.distance:.4g}", str(item.size), item.label or "", item.title])
        notes = [f"= {copy}" for copy in _few(item.copies)]
        notes += [f"in {use}" for use in _few([str(use) for use in item.used_in])]
        rows += [["", "", "", "", "", note] for note in notes]
    show_columns(rows, indent="  ")
    print(flush=True)
