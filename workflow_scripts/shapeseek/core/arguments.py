"""Checks of what a program or a person passes to us. A mistake becomes a `UserError` that names the argument."""

import math
import os
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from typing import Any

from shapeseek.core.errors import UserError

StrPath = str | os.PathLike[str]
Settings = dict[str, bool | int | float | str]  # the keyword arguments of a descriptor or a reducer
FUNCTION_PATTERN = r"^[\w.]+:\w+$"  # how the config names a function
DEVICES = ("auto", "cpu", "cuda")


def user_path(value: object, name: str = "a path") -> Path:
    """The path that a user wrote, with a leading `~` expanded. A file that is only named like `~draft.stl` is kept."""
    if not isinstance(value, str | os.PathLike) or "\0" in (text := os.fsdecode(value)):
        raise UserError(f"{name} must be a string or a Path, not {value!r:.80}")
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's own method raises if there is no such user


def whole_number(value: object, name: str, least: int = 1, most: float = math.inf) -> int:
    """An integer within the limits. A float without a fraction, or one of NumPy's numbers, will do."""
    if isinstance(value, bool) or not isinstance(value, Real) or not (least <= float(value) <= most and value % 1 == 0):
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise UserError(f"{name} must be a whole number {limits}, not {value!r:.80}")
    return int(float(value))


def number(value: object, name: str) -> float:
    """A number that is not negative."""
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise UserError(f"{name} must be a number of at least 0, not {value!r:.80}")
    return float(value)


def choice(value: object, known: Collection[str], what: str) -> str:
    """The one of `known` that `value` names, in any letter case."""
    name = {item.lower(): item for item in known}.get(str(value).lower(), str(value))
    require_known(name, known, what)
    return name


def items(value: object, name: str) -> list[Any]:
    """The items of any iterable. A string or a path counts as one item, and not as its letters."""
    if isinstance(value, str | os.PathLike):
        return [value]
    if not isinstance(value, Iterable):
        raise UserError(f"{name} must be a list, not {value!r:.80}")
    return list(value)


def require_known(name: str, known: Collection[str], what: str, where: str = "") -> None:
    """Refuse a name that is not among `known`, and suggest the nearest one. `where` is a path of config keys."""
    if name not in known:
        by_lower_case = {item.lower(): item for item in known}
        if close := get_close_matches(name.lower(), by_lower_case, n=1):
            hint = f"Did you mean {by_lower_case[close[0]]!r}?"
        else:
            hint = f"Known: {', '.join(list(known)[:30]) or 'none'}{', …' if len(known) > 30 else ''}."
        place = f" in {where.rstrip('.')}" if where else ""
        raise UserError(f"unknown {what} {name!r}{place}. {hint}")
