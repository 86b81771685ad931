"""Report the files that are one part, despite their format, pose or tessellation."""

import argparse
import json

from shapeseek.cli.arguments import add_options, percentage
from shapeseek.cli.output import show_columns, show_csv, size_cells
from shapeseek.core.arguments import user_path
from shapeseek.core.units import UNITS

_COLUMNS = "group path relation scale length width height area volume units"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("source", type=user_path, metavar="INDEX|FOLDER")
    parser.add_argument("--related", action="store_true", help="also group scaled, mirrored and decimated copies")
    meaning = "of a shape's diameter: the deviation that rounding may cause"
    parser.add_argument("--tolerance", type=percentage, metavar="0.05%", help=meaning)
    parser.add_argument("--units", type=str.lower, choices=UNITS, help="of files that declare none, such as STL")
    add_options(parser, "exclude", "html", "format", "jobs")


def run(options: argparse.Namespace) -> int:
    """Run the command, and return its exit status."""
    from shapeseek.duplicates.finding import find_duplicates
    from shapeseek.web.reports import check_page_place, write_duplicates_page

    if options.html:
        check_page_place(options.html)
    given = {name: getattr(options, name) for name in ("related", "tolerance", "units", "exclude", "jobs")}
    groups = find_duplicates(options.source, **{name: value for name, value in given.items() if value is not None})
    members = [(number, member) for number, group in enumerate(groups, 1) for member in group.members]
    if options.format == "json":
        print(json.dumps([group.record() for group in groups]))
    elif options.format == "csv":
        rows = [
            [number, item.path, item.relation, item.scale, *size_cells(item.size).values()] for number, item in members
        ]
        show_csv(_COLUMNS.split(), rows)
    elif groups:
        lines = [[str(number), item.account, str(item.size), item.path] for number, item in members]
        show_columns([["group", "relation", "size", "path"], *lines])
    if options.html:
        write_duplicates_page(options.html, groups)
    return 0
