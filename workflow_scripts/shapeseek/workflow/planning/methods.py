"""What each method reads on a data set, whether it applies there, and which results it shares with other methods."""

from shapeseek.core.arguments import require_known
from shapeseek.core.digest import digest
from shapeseek.core.errors import UserError
from shapeseek.descriptors.definition import Descriptor
from shapeseek.retrievers.recipes.catalogue import CollectionKind, MethodCatalogue
from shapeseek.retrievers.recipes.schema import LabelledRecipe, PaperRecipe
from shapeseek.retrievers.specs import MapSpec, MethodSpec, NetworkSpec, UnlabelledSpec
from shapeseek.workflow.planning.config import Config
from shapeseek.workflow.planning.datasets import Datasets
from shapeseek.workflow.planning.job import OutputOf

TEST_ONLY = ".test"  # after a descriptor's name: a store without the training shapes, for methods that need none
_CATALOGUE_KEYS = {"vision_model", "settings", "steps", "seeds", "datasets", "descriptors", "reducers", "methods"}


class Methods:
    """The configured methods on the configured data sets."""

    def __init__(self, config: Config, output_of: OutputOf) -> None:
        self.config, self.output_of = config, output_of
        self.catalogue = MethodCatalogue(**config.model_dump(include=_CATALOGUE_KEYS))
        self.datasets = Datasets(config, output_of)
        self._first_with: dict[str, str] = {}  # the first method that has each shared step
        for name in self.catalogue.methods:
            self._first_with.setdefault(self._shared_step(name), name)

    def kind(self, dataset: str) -> CollectionKind:
        """What the config declares about a data set's shapes."""
        declared = self.datasets[dataset]
        return CollectionKind(declared.up, declared.kind == "nonrigid", declared.points)

    def spec(self, dataset: str, method: str) -> MethodSpec:
        """The method as it runs on the data set."""
        return self.catalogue.resolve(method, self.kind(dataset))

    def network_spec(self, dataset: str, method: str) -> NetworkSpec:
        """The same, for a result that only Wang et al.'s method has."""
        if not isinstance(spec := self.spec(dataset, method), NetworkSpec):
            raise UserError(f"{method} trains none of Wang et al.'s networks, so it has no refined labels")
        return spec

    def descriptor(self, name: str) -> Descriptor:
        """The descriptor of a store's name, which may end in `TEST_ONLY`."""
        require_known(name := name.removesuffix(TEST_ONLY), self.catalogue.descriptors, "descriptor")
        return self.catalogue.descriptors[name]

    def descriptor_names(self, dataset: str, method: str) -> list[str]:
        """The config's name of the descriptor of each input."""
        return [item.descriptor for item in self.catalogue.inputs(method, self.kind(dataset))]

    def store_names(self, dataset: str, method: str) -> list[str]:
        """The names of the stores of descriptors that a method reads, one for each input."""
        suffix = TEST_ONLY * isinstance(self.spec(dataset, method), UnlabelledSpec)
        names = self.descriptor_names(dataset, method)
        return [name if self.descriptor(name).file else name + suffix for name in names]

    def why_not_applicable(self, dataset: str, descriptors: list[str]) -> str:
        """Why these descriptors cannot be computed on the data set, or nothing if they can."""
        kind, needed = self.kind(dataset), list(map(self.descriptor, descriptors))
        if kind.points and any(item.needs_surface for item in needed):
            return "it needs a surface, and these are point clouds"
        if not kind.up and any(item.needs_up for item in needed):
            return "it needs upright shapes, and the data set declares no `up` axis"
        return ""

    def corpus(self, dataset: str, method: str) -> dict[str, str]:
        """The data sets that a reducer learns from, each with its split. The scored one gives only training shapes."""
        if not (isinstance(recipe := self.catalogue.recipe(method), PaperRecipe) and recipe.reducer):
            return {}
        own = self.config.extra_corpus if self.datasets[dataset].queries else [dataset]
        words = {"self": own, "generic": [self.config.generic_dataset], "extra": self.config.extra_corpus}
        names = [name for word in recipe.corpus for name in words.get(word, [word])]
        # A validation split stands in for its whole data set, so that the real test shapes play no part.
        names = [dataset if name == self.datasets.whole(dataset) else name for name in names]
        if not names:
            raise UserError(f"{method} has no corpus to learn from on {dataset}; set extra_corpus")
        return {name: "train" if name == dataset else "all" for name in names}

    def checked_corpus(self, dataset: str, method: str) -> list[str]:
        """Those of the corpus that are searched for test shapes.

        That is all of them, unless the method learns classes from the scored set alone. It then takes the official
        training split as it is, like the published results that it is compared with.
        """
        names = list(self.corpus(dataset, method))
        return [] if names == [dataset] and self.spec(dataset, method).needs_labels else names

    def owner(self, method: str) -> str:
        """The first method that has the same embedding, or the same classifier. That step's files bear its name."""
        return self._first_with[self._shared_step(method)]

    def codes_path(self, dataset: str, method: str, seed: int) -> str:
        """The store of a method's codes. They depend on the seed if it trains a network or has a seeded input."""
        method = self.catalogue.for_seed(method, seed)
        rule = "encode" if self.spec(dataset, method).trains_network else "project"
        return self.output_of(f"{rule}.codes", dataset=dataset, method=method, seed=seed)

    def _shared_step(self, method: str) -> str:
        recipe, spec = self.catalogue.recipe(method), self.catalogue.resolve(method, CollectionKind())
        names = [item.descriptor for item in self.catalogue.inputs(method, CollectionKind())]
        if isinstance(recipe, LabelledRecipe):
            return digest([names, recipe.model_dump(exclude={"code", "departures"})])
        if isinstance(recipe, PaperRecipe) and isinstance(spec, MapSpec | NetworkSpec):
            return digest([names, recipe.corpus, spec.embedding, spec.needs_labels])
        return method
