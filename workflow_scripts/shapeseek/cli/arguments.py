"""Options that several commands share."""

import argparse
import glob
import math
import os
from typing import Any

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


def add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    """Declare some of the options that several commands share, by their long names."""
    for name in names:
        parser.add_argument(*["-j"] * (name == "jobs"), f"--{name}", **_SHARED[name])


_SHARED: dict[str, dict[str, Any]] = {  # argparse's keywords
    "jobs": {"type": positive, "metavar": "N", "help": "processes (default: one for each core)"},
    "timeout": {"type": positive, "default": 600, "metavar": "SECONDS", "help": "for each file (default: 600)"},
    "device": {"choices": DEVICES, "default": "auto", "help": "for networks (default: auto)"},
    "model": {"type": user_path, "metavar": "FOLDER", "help": "the pretrained model, instead of the download"},
    "exclude": {"action": "append", "metavar": "PATTERN", "help": "skip such files or folders: old, '*.bak.stl'"},
    "html": {"type": user_path, "metavar": "OUT.html", "help": "also write a page with pictures"},
    "format": {"choices": ("table", "json", "csv"), "default": "table", "help": "default: table"},
}
