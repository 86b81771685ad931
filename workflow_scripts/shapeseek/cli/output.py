"""Results go to standard output, and messages to standard error."""

import argparse
import csv
import json
import sys
from typing import Any

from shapeseek.storage.spreadsheet import as_text


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("table", "json", "csv"), default="table", help="default: table")


def show(record: dict[str, Any], style: str) -> None:
    if style == "json":
        print(json.dumps(record))
    elif style == "csv":
        cells = [
            as_text(printable(_plain(value, 17))) if not isinstance(value, float) else value
            for value in record.values()
        ]
        csv.writer(sys.stdout, lineterminator="\n").writerows([list(record), cells])
    else:
        width = max(map(len, record))
        for name, value in record.items():
            print(f"{name:<{width}}  {printable(_plain(value, 6))}")


def complain(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """With control characters escaped, so that a file's name cannot drive the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _plain(value: Any, digits: int) -> str:
    if isinstance(value, list):
        return " ".join(_plain(item, digits) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)
