"""A method, spelled out in plain data. An index keeps its own, so later changes to a recipe do not alter it."""

from typing import Any

from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.core.errors import UserError
from shapeseek.index.grades import GRADES, SHELLS
from shapeseek.retrievers.recipes.catalogue import Catalogue
from shapeseek.retrievers.recipes.schema import Adaptive, Labelled, Method
from shapeseek.core.validation import require_known
from shapeseek.reduction.table import REDUCERS

Blueprint = dict[str, Any]


def default_method(has_labels: bool, has_up: bool) -> str:
    return "labelled-two-stage" if has_labels else "unlabelled-upright" if has_up else "unlabelled"


def blueprint_of(catalogue: Catalogue, name: str, up: str | None, nonrigid: bool = False) -> Blueprint:
    name = {known.lower(): known for known in catalogue.methods}.get(name.lower(), name)
    require_known(name, catalogue.methods, "method")
    recipe = catalogue.methods[name]
    ingredients = catalogue.ingredients(recipe, nonrigid, points=False, upright=bool(up))
    names = list(dict.fromkeys([item.descriptor for item in ingredients] + [SHELLS]))
    descriptors = {name: catalogue.descriptors[name] for name in names}
    if not up and any(item.needs_up for item in descriptors.values()):
        raise UserError(f"{name} needs upright shapes: say which axis is up, with --up")
    blueprint = {
        "method": name,
        "ingredients": [item.model_dump(mode="json") for item in ingredients],
        "calls": {name: item.call(up) | {"needs_surface": item.needs_surface} for name, item in descriptors.items()},
        "yardstick": next(name for name in GRADES if name in names),
        **_coder(catalogue, recipe),
    }
    check_functions(blueprint)
    return blueprint


def check_functions(blueprint: Blueprint) -> None:
    """An index may come from anywhere, so it may name only functions that are built in."""
    calls = [item.call() for item in DESCRIPTORS.values()]
    built_in = {None, *(item.function for item in REDUCERS.values()), *_functions(calls)}
    named = {blueprint.get("reduction", {}).get("function"), *_functions(list(blueprint["calls"].values()))}
    if named - built_in or any(call["function"] is None for call in blueprint["calls"].values()):
        raise UserError(f"an index takes only built-in descriptors and reducers, and {blueprint['method']} has others")


def _functions(calls: list[dict[str, Any]]) -> set[str | None]:
    named = {call.get(step) for call in calls for step in ("function", "prepare", "finish")}
    return named | {call["settings"].get("feature") for call in calls}


def _coder(catalogue: Catalogue, recipe: Method | Adaptive | Labelled) -> dict[str, Any]:
    if isinstance(recipe, Adaptive):
        return {"coder": "adaptive", "needs_labels": False} | recipe.model_dump(include={"neighbours", "diffusion"})
    if isinstance(recipe, Labelled):
        return {"coder": "classifier", "needs_labels": True} | recipe.model_dump(include={"code", "epochs", "steps"})
    plain = {"view": catalogue.view(recipe), "levels": recipe.levels, "distance": catalogue.distance(recipe)}
    if recipe.reducer is None:
        return plain | {"coder": "direct", "needs_labels": False}
    learned: Blueprint = plain | {"reduction": catalogue.reduction(recipe), "corpus_size": recipe.corpus_size}
    if recipe.uses_network:
        network = {"refinement": catalogue.refinement(recipe), "training": catalogue.training(recipe)}
        return learned | network | {"coder": "network", "needs_labels": True}
    supervised = ".supervised:" in learned["reduction"]["function"]
    return learned | recipe.model_dump(include={"spread", "ridge"}) | {"coder": "map", "needs_labels": supervised}
