"""Browse and search an index in a web page."""

import argparse

from shapeseek.cli.arguments import add_options, positive
from shapeseek.core.arguments import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("index", type=user_path, metavar="INDEX")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8000, or the next that is free; 0 takes any")
    parser.add_argument("--host", default="127.0.0.1", metavar="ADDRESS", help="to listen on (default: 127.0.0.1)")
    meaning = "another name under which browsers may reach it"
    parser.add_argument("--allow-host", action="append", default=[], metavar="NAME", help=meaning)
    parser.add_argument("--max-upload", type=positive, default=1024, metavar="MB", help="default: 1024")
    add_options(parser, "model", "device")


def run(options: argparse.Namespace) -> int:
    """Run the command, and return its exit status."""
    from shapeseek.web.server import serve
    from shapeseek.web.session import Session

    session = Session(options.index, options.model, options.device)
    serve(session, options.host, options.port, options.allow_host, options.max_upload * 2**20)
    return 0
