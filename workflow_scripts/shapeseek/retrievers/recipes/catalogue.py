"""The built-in descriptors, reducers and methods, joined with those of the configuration."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from shapeseek.core.arguments import require_known
from shapeseek.core.errors import UserError
from shapeseek.core.validation import overridden
from shapeseek.descriptors.definition import Descriptor
from shapeseek.descriptors.table import DESCRIPTORS, spec_of
from shapeseek.reduction.table import REDUCERS, Reducer
from shapeseek.retrievers import specs
from shapeseek.retrievers.recipes import kobayashi, own, wang
from shapeseek.retrievers.recipes.entries import Entries, extended
from shapeseek.retrievers.recipes.keys import descriptors_of
from shapeseek.retrievers.recipes.schema import InputRecipe, LabelledRecipe, PaperRecipe, Recipe, UnlabelledRecipe
from shapeseek.retrievers.recipes.variants import VariantReader, name_part

_CORPUS_WORDS = ("self", "generic", "extra")
_NONE: Entries = {}
_SEED = "{seed}"  # in the file name of an imported descriptor


@dataclass(frozen=True)
class CollectionKind:
    """What is known of a collection's shapes that decides which descriptors a method reads."""

    up: str | None = None  # the axis on which all of them stand upright
    nonrigid: bool = False
    points: bool = False  # they are point clouds


class MethodCatalogue:
    """All that can be named. The arguments are the configuration's keys; without any, it holds what is built in."""

    def __init__(
        self,
        *,
        vision_model: str = "",
        settings: str = "quick",
        steps: int | None = None,
        seeds: Collection[int] = (),
        datasets: Collection[str] = (),
        descriptors: Entries = _NONE,
        reducers: Entries = _NONE,
        methods: Entries = _NONE,
    ) -> None:
        built_in = {name: item.configured(model=vision_model) for name, item in DESCRIPTORS.items()}
        self.descriptors = extended(Descriptor, built_in, descriptors, "descriptors")
        self.reducers = extended(Reducer, REDUCERS, reducers, "reducers")
        self.variants: list[str] = []  # the methods that the configuration adds or changes
        recipes: dict[str, Recipe] = {**wang.recipes(settings == "paper"), **kobayashi.recipes(), **own.recipes()}
        recipes = {name: _with_steps(recipe, steps) for name, recipe in recipes.items()}
        self.sweeps: dict[str, list[str]] = {}  # the methods of each entry that has a sweep
        reader = VariantReader(self.descriptors, self.reducers, steps)
        for name, entry in methods.items():
            for label, recipe in reader.read(name, entry, recipes).items():
                recipes[label] = _with_steps(recipe, getattr(recipe, "steps", None) or steps)
                self.variants.append(label)
                if entry.get("sweep"):
                    self.sweeps.setdefault(name, []).append(label)
        self.methods = {name: self._completed(item, f"methods.{name}", datasets) for name, item in recipes.items()}
        # For each method, the descriptors that stand in for those that its recipe names.
        self._stand_ins = {name: self._with_changed_settings(name) for name in self.methods}
        for name in [name for name in self.methods if self.has_seeded_input(name)]:
            for seed in seeds:
                self._add_seeded(name, seed)

    def has_seeded_input(self, name: str) -> bool:
        """Whether a method reads an imported descriptor that has one file for each seed."""
        return any(_SEED in (self.descriptors[item].file or "") for item in self._stand_ins[name].values())

    def for_seed(self, name: str, seed: int) -> str:
        """The method that gives this one's codes for a seed: itself, unless it has a seeded input."""
        self.recipe(name)
        return f"{name}.seed{seed}" if self.has_seeded_input(name) else name

    def recipe(self, name: str) -> Recipe:
        """The recipe of a method, with all the settings of its reducer."""
        require_known(name, self.methods, "method")
        return self.methods[name]

    def inputs(self, name: str, kind: CollectionKind) -> list[InputRecipe]:
        """What a method reads. On point clouds, one that joins descriptors does without those that need a surface."""
        recipe = self.recipe(name)
        if isinstance(recipe, PaperRecipe):
            named = [InputRecipe(descriptor=recipe.descriptor)]
        else:
            named = recipe.inputs or own.classifier_inputs(kind.nonrigid, kind.points, bool(kind.up))
        stand_in = self._stand_ins[name].get
        inputs = [item.model_copy(update={"descriptor": stand_in(item.descriptor, item.descriptor)}) for item in named]
        usable = [item for item in inputs if not self.descriptors[item.descriptor].needs_surface]
        return usable if kind.points and usable else inputs

    def resolve(self, name: str, kind: CollectionKind) -> specs.MethodSpec:
        """The method as it runs on this kind of collection. The workflow and the index both get their specs here."""
        recipe, inputs = self.recipe(name), tuple(self._input_spec(item, kind) for item in self.inputs(name, kind))
        if isinstance(recipe, UnlabelledRecipe):
            return specs.UnlabelledSpec(name, inputs, recipe.neighbours, recipe.diffusion)
        if isinstance(recipe, LabelledRecipe):
            length = recipe.epochs, recipe.steps
            return specs.LabelledSpec(name, inputs, recipe.code, *length, recipe.hide_every, recipe.learning_rate)
        descriptor = self.descriptors[recipe.descriptor]
        if recipe.logarithm:  # a scale becomes an offset, which only a Euclidean distance treats as such
            descriptor = replace(descriptor, distance="l2", logarithm=True)
        unit_length = descriptor.distance == "cosine" and recipe.reducer is not None
        scaling = specs.ScalingSpec(
            descriptor.multiresolution, recipe.square_root, descriptor.standardise, unit_length, recipe.logarithm
        )
        if recipe.reducer is None:
            return specs.PlainSpec(name, inputs, scaling, recipe.levels, recipe.distance or descriptor.distance)
        reducer = self.reducers[recipe.reducer]
        reduction = reducer.name, recipe.reducer_settings, recipe.dims, scaling, descriptor.distance
        embedding = specs.EmbeddingSpec(*reduction, recipe.corpus_size, reducer.supervised)
        if not recipe.uses_network:
            distance = recipe.distance or "l2"
            return specs.MapSpec(name, inputs, embedding, recipe.levels, distance, recipe.spread, recipe.ridge)
        targets = specs.TargetSpec(**recipe.model_dump(include=set(specs.TargetSpec.__struct_fields__)))
        training = recipe.width, recipe.M, recipe.regression, descriptor.logarithm, recipe.steps, recipe.learning_rate
        return specs.NetworkSpec(name, inputs, embedding, targets, *training)

    def _with_changed_settings(self, name: str) -> dict[str, str]:
        """Declare a descriptor for each one whose settings the method changes. It is named like `shapedna-count20`."""
        recipe, stand_ins = self.methods[name], {}
        for original in descriptors_of(recipe):
            base, changes = self.descriptors[original], recipe.descriptor_settings.get(original, {})
            settings = overridden(base.settings, changes, f"methods.{name}.{original}")
            words = [name_part(f"{key}{value}") for key, value in settings.items() if value != base.settings[key]]
            label = stand_ins[original] = "-".join([original, *words])
            if self.descriptors.setdefault(label, changed := replace(base, settings=settings)) != changed:
                raise UserError(f"methods.{name} needs the name {label} for its descriptor; rename descriptors.{label}")
        return stand_ins

    def _add_seeded(self, name: str, seed: int) -> None:
        """Declare the method `name.seed0`, which reads the files of that seed through descriptors `mine.seed0`."""
        stand_ins = dict(self._stand_ins[name])
        for original, label in self._stand_ins[name].items():
            if _SEED in (file := self.descriptors[label].file or ""):
                seeded = stand_ins[original] = f"{label}.seed{seed}"
                self.descriptors[seeded] = replace(self.descriptors[label], file=file.replace(_SEED, str(seed)))
        label = self.for_seed(name, seed)
        self.methods[label], self._stand_ins[label] = self.methods[name], stand_ins

    def _input_spec(self, item: InputRecipe, kind: CollectionKind) -> specs.InputSpec:
        descriptor = spec_of(item.descriptor, self.descriptors[item.descriptor].configured(kind.up))
        return specs.InputSpec(descriptor, **item.model_dump(exclude={"descriptor"}))

    def _completed(self, recipe: Recipe, where: str, datasets: Collection[str]) -> Recipe:
        """Check the names in a recipe, and give it the settings of its reducer that it leaves out."""
        if not isinstance(recipe, PaperRecipe):
            if isinstance(recipe, UnlabelledRecipe) and recipe.inputs is None:
                raise UserError(f"{where}.ingredients: a method without labels must list its descriptors")
            return recipe
        for name in recipe.corpus:
            require_known(name, [*_CORPUS_WORDS, *datasets], "corpus", where)
        multiresolution = self.descriptors[recipe.descriptor].multiresolution
        if recipe.levels and not multiresolution:
            raise UserError(f"{where}.levels needs a multiresolution descriptor")
        if recipe.reducer is None:
            return recipe
        needs_map = multiresolution or recipe.corpus != ["self"] or recipe.distance not in (None, "l2")
        if recipe.uses_network and needs_map:
            raise UserError(f"{where}: several resolutions, another corpus or distance need `encoder: map`")
        defaults = self.reducers[recipe.reducer].settings
        settings = overridden(defaults, recipe.reducer_settings, f"{where}.reducer_settings")
        return recipe.changed(reducer_settings=settings)


def _with_steps(recipe: Recipe, steps: int | None) -> Recipe:
    return recipe.changed(steps=steps) if steps and not isinstance(recipe, UnlabelledRecipe) else recipe
