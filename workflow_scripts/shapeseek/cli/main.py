"""`shapeseek`. Each command loads its libraries only when it runs, so that `--help` is quick."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence

from shapeseek.cli import compare, describe, duplicates, evaluate, index, inspect, parts, query, run, serve
from shapeseek.cli.output import complain
from shapeseek.core.errors import UserError
from shapeseek.core.machine import collect_garbage_rarely
from shapeseek.core.messages import log_to_stderr
from shapeseek.core.version import __version__


def console() -> int:
    """Run `main` as a program of its own, which may change how Python collects garbage."""
    collect_garbage_rarely()
    try:
        return main()
    finally:
        gc.freeze()  # so that Python does not collect once more as it ends


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. A user's mistake becomes a message, without a traceback."""
    options = _parse(list(sys.argv[1:] if arguments is None else arguments))
    log_to_stderr()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack the letters of a name
    if getattr(options, "jobs", None):
        os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(options.jobs)))
    try:
        status = int(options.run(options))
        sys.stdout.flush()
        return status
    except UserError as error:
        complain(f"error: {error}")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        complain(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    return 1


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="shapeseek", description="Find similar 3D shapes.")
    parser.add_argument("--version", action="version", version=f"shapeseek {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (index, query, duplicates, compare, parts, serve, inspect, describe, evaluate, run):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    if arguments[:1] == ["run"] and not {"-h", "--help"} & set(arguments):
        return argparse.Namespace(run=run.run, passed_on=arguments[1:])
    return parser.parse_args(arguments)
