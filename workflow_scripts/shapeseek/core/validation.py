"""Turning a mistake in the configuration into a message that names the key."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from shapeseek.core.errors import UserError

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], values: Mapping[str, Any], where: str = "") -> Model:
    """`where` is the path of keys that leads to `values`, with a final dot."""
    for key in values:
        require_known(str(key), model.model_fields, "key", where)
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = [
            f"{where}{'.'.join(map(str, item['loc']))}".rstrip(".")
            + f": {item['msg'].removeprefix('Value error, ')}"
            + ("" if isinstance(item["input"], Mapping) else f" (it is {item['input']!r})")
            for item in error.errors()
        ]
        raise UserError("; ".join(problems)) from None


def require_known(name: str, known: Collection[str], what: str, where: str = "") -> None:
    if name not in known:
        by_lower_case = {choice.lower(): choice for choice in known}
        if close := get_close_matches(name.lower(), by_lower_case, n=1):
            hint = f"Did you mean {by_lower_case[close[0]]!r}?"
        else:
            hint = f"Known: {', '.join(list(known)[:30]) or 'none'}{', …' if len(known) > 30 else ''}."
        place = f" in {where.rstrip('.')}" if where else ""
        raise UserError(f"unknown {what} {name!r}{place}. {hint}")


def overridden(defaults: Mapping[str, Any], changes: Any, where: str) -> dict[str, Any]:
    """Settings with some changed. Each keeps its default's type, since `--config` gives nested values as text."""
    if not isinstance(changes, Mapping):
        raise UserError(f"{where} must be a mapping of names to values (it is {changes!r})")
    settings = dict(defaults)
    for name, value in changes.items():
        require_known(name, defaults, "setting", where)
        try:
            settings[name] = TypeAdapter(type(defaults[name])).validate_python(value)
        except ValidationError as error:
            raise UserError(f"{where}.{name}: {error.errors()[0]['msg']} (it is {value!r})") from None
        if type(defaults[name]) in (int, float) and defaults[name] > 0 >= settings[name]:
            raise UserError(f"{where}.{name} must be greater than 0 (it is {value!r})")
    return settings
