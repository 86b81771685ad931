"""The built-in descriptors, reducers and methods, joined with those of the configuration."""

import re
from dataclasses import dataclass
from itertools import product
from typing import Any

from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.errors import UserError
from shapeseek.methods import kobayashi, own, wang
from shapeseek.methods.recipes import Adaptive, Descriptor, Labelled, Method, Recipe, Reducer
from shapeseek.planning.config import Config
from shapeseek.planning.validation import Model, overridden, require_known, validated
from shapeseek.reduction.table import REDUCERS

_CORPUS_WORDS = ("self", "generic", "extra")


@dataclass(frozen=True)
class Catalogue:
    descriptors: dict[str, Descriptor]
    reducers: dict[str, Reducer]
    methods: dict[str, Recipe]  # each with all the settings of its reducer
    variants: list[str]  # the methods that the configuration adds or changes

    @classmethod
    def of(cls, config: Config) -> "Catalogue":
        built_in = {name: _with_model(item, config.vision_model) for name, item in DESCRIPTORS.items()}
        descriptors = _extended(Descriptor, built_in, config.descriptors, "descriptors")
        reducers = _extended(Reducer, REDUCERS, config.reducers, "reducers")
        recipes = wang.recipes(config.settings == "paper") | kobayashi.recipes() | own.recipes()
        if config.steps:
            recipes |= {
                name: item | {"steps": config.steps} for name, item in recipes.items() if _model(item) is not Adaptive
            }
        variants: list[str] = []
        for name, entry in config.methods.items():
            for variant, changes in _swept(name, entry).items():
                recipes[variant] = _derived(name, changes, recipes)
                variants.append(variant)
        catalogue = cls(descriptors, reducers, {}, variants)
        for name, recipe in recipes.items():
            catalogue.methods[name] = catalogue._completed(recipe, f"methods.{name}", config)
        return catalogue

    def _completed(self, recipe: dict[str, Any], where: str, config: Config) -> Recipe:
        method = validated(_model(recipe), recipe, f"{where}.")
        if not isinstance(method, Method):
            for ingredient in method.ingredients or []:
                require_known(ingredient.descriptor, self.descriptors, "descriptor", where)
            return method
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


def _model(recipe: dict[str, Any]) -> type[Recipe]:
    encoder = recipe.get("encoder")
    return Adaptive if encoder == "adaptive" else Labelled if encoder == "classifier" else Method


def _with_model(descriptor: Descriptor, model: str) -> Descriptor:
    if model and "model" in descriptor.settings:
        return descriptor.model_copy(update={"settings": descriptor.settings | {"model": model}})
    return descriptor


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
            if any(key in model.model_fields for model in (Method, Labelled)) or key == "diffusion":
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
    if "neighbours" in changes.get("reducer_settings", {}) and _model(inherited) is Adaptive:
        changes |= changes.pop("reducer_settings")  # a sweep cannot tell whose setting this is
    if "reducer" in changes:
        inherited.pop("reducer_settings", None)
    notes = [inherited.get("departures"), f"{base} with its {', '.join(changes)} changed" if changes else ""]
    return inherited | {"departures": "; ".join(filter(None, notes))} | changes
