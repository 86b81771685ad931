"""The built-in descriptors, reducers and methods, joined with those of the configuration."""

import re
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.core.errors import UserError
from shapeseek.methods import kobayashi, own, wang
from shapeseek.retrievers.recipes.schema import Adaptive, Descriptor, Ingredient, Labelled, Method, Recipe, Reducer
from shapeseek.core.validation import Model, overridden, require_known, validated
from shapeseek.reduction.table import REDUCERS

_CORPUS_WORDS = ("self", "generic", "extra")
Entries = Mapping[str, dict[str, Any]]
_NONE: Entries = {}


class Catalogue:
    """The arguments are the configuration's keys of those names. Without any, it holds what is built in."""

    def __init__(
        self,
        *,
        vision_model: str = "",
        settings: str = "quick",
        steps: int | None = None,
        datasets: Collection[str] = (),
        descriptors: Entries = _NONE,
        reducers: Entries = _NONE,
        methods: Entries = _NONE,
    ) -> None:
        built_in = {name: _with_model(item, vision_model) for name, item in DESCRIPTORS.items()}
        self.descriptors = _extended(Descriptor, built_in, descriptors, "descriptors")
        self.reducers = _extended(Reducer, REDUCERS, reducers, "reducers")
        self.variants: list[str] = []  # the methods that the configuration adds or changes
        recipes = wang.recipes(settings == "paper") | kobayashi.recipes() | own.recipes()
        recipes = {name: _with_steps(recipe, steps) for name, recipe in recipes.items()}
        for name, entry in methods.items():
            variants = _variants(name, entry, recipes)
            recipes |= {key: _with_steps(item, item.get("steps") or steps) for key, item in variants.items()}
            self.variants += variants
        # Each has all the settings of its reducer.
        self.methods = {name: self._completed(item, f"methods.{name}", datasets) for name, item in recipes.items()}

    def ingredients(self, recipe: Recipe, nonrigid: bool, points: bool, upright: bool) -> list[Ingredient]:
        """The descriptors that a method reads. On point clouds, a joined method does without those of surfaces."""
        if isinstance(recipe, Method):
            return [Ingredient(descriptor=recipe.descriptor)]
        if recipe.ingredients is None:
            return [Ingredient(**item) for item in own.classifier_inputs(nonrigid, points, upright)]
        usable = [
            item for item in recipe.ingredients if not (points and self.descriptors[item.descriptor].needs_surface)
        ]
        return usable or recipe.ingredients

    def view(self, method: Method) -> dict[str, bool]:
        """The fields of a `features.View`."""
        descriptor = self.descriptors[method.descriptor]
        return descriptor.model_dump(include={"multiresolution", "standardise"}) | {
            "square_root": method.square_root,
            "unit_length": descriptor.distance == "cosine" and method.reducer is not None,
        }

    def distance(self, method: Method) -> str:
        """Between its codes."""
        return method.distance or ("l2" if method.reducer else self.descriptors[method.descriptor].distance)

    def reduction(self, method: Method) -> dict[str, Any]:
        """The settings of `reduction.stage.embedded`."""
        return {
            "dims": method.dims,
            "view": self.view(method),
            "distance": self.descriptors[method.descriptor].distance,
            "function": self.reducers[str(method.reducer)].function,
            "settings": method.reducer_settings,
        }

    def refinement(self, method: Method) -> dict[str, Any]:
        """The settings of `labels.stage.refined`."""
        return method.model_dump(include={"remove_outliers", "attraction", "scale", "sigma", "k", "iterations"})

    def training(self, method: Method) -> dict[str, Any]:
        """The settings of `encoder.stage.train_on` that belong to the method."""
        settings = method.model_dump(include={"width", "regression", "steps"})
        return settings | {"intervals": method.M, "logarithm": self.descriptors[method.descriptor].logarithm}

    def _completed(self, recipe: dict[str, Any], where: str, datasets: Collection[str]) -> Recipe:
        method = validated(_model(recipe), recipe, f"{where}.")
        if not isinstance(method, Method):
            for ingredient in method.ingredients or []:
                require_known(ingredient.descriptor, self.descriptors, "descriptor", where)
            return method
        require_known(method.descriptor, self.descriptors, "descriptor", where)
        for name in method.corpus:
            require_known(name, [*_CORPUS_WORDS, *datasets], "corpus", where)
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


def _with_steps(recipe: dict[str, Any], steps: int | None) -> dict[str, Any]:
    return recipe | {"steps": steps} if steps and _model(recipe) is not Adaptive else recipe


def _with_model(descriptor: Descriptor, model: str) -> Descriptor:
    if model and "model" in descriptor.settings:
        return descriptor.model_copy(update={"settings": descriptor.settings | {"model": model}})
    return descriptor


def _extended(model: type[Model], table: dict[str, Model], entries: Entries, section: str) -> dict[str, Model]:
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


def _variants(name: str, entry: dict[str, Any], recipes: Entries) -> dict[str, dict[str, Any]]:
    """One recipe for each combination in `sweep`, named like `mine-k5-M20`. Reducer settings may be swept too."""
    entry = dict(entry)
    sweep, base = entry.pop("sweep", {}), entry.pop("base", name if name in recipes else None)
    if not isinstance(sweep, dict) or not all(isinstance(values, list) and values for values in sweep.values()):
        raise UserError(f"methods.{name}.sweep must map each key to a list of values")
    if base is not None:
        require_known(str(base), recipes, "base", f"methods.{name}")
    inherited = {} if base is None else recipes[base]
    model, variants = _model(inherited | entry), {}
    for values in product(*sweep.values()):
        changes, label = dict(entry), name
        for key, value in zip(sweep, values, strict=True):
            label += "-" + re.sub(
                r"[^A-Za-z0-9_.-]", "", f"{value}" if key in ("descriptor", "reducer") else f"{key}{value}"
            )
            if model is Method and key not in model.model_fields:
                changes["reducer_settings"] = changes.get("reducer_settings", {}) | {key: value}
            else:
                changes[key] = value
        variants[label] = changes if base is None else _derived(base, inherited, changes)
    return variants


def _derived(base: str, inherited: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in inherited.items() if key != "reducer_settings" or "reducer" not in changes}
    notes = [kept.get("departures"), f"{base} with its {', '.join(changes)} changed" if changes else ""]
    return kept | {"departures": "; ".join(filter(None, notes))} | changes
