"""Reading an entry under `methods`: its base, its own keys and its sweep."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import product
from typing import Any

from shapeseek.core.arguments import require_known
from shapeseek.core.errors import UserError
from shapeseek.core.validation import keys_of, validated
from shapeseek.descriptors.definition import Descriptor
from shapeseek.reduction.table import Reducer
from shapeseek.retrievers.recipes.keys import METHOD, Route, descriptors_of, matching, routes, shortest_names
from shapeseek.retrievers.recipes.schema import LabelledRecipe, PaperRecipe, Recipe, UnlabelledRecipe

Fields = Mapping[str, Any]  # keys and their values as YAML gives them, before they are validated
_KINDS: dict[str, type[Recipe]] = {"adaptive": UnlabelledRecipe, "classifier": LabelledRecipe}  # by `encoder`
_STAGES = ("encoder", "descriptor", "reducer", "ingredients")  # these keys decide which stages a method has
_SWITCHES = ("attraction", "regression", "diffusion", "steps")  # each of these can leave other keys unread
# The recipe or the catalogue checks these, where an entry sets them.
_ALWAYS_ALLOWED = {"departures", "encoder", "reducer_settings", "distance", "corpus", "levels"}


@dataclass(frozen=True)
class VariantReader:
    """Turns entries into recipes. `steps` is the config's key of that name, which holds for every network."""

    descriptors: Mapping[str, Descriptor]
    reducers: Mapping[str, Reducer]
    steps: int | None = None

    def read(self, name: str, entry: Fields, recipes: Mapping[str, Recipe]) -> dict[str, Recipe]:
        """One recipe for each combination in the entry's `sweep`, named like `mine-k5-M20`.

        A combination that does not read one of the swept keys is made only once, and has no word for it in its name.
        """
        entry, where = dict(entry), f"methods.{name}"
        sweep, base = entry.pop("sweep", {}), entry.pop("base", name if name in recipes else None)
        if not isinstance(sweep, dict) or not all(isinstance(values, list) and values for values in sweep.values()):
            raise UserError(f"{where}.sweep must map each key to a list of values")
        for key, values in sweep.items():
            if len({_word(key, value) for value in values}) < len(values):
                raise UserError(f"{where}.sweep.{key}: two of its values would give the same name")
        inherited: Fields = {}
        if base is not None:
            require_known(str(base), recipes, "base", where)
            inherited = recipes[base].model_dump(by_alias=True, exclude_unset=True) | {"encoder": recipes[base].encoder}
        found, unread, readable = {}, {*sweep, *entry.keys() - _ALWAYS_ALLOWED}, list[str]()
        for values in product(*sweep.values()):
            swept = dict(zip(sweep, values, strict=True))
            given = {"steps": self.steps, **inherited, **entry, **swept}
            known = self._routes(given, (*_STAGES, *_SWITCHES), where)
            readable += shortest_names(known)
            # A key of the entry itself may wait for a switch, which an entry that inherits from this one turns on.
            fixed = _fixed_routes(entry, self._routes(given, _STAGES, where), where)
            chosen = {key: route for key in swept if (route := _route(str(key), known, f"{where}.sweep"))}
            unread -= {*chosen, *(fixed.keys() - sweep.keys())}
            fields = {**inherited, **({"reducer_settings": {}} if "reducer" in entry | swept else {})}
            fields |= {key: entry[key] for key in entry.keys() & _ALWAYS_ALLOWED}
            for key, route in (fixed | chosen).items():
                fields = _with_value(fields, route, (entry | swept)[key])
            if base is not None and (changed := [*entry, *chosen]) and "departures" not in entry:
                notes = [fields.get("departures"), f"{base} with its {', '.join(changed)} changed"]
                fields["departures"] = "; ".join(filter(None, notes))
            label = "-".join([name, *(_word(key, swept[key]) for key in chosen)])
            found[label] = validated(_kind(given), fields, f"methods.{label}.")
        if unread:
            key = min(unread, key=str)
            raise UserError(_nothing_reads(str(key), where + ".sweep" * (key in sweep), readable))
        return found

    def _routes(self, fields: Fields, deciding: tuple[str, ...], where: str) -> list[Route]:
        """The keys that a method with these fields reads, as far as the `deciding` ones among them tell."""
        kind = _kind(fields)
        recipe = validated(
            kind, {key: fields[key] for key in keys_of(kind) if key in deciding and key in fields}, f"{where}."
        )
        for name in descriptors_of(recipe):
            require_known(name, self.descriptors, "descriptor", where)
        if isinstance(recipe, PaperRecipe) and recipe.reducer:
            require_known(recipe.reducer, self.reducers, "reducer", where)
        return routes(recipe, self.descriptors, self.reducers)


def name_part(text: object) -> str:
    """The text without any character that the name of a method or a descriptor may not have."""
    return re.sub(r"[^A-Za-z0-9_.-]", "", str(text))


def _kind(fields: Fields) -> type[Recipe]:
    return _KINDS.get(str(fields.get("encoder")), PaperRecipe)


def _fixed_routes(entry: Fields, known: list[Route], where: str) -> dict[str, Route]:
    """Outside a sweep, a key that the recipe itself reads means that one, even if a stage has one of the same name."""
    own = {key: Route(METHOD, key) for key in entry if Route(METHOD, key) in known}
    found = {key: own.get(key) or _route(str(key), known, where) for key in entry if key not in _ALWAYS_ALLOWED}
    return {key: route for key, route in found.items() if route}


def _route(key: str, known: list[Route], where: str) -> Route | None:
    if len(found := matching(key, known)) > 1:
        raise UserError(f"{where}.{key} could mean several things; write {' or '.join(map(str, found))}")
    return found[0] if found else None


def _with_value(fields: Fields, route: Route, value: object) -> dict[str, Any]:
    if route.is_reducer:
        return {**fields, "reducer_settings": {**fields.get("reducer_settings", {}), route.key: value}}
    if route.stage == METHOD:
        return {**fields, route.key: value}
    settings = dict(fields.get("descriptor_settings", {}))
    settings[route.stage] = {**settings.get(route.stage, {}), route.key: value}
    return {**fields, "descriptor_settings": settings}


def _word(key: str, value: object) -> str:
    return name_part(value if key in ("descriptor", "reducer") else f"{key}{value}")


def _nothing_reads(key: str, where: str, readable: list[str]) -> str:
    hint = "".join(f" Did you mean {name!r}?" for name in get_close_matches(key, readable, 1, 0.75))
    keys = ", ".join(dict.fromkeys(readable))
    return f"this method does not read {key!r} in {where}.{hint} These keys can be set or swept: {keys}"
