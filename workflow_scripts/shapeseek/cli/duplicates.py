"""Report the files that are one part, despite their format, pose or tessellation."""

import argparse
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from shapeseek.cli.arguments import add_options, percentage
from shapeseek.cli.output import show_columns, show_csv, size_cells
from shapeseek.core.arguments import user_path
from shapeseek.core.units import UNITS

if TYPE_CHECKING:
    from shapeseek.duplicates.results import Group, NearMiss

_COLUMNS = "group path relation scale length width height area volume units part count advice why"
_NEAR_COLUMNS = "path part other_path other_part relation deviation units differences"
_MOST_NEAR_MISSES = 20  # below the table of the groups


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("source", type=user_path, metavar="INDEX|FOLDER")
    parser.add_argument("--related", action="store_true", help="also group scaled, mirrored and decimated copies")
    meaning = "print all pairs that look alike but differ, instead of the groups"
    parser.add_argument("--near-misses", action="store_true", help=meaning)
    meaning = "of a shape's diameter: a deviation to overlook, beyond rounding and tessellation (default: 0)"
    parser.add_argument("--tolerance", type=percentage, default=0.0, metavar="0.05%", help=meaning)
    parser.add_argument("--units", type=str.lower, choices=UNITS, help="of files that declare none, such as STL")
    add_options(parser, "exclude", "html", "format", "jobs")


def run(options: argparse.Namespace) -> int:
    """Run the command, and return its exit status."""
    from shapeseek.duplicates.finding import reviewed
    from shapeseek.web.reports import check_page_place, write_duplicates_page

    if options.html:
        check_page_place(options.html)
    given = (getattr(options, name) for name in ("source", "related", "tolerance", "units", "exclude", "jobs"))
    with reviewed(*given) as review:
        groups = review.groups()
        misses = review.near_misses() if options.near_misses or options.html or options.format == "table" else []
        if options.near_misses:
            _show_near_misses(misses, options.format)
        else:
            _show_groups(groups, options.format)
            if misses and options.format == "table":
                print(end="\n" * bool(groups))
                _show_near_misses(misses[:_MOST_NEAR_MISSES], "table")
                if len(misses) > _MOST_NEAR_MISSES:
                    print(f"and {len(misses) - _MOST_NEAR_MISSES:,} more, which --near-misses lists")
        if options.html:
            write_duplicates_page(options.html, groups, misses)
    return 0


def _show_groups(groups: Sequence["Group"], style: str) -> None:
    from shapeseek.duplicates.wording import glossary

    members = [
        (number, member, group.why if at == 0 else "")
        for number, group in enumerate(groups, 1)
        for at, member in enumerate(group.members)
    ]
    if style == "json":
        print(json.dumps([group.record() for group in groups]))
    elif style == "csv":
        cells = [vars(item) | size_cells(item.size) | {"group": number, "why": why} for number, item, why in members]
        show_csv(_COLUMNS.split(), [[row[name] for name in _COLUMNS.split()] for row in cells])
    elif groups:
        lines = [
            [str(number), item.account, str(item.size), item.advice or "", item.place + f"  ({why})" * bool(why)]
            for number, item, why in members
        ]
        show_columns([["group", "relation", "size", "advice", "path"], *lines])
        print()
        show_columns([[f"{word}:", meaning] for word, meaning in glossary(groups).items()])


def _show_near_misses(misses: Sequence["NearMiss"], style: str) -> None:
    from shapeseek.duplicates.wording import NEAR_MISSES

    pairs = [(*miss.members, miss.deviation, ", ".join(miss.differences)) for miss in misses]
    if style == "json":
        print(json.dumps([miss.record() for miss in misses]))
    elif style == "csv":
        rows = [
            [one.path, one.part, other.path, other.part, other.relation, deviation, one.size.units, words]
            for one, other, deviation, words in pairs
        ]
        show_csv(_NEAR_COLUMNS.split(), rows)
    elif misses:
        print(NEAR_MISSES)
        show_columns([["path", "other path", "what differs"], *([a.place, b.place, words] for a, b, _, words in pairs)])
