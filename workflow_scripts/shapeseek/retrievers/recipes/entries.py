"""Reading the configuration's entries under `descriptors`, `reducers` and `methods`: inheritance and sweeps."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from itertools import product
from typing import Any, TypeVar

from shapeseek.core.arguments import require_known
from shapeseek.core.errors import UserError
from shapeseek.core.validation import keys_of, overridden, validated
from shapeseek.descriptors.definition import Descriptor
from shapeseek.reduction.table import Reducer
from shapeseek.retrievers.recipes.schema import LabelledRecipe, PaperRecipe, Recipe, UnlabelledRecipe

Entries = Mapping[str, dict[str, Any]]  # as YAML gives them, before they are validated
Declared = TypeVar("Declared", Descriptor, Reducer)
_KINDS: dict[str, type[Recipe]] = {"adaptive": UnlabelledRecipe, "classifier": LabelledRecipe}  # by `encoder`


def extended(kind: type[Declared], table: dict[str, Declared], entries: Entries, section: str) -> dict[str, Declared]:
    """The table with these entries added. An entry inherits from its `base` or, if its name is known, from that."""
    table = dict(table)
    for name, entry in entries.items():
        where, changes = f"{section}.{name}", dict(entry)
        base = changes.pop("base", name if name in table else None)
        if base is not None:
            require_known(str(base), table, "base", where)
            settings = overridden(table[base].settings, changes.get("settings", {}), f"{where}.settings")
            changes = asdict(table[base]) | changes | {"settings": settings}
        table[name] = validated(kind, changes, f"{where}.")
    return table


def variants(name: str, entry: dict[str, Any], recipes: Mapping[str, Recipe]) -> dict[str, Recipe]:
    """The recipes of one entry under `methods`: one for each combination in its `sweep`, named like `mine-k5-M20`."""
    entry = dict(entry)
    sweep, base = entry.pop("sweep", {}), entry.pop("base", name if name in recipes else None)
    if not isinstance(sweep, dict) or not all(isinstance(values, list) and values for values in sweep.values()):
        raise UserError(f"methods.{name}.sweep must map each key to a list of values")
    inherited: dict[str, Any] = {}
    if base is not None:
        require_known(str(base), recipes, "base", f"methods.{name}")
        inherited = recipes[base].model_dump(by_alias=True, exclude_unset=True) | {"encoder": recipes[base].encoder}
    kind, found = _KINDS.get(str((inherited | entry).get("encoder")), PaperRecipe), {}
    for values in product(*sweep.values()):
        changes, label = dict(entry), name
        for key, value in zip(sweep, values, strict=True):
            word = f"{value}" if key in ("descriptor", "reducer") else f"{key}{value}"
            label += "-" + re.sub(r"[^A-Za-z0-9_.-]", "", word)
            if kind is PaperRecipe and key not in keys_of(kind):
                changes["reducer_settings"] = changes.get("reducer_settings", {}) | {key: value}
            else:
                changes[key] = value
        fields: dict[str, Any] = inherited | ({"reducer_settings": {}} if "reducer" in changes else {})
        if base is not None and changes:
            notes = [fields.get("departures"), f"{base} with its {', '.join(changes)} changed"]
            fields["departures"] = "; ".join(filter(None, notes))
        found[label] = validated(kind, fields | changes, f"methods.{label}.")
    return found
