"""The built-in descriptors, reducers and methods, joined with those of the configuration."""

import re
from dataclasses import dataclass
from itertools import product
from typing import Any

from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.errors import UserError
from shapeseek.methods import kobayashi, wang
from shapeseek.methods.recipes import Descriptor, Method, Reducer
from shapeseek.planning.config import Config
from shapeseek.planning.validation import Model, overridden, require_known, validated
from shapeseek.reduction.table import REDUCERS

_CORPUS_WORDS = ("self", "generic", "extra")


@dataclass(frozen=True)
class Catalogue:
    descriptors: dict[str, Descriptor]
    reducers: dict[str, Reducer]
    methods: dict[str, Method]  # each with all the settings of its reducer
    variants: list[str]  # the methods that the configuration adds or changes

    @classmethod
    def of(cls, config: Config) -> "Catalogue":
        descriptors = _extended(Descriptor, DESCRIPTORS, config.descriptors, "descriptors")
        reducers = _extended(Reducer, REDUCERS, config.reducers, "reducers")
        recipes = wang.recipes(config.settings == "paper") | kobayashi.recipes()
        if config.steps:
            recipes = {name: recipe | {"steps": config.steps} for name, recipe in recipes.items()}
        variants: list[str] = []
        for name, entry in config.methods.items():
            for variant, changes in _swept(name, entry).items():
                recipes[variant] = _derived(name, changes, recipes)
                variants.append(variant)
        catalogue = cls(descriptors, reducers, {}, variants)
        for name, recipe in recipes.items():
            catalogue.methods[name] = catalogue._completed(recipe, f"methods.{name}", config)
        return catalogue

    def _completed(self, recipe: dict[str, Any], where: str, config: Config) -> Method:
        method = validated(Method, recipe, f"{where}.")
        require_known(method.descriptor, self.descriptors, "descriptor", where)
        for name in method.corpus:
            require_known(name, [*_CORPUS_WORDS, *config.datasets], "corpus", where)
        multiresolution = self.descriptors[method.descriptor].multiresolution
        if method.levels and not multiresolution:
            raise UserError(f"{where}.levels needs a multiresolution descriptor")
        if method.reducer is None:
            return method
        require_known(method.reducer, self.reducers, "reducer", where)
        if method.uses_network and (
            multiresolution or method.corpus != ["self"] or method.distance not in (None, "l2")
        ):
            raise UserError(f"{where}: several resolutions, another corpus or distance need `encoder: map`")
        settings = overridden(
            self.reducers[method.reducer].settings, method.reducer_settings, f"{where}.reducer_settings"
        )
        return method.model_copy(update={"reducer_settings": settings})


def _extended(model: type[Model], table: dict[str, Model], entries: dict[str, Any], section: str) -> dict[str, Model]:
    """An entry inherits from its `base` or, if it bears a known name, from that."""
    table = dict(table)
    for name, entry in entries.items():
        where, changes = f"{section}.{name}", dict(entry)
        base = changes.pop("base", name if name in table else None)
        if base is not None:
            require_known(str(base), table, "base", where)
            inherited = table[base].model_dump()
            settings = overridden(inherited["settings"], changes.get("settings", {}), f"{where}.settings")
            changes = inherited | changes | {"settings": settings}
        table[name] = validated(model, changes, f"{where}.")
    return table


def _swept(name: str, entry: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """One entry for each combination in `sweep`, named like `mine-k5-M20`. Reducer settings may be swept too."""
    entry = dict(entry)
    sweep = entry.pop("sweep", {})
    if not isinstance(sweep, dict) or not all(isinstance(values, list) and values for values in sweep.values()):
        raise UserError(f"methods.{name}.sweep must map each key to a list of values")
    variants = {}
    for values in product(*sweep.values()):
        changes, label = dict(entry), name
        for key, value in zip(sweep, values, strict=True):
            label += "-" + re.sub(
                r"[^A-Za-z0-9_.-]", "", f"{value}" if key in ("descriptor", "reducer") else f"{key}{value}"
            )
            if key in Method.model_fields:
                changes[key] = value
            else:
                changes["reducer_settings"] = changes.get("reducer_settings", {}) | {key: value}
        variants[label] = changes
    return variants


def _derived(name: str, changes: dict[str, Any], recipes: dict[str, dict[str, Any]]) -> dict[str, Any]:
    changes = dict(changes)
    base = changes.pop("base", name if name in recipes else None)
    if base is None:
        return changes
    require_known(str(base), recipes, "base", f"methods.{name}")
    inherited = dict(recipes[base])
    if "reducer" in changes:
        inherited.pop("reducer_settings", None)
    notes = [inherited.get("departures"), f"{base} with its {', '.join(changes)} changed" if changes else ""]
    return inherited | {"departures": "; ".join(filter(None, notes))} | changes
