"""Reading the configuration's entries under `descriptors` and `reducers`, which inherit from each other."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from shapeseek.core.arguments import require_known
from shapeseek.core.validation import overridden, validated
from shapeseek.descriptors.definition import Descriptor
from shapeseek.reduction.table import Reducer

Entries = Mapping[str, dict[str, Any]]  # as YAML gives them, before they are validated
Declared = TypeVar("Declared", Descriptor, Reducer)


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
