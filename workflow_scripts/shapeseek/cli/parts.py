"""List the distinct parts of an assembly or a print plate, and say which of them an index has already."""

import argparse
import json

from shapeseek.cli.arguments import add_options
from shapeseek.cli.output import complain, show_columns, show_csv, size_cells
from shapeseek.core.arguments import user_path
from shapeseek.core.messages import counted
from shapeseek.core.units import UNITS

_COLUMNS = "name count length width height area volume units matches"
_MOST_SHOWN = 4  # files for each part, in the table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("file", type=user_path, metavar="FILE")
    parser.add_argument("--index", type=user_path, metavar="INDEX", help="name the indexed files that hold each part")
    parser.add_argument("--units", type=str.lower, choices=UNITS, help="of a file that declares none, such as STL")
    add_options(parser, "format")


def run(options: argparse.Namespace) -> int:
    """The status is 1 if any part could not be read; the others are listed all the same."""
    from shapeseek.index.parts import list_parts

    parts = list_parts(options.file, options.index, units=options.units)
    if options.format == "json":
        print(json.dumps([part.record() for part in parts]))
    elif options.format == "csv":
        cells = [size_cells(part.size).values() if part.size else [None] * 6 for part in parts]
        rows = [
            [part.name, part.count, *size, " | ".join(part.matches)] for part, size in zip(parts, cells, strict=True)
        ]
        show_csv(_COLUMNS.split(), rows)
    else:
        lines = [["part", "count", "size", "already in" * bool(options.index)]]
        for part in parts:
            files = list(part.matches[:_MOST_SHOWN]) or [
                "(new)" * bool(options.index and part.size and not part.unverified)
            ]
            files += [f"and {len(part.matches) - _MOST_SHOWN:,} more"] * (len(part.matches) > _MOST_SHOWN)
            lines.append([part.name, str(part.count), str(part.size or "unreadable"), files[0]])
            lines += [["", "", "", file] for file in files[1:]]
        show_columns(lines)
        print(f"{counted(len(parts), 'distinct part')} in {counted(sum(part.count for part in parts), 'place')}")
    for part in parts:
        if part.error:
            complain(f"error: {options.file}, part {part.name}: {part.error}")
        if part.unverified:
            complain(f"{part.name} was not compared with {', '.join(part.unverified[:3])}: the files are out of reach")
    return int(any(part.error for part in parts))
