"""Make a searchable index of a folder of shapes, or bring it up to date."""

import argparse

from shapeseek.cli.arguments import add_options
from shapeseek.core.arguments import user_path
from shapeseek.core.units import UNITS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.epilog = "Run it again to read only what has changed. It remembers the options; `none` takes one back."
    parser.add_argument("folder", type=user_path, metavar="FOLDER")
    parser.add_argument("-o", "--output", required=True, type=user_path, metavar="INDEX", help="itself a folder")
    parser.add_argument("--method", metavar="NAME", help="default: unlabelled; or MR-SPRH-K, Fourier-Isomap, …")
    parser.add_argument("--labels", metavar="folders|FILE.csv|FILE.cla", help="learn from these classes")
    parser.add_argument("--up", type=str.lower, choices=(*"xyz", "none"), help="all shapes stand upright on this axis")
    parser.add_argument("--units", type=str.lower, choices=(*UNITS, "none"), help="of files that declare none, as STL")
    meaning = "also index the parts within assemblies and print plates (default: yes)"
    parser.add_argument("--parts", action=argparse.BooleanOptionalAction, help=meaning)
    add_options(parser, "exclude", "jobs", "timeout", "model", "device")


def run(options: argparse.Namespace) -> int:
    """Files that are left out are listed, and do not fail the command."""
    from shapeseek.index.options import Options
    from shapeseek.index.writing import index_folder

    chosen = {name: getattr(options, name) for name in Options.__annotations__}
    index_folder(options.folder, options.output, Options(**chosen))  # type: ignore[typeddict-item]
    return 0
