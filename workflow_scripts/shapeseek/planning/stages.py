"""The jobs from meshes to codes: for each output, its inputs and exactly the settings that its stage reads."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shapeseek.datasets.fingerprints import file_state
from shapeseek.errors import UserError
from shapeseek.methods.catalogue import Catalogue
from shapeseek.methods.recipes import Descriptor, Method
from shapeseek.planning.config import Config
from shapeseek.planning.datasets import Datasets
from shapeseek.planning.digest import code_digest, digest
from shapeseek.planning.validation import require_known

_REFINEMENT = {"remove_outliers", "attraction", "scale", "sigma", "k", "iterations"}


@dataclass(frozen=True)
class Job:
    inputs: dict[str, Any]
    call: dict[str, Any]  # the stage's keyword arguments
    code: str
    watched: list[str] = field(default_factory=list)  # digests of files that are too many to be inputs


class Stages:
    """Each public method that returns a `Job` belongs to the rule of its name, and takes that rule's wildcards."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.catalogue = Catalogue.of(config)
        self.datasets = Datasets(config)
        # Methods that differ only in later stages share an embedding, named after the first of them.
        self._embedding_of: dict[str, str] = {}
        first_with: dict[str, str] = {}
        for name, method in self.catalogue.methods.items():
            if method.reducer:
                key = digest([method.descriptor, method.corpus, self._reduction(method)])
                self._embedding_of[name] = first_with.setdefault(key, name)

    def method(self, name: str) -> Method:
        require_known(name, self.catalogue.methods, "method")
        return self.catalogue.methods[name]

    def descriptor(self, name: str) -> Descriptor:
        require_known(name, self.catalogue.descriptors, "descriptor")
        return self.catalogue.descriptors[name]

    def applies(self, dataset: str, method: str) -> bool:
        return not (self.datasets[dataset].points and self.descriptor(self.method(method).descriptor).needs_surface)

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
        return f"results/{dataset}/checkpoints/{method}/seed{seed}.safetensors"

    def codes_path(self, dataset: str, method: str, seed: int) -> str:
        """Only a network depends on the seed."""
        return f"results/{dataset}/codes/{method}{f'/seed{seed}' if self.method(method).uses_network else ''}.h5"

    def generate(self, dataset: str) -> Job:
        size = self.datasets[dataset].generate
        if size is None:
            raise UserError(f"{dataset} is not a generated data set")
        return Job({}, size.model_dump(), code_digest("generate"))

    def extract(self, dataset: str, descriptor: str, shard: str, shards: str) -> Job:
        recipe = self.descriptor(descriptor)
        if recipe.needs_surface and self.datasets[dataset].points:
            raise UserError(f"{descriptor} needs a surface, and {dataset} holds point clouds")
        call = recipe.call() | {"shard": int(shard), "shards": int(shards), "timeout": self.config.shape_timeout}
        return Job(
            {"arrival": self.datasets.arrival(dataset)},
            call | {"folder": str(self.datasets.folder(dataset))},
            code_digest("extract", recipe.function, recipe.call()["function"]),
            [self.datasets.shard_changes(dataset, int(shard))],
        )

    def merge(self, dataset: str, descriptor: str) -> Job:
        count = self.datasets.shards(dataset)
        shards = [f"results/{dataset}/shards/{descriptor}/{shard}of{count}.h5" for shard in range(count)]
        call = {"layout": self.datasets.layout(dataset), "descriptor": descriptor}
        self.descriptor(descriptor)
        return Job({"shards": shards}, call, code_digest("merge"), [self.datasets.label_changes(dataset)])

    def import_descriptors(self, dataset: str, descriptor: str) -> Job:
        file = Path(str(self.descriptor(descriptor).file).replace("{dataset}", dataset)).expanduser()
        if not file.is_file():
            raise UserError(f"{file}: no such file, yet the config names it as descriptors.{descriptor}.file")
        return Job(
            {"arrival": self.datasets.arrival(dataset)},
            {"file": str(file), "layout": self.datasets.layout(dataset), "descriptor": descriptor},
            code_digest("import_descriptors"),
            [file_state(file), self.datasets.all_changes(dataset)],
        )

    def embed(self, dataset: str, method: str) -> Job:
        recipe = self.method(method)
        if recipe.reducer is None:
            raise UserError(f"{method} has no reducer, so it has no embedding")
        corpus, call = self.corpus(dataset, method), self._reduction(recipe)
        inputs = {"corpus": [self.descriptors_path(name, method) for name in corpus]}
        return Job(inputs, call | {"splits": list(corpus.values())}, code_digest("embed", call["function"]))

    def refine(self, dataset: str, method: str) -> Job:
        recipe = self._network_method(method)
        inputs = {"embedding": self._embedding_path(dataset, method)}
        return Job(inputs, recipe.model_dump(include=_REFINEMENT), code_digest("refine"))

    def train(self, dataset: str, method: str, seed: str) -> Job:
        recipe = self._network_method(method)
        call = recipe.model_dump(include={"width", "regression", "steps"})
        call |= {"intervals": recipe.M, "seed": int(seed), "device": self.config.device}
        call["logarithm"] = self.descriptor(recipe.descriptor).logarithm
        inputs = {"descriptors": self.descriptors_path(dataset, method), "targets": self.targets_path(dataset, method)}
        return Job(inputs, call, code_digest("train"))

    def encode(self, dataset: str, method: str, seed: str) -> Job:
        inputs = {
            "descriptors": self.descriptors_path(dataset, method),
            "checkpoint": self.checkpoint_path(dataset, method, seed),
        }
        return Job(inputs, {}, code_digest("encode"))

    def project(self, dataset: str, method: str) -> Job:
        recipe = self.method(method)
        if recipe.uses_network:
            raise UserError(f"the codes of {method} depend on the seed: ask for {self.codes_path(dataset, method, 0)}")
        inputs: dict[str, Any] = {"descriptors": self.descriptors_path(dataset, method)}
        usual = "l2" if recipe.reducer else self.descriptor(recipe.descriptor).distance
        call = {"view": self._view(recipe), "levels": recipe.levels, "distance": recipe.distance or usual}
        if recipe.reducer:
            learning = self.embed(dataset, method)
            inputs |= learning.inputs | {"embedding": self._embedding_path(dataset, method)}
            call |= recipe.model_dump(include={"corpus_size", "spread", "ridge"}) | {"splits": learning.call["splits"]}
        return Job(inputs, call, code_digest("project"))

    def export_classes(self, dataset: str) -> Job:
        inputs, call = {"arrival": self.datasets.arrival(dataset)}, {"layout": self.datasets.layout(dataset)}
        return Job(inputs, call, code_digest("export_classes"), [self.datasets.all_changes(dataset)])

    def export_matrix(self, dataset: str, method: str) -> Job:
        inputs = {
            "codes": self.codes_path(dataset, method, self.config.seeds[0]),
            "classes": f"results/{dataset}/test.cla",
        }
        return Job(inputs, {"layout": self.datasets.layout(dataset)}, code_digest("export_matrix"))

    def _network_method(self, name: str) -> Method:
        if not self.method(name).uses_network:
            raise UserError(f"{name} trains no network, so it has no labels and no checkpoint")
        return self.method(name)

    def _embedding_path(self, dataset: str, method: str) -> str:
        return f"results/{dataset}/embeddings/{self._embedding_of[method]}.h5"

    def _view(self, method: Method) -> dict[str, bool]:
        descriptor = self.descriptor(method.descriptor)
        return descriptor.model_dump(include={"multiresolution", "standardise"}) | {
            "square_root": method.square_root,
            "unit_length": descriptor.distance == "cosine" and method.reducer is not None,
        }

    def _reduction(self, method: Method) -> dict[str, Any]:
        return method.model_dump(include={"dims", "corpus_size"}) | {
            "view": self._view(method),
            "distance": self.descriptor(method.descriptor).distance,
            "function": self.catalogue.reducers[str(method.reducer)].function,
            "settings": method.reducer_settings,
        }
