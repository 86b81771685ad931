"""Turning a mistake in the configuration into a message that names the key."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from shapeseek.core.arguments import Settings, require_known
from shapeseek.core.errors import UserError

Model = TypeVar("Model")


class Strict(BaseModel):
    """The base of every section of the configuration: it cannot be changed, and it takes no unknown key."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def keys_of(model: type) -> list[str]:
    """The keys that the configuration may give for a `Strict` model or a dataclass."""
    if issubclass(model, BaseModel):
        return [field.alias or name for name, field in model.model_fields.items()]
    return list(model.__annotations__)


def validated(model: type[Model], values: Mapping[str, object], where: str = "") -> Model:
    """The model made from `values`. `where` is the path of keys that leads to them, with a final dot."""
    for key in values:
        require_known(str(key), keys_of(model), "key", where)
    try:
        return TypeAdapter(model).validate_python(values)
    except ValidationError as error:
        problems = [
            f"{where}{'.'.join(map(str, item['loc']))}".rstrip(".")
            + f": {item['msg'].removeprefix('Value error, ')}"
            + ("" if isinstance(item["input"], Mapping) else f" (it is {item['input']!r})")
            for item in error.errors()
        ]
        raise UserError("; ".join(problems)) from None


def overridden(defaults: Settings, changes: object, where: str) -> Settings:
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
        if type(defaults[name]) in (int, float) and float(defaults[name]) > 0 >= float(settings[name]):
            raise UserError(f"{where}.{name} must be greater than 0 (it is {value!r})")
    return settings
