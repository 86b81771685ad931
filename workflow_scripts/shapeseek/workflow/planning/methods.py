"""What each method reads on a data set, whether it applies there, and where its files go."""

from typing import Any

from shapeseek.core.errors import UserError
from shapeseek.retrievers.recipes.catalogue import Catalogue
from shapeseek.retrievers.recipes.schema import Descriptor, Ingredient, Labelled, Method, Recipe
from shapeseek.workflow.planning.config import Config
from shapeseek.workflow.planning.datasets import Datasets
from shapeseek.workflow.planning.digest import digest
from shapeseek.core.validation import require_known

_CATALOGUE_KEYS = {"vision_model", "settings", "steps", "datasets", "descriptors", "reducers", "methods"}


class Methods:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.catalogue = Catalogue(**config.model_dump(include=_CATALOGUE_KEYS))
        self.datasets = Datasets(config)
        # Methods that differ only in later stages share an embedding or a classifier, named after the first of them.
        self._owner: dict[str, str] = {}
        first_with: dict[str, str] = {}
        for name, recipe in self.catalogue.methods.items():
            if isinstance(recipe, Labelled):
                self._owner[name] = first_with.setdefault(
                    digest(recipe.model_dump(exclude={"code", "departures"})), name
                )
            elif isinstance(recipe, Method) and recipe.reducer:
                key = digest([recipe.descriptor, recipe.corpus, self._reduction(recipe)])
                self._owner[name] = first_with.setdefault(key, name)

    def recipe(self, name: str) -> Recipe:
        require_known(name, self.catalogue.methods, "method")
        return self.catalogue.methods[name]

    def method(self, name: str) -> Method:
        """A recipe of the papers' kind: one descriptor, and perhaps a reducer."""
        recipe = self.recipe(name)
        if not isinstance(recipe, Method):
            raise UserError(f"{name} has no reducer, so it has no embedding and no refined labels")
        return recipe

    def is_trained(self, name: str) -> bool:
        """Whether it learns labels with a network. Only then does it depend on the seed."""
        recipe = self.recipe(name)
        return recipe.uses_network if isinstance(recipe, Method) else isinstance(recipe, Labelled)

    def ingredients(self, dataset: str, method: str) -> list[Ingredient]:
        facts = self.datasets[dataset]
        return self.catalogue.ingredients(self.recipe(method), facts.kind == "nonrigid", facts.points, bool(facts.up))

    def descriptor(self, name: str) -> Descriptor:
        require_known(name, self.catalogue.descriptors, "descriptor")
        return self.catalogue.descriptors[name]

    def obstacle(self, dataset: str, method: str) -> str:
        """Why the method does not apply to the data set, or nothing if it does."""
        reasons = (self._unfit(dataset, item.descriptor) for item in self.ingredients(dataset, method))
        return next(filter(None, reasons), "")

    def corpus(self, dataset: str, method: str) -> dict[str, str]:
        """The split that each data set gives to learning. The scored one gives only its training shapes."""
        own = self.config.extra_corpus if self.datasets[dataset].queries else [dataset]
        words = {"self": own, "generic": [self.config.generic_dataset], "extra": self.config.extra_corpus}
        names = [name for word in self.method(method).corpus for name in words.get(word, [word])]
        if not names:
            raise UserError(f"{method} has no corpus to learn from on {dataset}; set extra_corpus")
        return {name: "train" if name == dataset else "all" for name in names}

    def descriptors_path(self, dataset: str, method: str) -> str:
        return f"results/{dataset}/descriptors/{self.method(method).descriptor}.h5"

    def targets_path(self, dataset: str, method: str) -> str:
        return f"results/{dataset}/labels/{method}.h5"

    def checkpoint_path(self, dataset: str, method: str, seed: int | str) -> str:
        owner = self._owner[method] if isinstance(self.recipe(method), Labelled) else method
        return f"results/{dataset}/checkpoints/{owner}/seed{seed}.safetensors"

    def codes_path(self, dataset: str, method: str, seed: int) -> str:
        return f"results/{dataset}/codes/{method}{f'/seed{seed}' if self.is_trained(method) else ''}.h5"

    def _unfit(self, dataset: str, descriptor: str) -> str:
        facts, recipe = self.datasets[dataset], self.descriptor(descriptor)
        if recipe.needs_surface and facts.points:
            return "it needs a surface, and these are point clouds"
        return (
            "it needs upright shapes, and the data set declares no `up` axis"
            if recipe.needs_up and not facts.up
            else ""
        )

    def _embedding_path(self, dataset: str, method: str) -> str:
        return f"results/{dataset}/embeddings/{self._owner[method]}.h5"

    def _reduction(self, method: Method) -> dict[str, Any]:
        return self.catalogue.reduction(method) | {"corpus_size": method.corpus_size}
