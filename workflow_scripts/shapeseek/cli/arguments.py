"""Options that several commands share."""

import argparse
import glob
import math
import os

from shapeseek.core.arguments import DEVICES, user_path


def expanded(names: list[str]) -> list[str]:
    """The names, with `~` and patterns such as *.stl expanded, since the shells of Windows leave that to programs."""
    paths = (os.path.expanduser(name) for name in names)  # noqa: PTH111 - a name stays as it was typed
    return [file for path in paths for file in ([] if os.path.lexists(path) else sorted(glob.glob(path))) or [path]]  # noqa: PTH207


def positive(text: str) -> int:
    """The type of an argument that is a whole number above 0."""
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def percentage(text: str) -> float:
    """The type of an argument such as 10%. The value is a share of 1."""
    try:
        number = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage, such as 10%")
    if 0 < number < 1 and "%" not in text:
        raise argparse.ArgumentTypeError(f"{text} could mean {number:g}% or {100 * number:g}%; write one of these")
    return number / 100


def add_jobs(parser: argparse.ArgumentParser) -> None:
    """Declare `--jobs`."""
    parser.add_argument("-j", "--jobs", type=positive, metavar="N", help="processes (default: one for each core)")


def add_timeout(parser: argparse.ArgumentParser) -> None:
    """Declare `--timeout`."""
    parser.add_argument("--timeout", type=positive, default=600, metavar="SECONDS", help="for each file (default: 600)")


def add_device(parser: argparse.ArgumentParser) -> None:
    """Declare `--device`."""
    parser.add_argument("--device", choices=DEVICES, default="auto", help="for networks (default: auto)")


def add_model(parser: argparse.ArgumentParser) -> None:
    """Declare `--model`."""
    parser.add_argument(
        "--model", type=user_path, metavar="FOLDER", help="a copy of the pretrained model, instead of the download"
    )


def add_exclude(parser: argparse.ArgumentParser) -> None:
    """Declare `--exclude`."""
    parser.add_argument(
        "--exclude",
        action="append",
        metavar="PATTERN",
        help="skip such files or folders: old, '*.bak.stl'; may be repeated",
    )


def add_html(parser: argparse.ArgumentParser) -> None:
    """Declare `--html`."""
    parser.add_argument("--html", type=user_path, metavar="OUT.html", help="also write a page with pictures")
