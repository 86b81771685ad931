"""From what a user asks for, and what the index was made with, to its settings."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypedDict

from shapeseek.datasets.labels import FOLDERS
from shapeseek.descriptors.describing import prepare
from shapeseek.core.errors import UserError
from shapeseek.index.blueprint import blueprint_of, check_functions, default_method
from shapeseek.index.settings import GIVEN, Settings
from shapeseek.geometry.measures import UNITS
from shapeseek.retrievers.recipes.catalogue import Catalogue
from shapeseek.core.validation import require_known

NONE = "none"  # takes back `labels`, `up` or `units`


class Options(TypedDict, total=False):
    """The options of `shapeseek index`. One that is left out, or None, stays as the index has it."""

    method: str | None
    labels: str | os.PathLike[str] | Mapping[str, str] | None
    up: Literal["x", "y", "z", "none"] | None
    units: str | None
    exclude: Sequence[str] | None
    model: str | os.PathLike[str] | None
    jobs: int | None
    timeout: float | None
    device: Literal["auto", "cpu", "cuda"] | None


def settled(options: Options, earlier: Settings | None, root: Path) -> Settings:
    for name in options:
        require_known(name, Options.__annotations__, "option")
    base = earlier or Settings({})
    up = _choice(options.get("up"), base.up, "xyz", "up axis")
    units = _choice(options.get("units"), base.units, UNITS, "unit")
    labels = _labels(options.get("labels"), base.labels, root)
    method = options.get("method") or base.method
    if earlier and (method, up, bool(labels)) == (earlier.method, earlier.up, bool(earlier.labels)):
        check_functions(blueprint := earlier.blueprint)
    else:
        blueprint = blueprint_of(Catalogue(), method or default_method(bool(labels), bool(up)), up)
    if blueprint["needs_labels"] and not labels:
        raise UserError(f"{blueprint['method']} learns from classes: give them with --labels")
    exclude = base.exclude if (given := options.get("exclude")) is None else exclusions(given, root)
    model = str(Path(folder).expanduser().resolve()) if (folder := options.get("model")) else base.model
    settings = Settings(blueprint, method, labels, up, units, exclude, model, base.weights)
    return with_weights(settings) if folder or not base.weights else settings


def with_weights(settings: Settings) -> Settings:
    """With the identity of the pretrained model, if the method has one. This may download it."""
    facts = [prepare(settings.call(name)) for name in settings.blueprint["calls"]]
    return replace(settings, weights=next((item["weights_sha256"] for item in facts if item), ""))


def _choice(
    given: str | None, earlier: str | None, known: Sequence[str] | Mapping[str, float], what: str
) -> str | None:
    if given is None:
        return earlier
    require_known(given.lower(), [*known, NONE], what)
    return None if given.lower() == NONE else given.lower()


def _labels(given: str | os.PathLike[str] | Mapping[str, str] | None, earlier: str | None, root: Path) -> str | None:
    if given is None or given in (NONE, FOLDERS):
        return {None: earlier, NONE: None, FOLDERS: FOLDERS}[given]
    if isinstance(given, Mapping):
        return GIVEN
    path = Path(given).expanduser().resolve()
    return f"./{path.relative_to(root).as_posix()}" if path.is_relative_to(root) else str(path)


def exclusions(given: Sequence[str], root: Path) -> tuple[str, ...]:
    """A pattern may start with the collection's own path, as a shell completes it."""
    patterns = []
    for pattern in filter(None, [given] if isinstance(given, str) else given):
        path = Path(os.path.abspath(pattern))  # noqa: PTH100 - a pattern is no file to resolve
        is_path = path.is_relative_to(root) and not Path.cwd().is_relative_to(root) and path != root
        patterns.append(f"/{path.relative_to(root).as_posix()}" if is_path else pattern)
    return tuple(patterns)
