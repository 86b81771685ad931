"""`shapeseek`. Each command loads its libraries only when it runs, so that `--help` is quick."""

import argparse
import sys
from collections.abc import Sequence

from shapeseek import __version__
from shapeseek.cli import describe, evaluate, inspect
from shapeseek.cli.output import complain
from shapeseek.errors import UserError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="shapeseek", description="Find similar 3D shapes.")
    parser.add_argument("--version", action="version", version=f"shapeseek {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (inspect, describe, evaluate):
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except UserError as error:
        complain(f"error: {error}")
    except OSError as error:
        complain(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    return 1
