"""Options that several commands share."""

import argparse
import math
from pathlib import Path

UNIT_NAMES = ("um", "mm", "cm", "m", "in", "ft")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def percentage(text: str) -> float:
    """As a share of 1."""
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
    parser.add_argument("-j", "--jobs", type=positive, metavar="N", help="processes (default: one for each core)")


def add_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--timeout", type=positive, default=600, metavar="SECONDS", help="for each file (default: 600)")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", choices=("auto", "cpu", "cuda"), default="auto", help="for networks (default: auto)"
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=Path, metavar="FOLDER", help="a copy of the pretrained model, instead of the download"
    )


def add_exclude(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude",
        action="append",
        metavar="PATTERN",
        help="skip such files or folders: old, '*.bak.stl'; may be repeated",
    )


def add_html(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", type=Path, metavar="OUT.html", help="also write a page with pictures")
