"""Align two files in any pose, and show how they relate and what changed."""

import argparse
import json
from typing import TYPE_CHECKING

from shapeseek.cli.arguments import add_options, percentage
from shapeseek.cli.output import show_columns, show_csv
from shapeseek.core.arguments import user_path
from shapeseek.core.units import UNITS

if TYPE_CHECKING:
    from shapeseek.comparison.changes.results import Comparison

_COLUMNS = "relation max_deviation added_volume removed_volume scale units"
_REGION_COLUMNS = "region kind volume deviation x y z length width height"
_MOST_LINES = 20  # of regions in the table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "a", type=user_path, metavar="A", help="the earlier file, in whose coordinates places are given"
    )
    parser.add_argument("b", type=user_path, metavar="B", help="the later file; 'added' means in B and not in A")
    meaning = "of a shape's diameter: also ignore deviations up to this"
    parser.add_argument("--tolerance", type=percentage, default=0.0, metavar="0.1%", help=meaning)
    parser.add_argument("--units", type=str.lower, choices=UNITS, help="of files that declare none, such as STL")
    add_options(parser, "html", "format")


def run(options: argparse.Namespace) -> int:
    """Run the command. The status is 0 whatever the relation."""
    from shapeseek.comparison.changes.comparing import compare

    if options.html:
        from shapeseek.web.reports import check_page_place

        check_page_place(options.html)
    found = compare(options.a, options.b, tolerance=options.tolerance, units=options.units)
    names = (str(options.a), str(options.b))
    if options.format == "json":
        print(json.dumps({"a": names[0], "b": names[1], **found.record()}))
    elif options.format == "csv":
        _show_csv(found, names)
    else:
        _show_table(found, names)
    if options.html:
        from shapeseek.web.compare_page import write_compare_page

        write_compare_page(options.html, found, names)
    return 0


def _show_csv(found: "Comparison", names: tuple[str, str]) -> None:
    """Print one row for each region, or a single row if there is none. Every row repeats the totals."""
    totals = [*names, *(getattr(found, name) for name in _COLUMNS.split())]
    regions: list[list[object]] = [
        [number, region.kind, region.volume, region.max_deviation, *region.centre, *region.size]
        for number, region in enumerate(found.regions, 1)
    ]
    blank: list[object] = [None] * len(_REGION_COLUMNS.split())
    show_csv(f"a b {_COLUMNS} {_REGION_COLUMNS}".split(), [[*totals, *cells] for cells in regions or [blank]])


def _show_table(found: "Comparison", names: tuple[str, str]) -> None:
    from shapeseek.comparison.changes.wording import REGION_HEADINGS, facts, motion, region_cells

    files = [[letter, f"{name}  ({size})"] for letter, name, size in zip("AB", names, found.sizes, strict=True)]
    show_columns([*files, *facts(found), ["To lay B over A", motion(found)]])
    if found.regions:
        rows = region_cells(found)
        print()
        show_columns([REGION_HEADINGS, *rows[:_MOST_LINES]], indent="  ")
        if len(rows) > _MOST_LINES:
            print(f"  and {len(rows) - _MOST_LINES:,} smaller regions, which --format json or csv lists")
