"""Which keys a method reads, and to which of its stages each one goes.

A key that nothing reads would give equal rows in a sweep, from which a reader concludes that it does not matter.
"""

from collections.abc import Mapping
from typing import NamedTuple

from shapeseek.descriptors.definition import Descriptor
from shapeseek.reduction.table import Reducer
from shapeseek.retrievers.recipes import own
from shapeseek.retrievers.recipes.schema import LabelledRecipe, PaperRecipe, Recipe, UnlabelledRecipe

METHOD = "method"  # the stage of the keys that stand in the recipe itself


class Route(NamedTuple):
    """Where a key goes: to the recipe, or to the settings of the reducer or descriptor that `stage` names."""

    stage: str
    key: str
    is_reducer: bool = False

    def __str__(self) -> str:
        return f"{self.stage}.{self.key}"


def routes(recipe: Recipe, descriptors: Mapping[str, Descriptor], reducers: Mapping[str, Reducer]) -> list[Route]:
    """Every key whose value changes the method's codes. Its descriptors and its reducer must be known."""
    found = []
    if isinstance(recipe, PaperRecipe):
        reducer = reducers[recipe.reducer] if recipe.reducer else None
        keys = _paper_keys(recipe, descriptors[recipe.descriptor], reducer)
        found += [Route(str(recipe.reducer), key, True) for key in (reducer.settings if reducer else ())]
    elif isinstance(recipe, UnlabelledRecipe):
        keys = ["ingredients", "diffusion", *["neighbours"] * (recipe.diffusion > 0)]
    else:
        keys = ["ingredients", "code", "steps", *["epochs"] * (not recipe.steps), "learning_rate", "hide_every"]
    for name in descriptors_of(recipe):
        from_dataset = {"up"} if descriptors[name].needs_up else set()
        found += [Route(name, key) for key in descriptors[name].settings if key not in from_dataset]
    return [*found, *(Route(METHOD, key) for key in keys)]


def descriptors_of(recipe: Recipe) -> list[str]:
    """The names of the descriptors that a method reads on any kind of collection."""
    if isinstance(recipe, PaperRecipe):
        return [recipe.descriptor]
    inputs = own.ALL_CLASSIFIER_INPUTS if isinstance(recipe, LabelledRecipe) and not recipe.inputs else recipe.inputs
    return list(dict.fromkeys(item.descriptor for item in inputs or ()))


def matching(name: str, known: list[Route]) -> list[Route]:
    """The routes that a key may mean. `stage.key` names just one, and `rbf_ridge` that of an RBF map."""
    name = {"rbf_ridge": f"{METHOD}.ridge", "rbf_spread": f"{METHOD}.spread"}.get(name, name)
    found = [route for route in known if name in (route.key, str(route))]
    # A reducer's own ridge defines the method, and that of the RBF map after it is only a regularisation.
    return [route for route in found if route.is_reducer] or found if name == "ridge" else found


def shortest_names(known: list[Route]) -> list[str]:
    """For each route, the shortest name that means only that one."""
    return [route.key if matching(route.key, known) == [route] else str(route) for route in known]


def _paper_keys(recipe: PaperRecipe, descriptor: Descriptor, reducer: Reducer | None) -> list[str]:
    keys = ["descriptor", "reducer", "square_root", "logarithm"]
    if not recipe.uses_network:
        keys += ["distance", *["levels"] * descriptor.multiresolution]
    if reducer is None:
        return keys
    keys += ["encoder", "reducer_settings", "dims", "corpus_size"]
    if not recipe.uses_network:
        return [*keys, "corpus", *["spread", "ridge"] * (not reducer.linear)]
    keys += ["remove_outliers", "attraction", *["scale", "sigma", "k", "iterations", "span"] * recipe.attraction]
    return [*keys, "regression", *["M"] * (not recipe.regression), "steps", "width", "learning_rate"]
