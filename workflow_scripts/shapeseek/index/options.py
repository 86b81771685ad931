"""From the options that a user gives, and those that the index remembers, to its settings."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict

from msgspec.structs import replace

from shapeseek.core.arguments import StrPath, choice, items, require_known, user_path
from shapeseek.core.errors import UserError
from shapeseek.core.machine import RunOptions
from shapeseek.core.units import UNITS
from shapeseek.datasets.labels import FOLDERS
from shapeseek.descriptors.describing import weights_of
from shapeseek.index.settings import GIVEN, IndexSettings

NONE = "none"  # takes back `labels`, `up` or `units`


class Options(TypedDict, total=False):
    """The options of `shapeseek index`. One that is left out, or None, stays as the index has it."""

    method: str | None
    labels: StrPath | Mapping[str, str] | None
    up: Literal["x", "y", "z", "none"] | None
    units: str | None
    exclude: Sequence[str] | None
    parts: bool | None
    model: StrPath | None
    jobs: int | None
    timeout: float | None
    device: Literal["auto", "cpu", "cuda"] | None


def run_options(options: Options) -> RunOptions:
    """The options that an index does not remember. This also refuses any unknown option."""
    for name in options:
        require_known(name, Options.__annotations__, "option")
    return RunOptions.checked(options.get("jobs"), options.get("timeout"), options.get("device"))


def updated_settings(options: Options, earlier: IndexSettings | None, root: Path) -> IndexSettings:
    """The settings after these options. The method stays as it was stored, unless an option that chooses it changes."""
    up = _choice(options.get("up"), earlier.up if earlier else None, list("xyz"), "up axis")
    units = _choice(options.get("units"), earlier.units if earlier else None, UNITS, "unit")
    labels = _labels(options.get("labels"), earlier.labels if earlier else None, root)
    method = options.get("method") or (earlier.method if earlier else None)
    if earlier and (method, up, bool(labels)) == (earlier.method, earlier.up, bool(earlier.labels)):
        (settings := earlier).check_built_in()
    else:
        from shapeseek.index import methods  # the catalogue takes a fifth of a second to load

        name = method or methods.default_method(bool(labels), bool(up))
        settings = methods.settings_for(methods.MethodCatalogue(), name, methods.CollectionKind(up))
    if settings.for_meshes.needs_labels and not labels:
        raise UserError(f"{settings.for_meshes.name} learns from classes: give them with --labels")
    kept, patterns, folder = earlier or settings, options.get("exclude"), options.get("model")
    exclude = kept.exclude if patterns is None else exclusions(patterns, root)
    model = str(user_path(folder, "model").resolve()) if folder else kept.model
    is_same_model = settings is earlier and not folder
    settings = replace(settings, method=method, labels=labels, units=units, exclude=exclude, model=model)
    settings = replace(settings, parts=kept.parts if (parts := options.get("parts")) is None else bool(parts))
    return settings if is_same_model else with_weights(settings)


def with_weights(settings: IndexSettings) -> IndexSettings:
    """The settings with the identity of the pretrained model, if the method has one. This may download it."""
    return settings.with_descriptors(lambda spec: replace(spec, weights=weights_of(settings.descriptor(spec))))


def exclusions(given: object, root: Path) -> tuple[str, ...]:
    """Patterns for `scan_folder`, from one or several. A pattern may start with the collection's own path."""
    patterns = []
    for item in filter(None, items(given, "exclude")):
        path = Path(os.path.abspath(user_path(item, "a pattern")))  # noqa: PTH100 - a pattern is no file to resolve
        is_path = path.is_relative_to(root) and path != root
        is_path &= user_path(item).is_absolute() or not Path.cwd().is_relative_to(root)
        patterns.append(f"/{path.relative_to(root).as_posix()}" if is_path else str(item))
    return tuple(patterns)


def _choice(given: str | None, earlier: str | None, known: Collection[str], what: str) -> str | None:
    chosen = earlier if given is None else choice(given, [*known, NONE], what)
    return None if chosen == NONE else chosen


def _labels(given: StrPath | Mapping[str, str] | None, earlier: str | None, root: Path) -> str | None:
    if given is None or (isinstance(given, str) and given in (NONE, FOLDERS)):
        return {None: earlier, NONE: None, FOLDERS: FOLDERS}[given]
    if isinstance(given, Mapping):
        return GIVEN
    path = user_path(given, 'labels that are neither "folders" nor a mapping').resolve()
    return f"./{path.relative_to(root).as_posix()}" if path.is_relative_to(root) else str(path)
