"""The jobs from meshes to codes: for each output, its inputs and exactly the settings that its stage reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shapeseek.datasets.folder_state import file_state
from shapeseek.descriptors.table import PREPARE_MODEL
from shapeseek.core.errors import UserError
from shapeseek.retrievers.recipes.schema import Adaptive, Labelled, Method
from shapeseek.workflow.planning.digest import code_digest, digest
from shapeseek.workflow.planning.methods import Methods

_TEST = ".test"  # after a descriptor's name: a store without the training shapes, for methods that need none


@dataclass(frozen=True)
class Job:
    inputs: dict[str, Any]
    call: dict[str, Any]  # the stage's keyword arguments
    code: str
    watched: list[str] = field(default_factory=list)  # digests of files that are too many to be inputs


class Stages(Methods):
    """Each public method here belongs to the rule of its name, and takes that rule's wildcards."""

    def generate(self, dataset: str) -> Job:
        size = self.datasets[dataset].generate
        if size is None:
            raise UserError(f"{dataset} is not a generated data set")
        return Job({}, size.model_dump(), code_digest("generate"))

    def download_model(self, name: str) -> Job:
        calls = (_model_call(item.call()) for item in self.catalogue.descriptors.values())
        call = next((call for call in calls if call and digest(call) == name), None)
        if call is None:
            raise UserError(f"no descriptor has the model {name}; the target `fetch` downloads them all")
        weights = Path(call["settings"]["model"]).expanduser() / "model.safetensors"
        return Job({}, call, "", [file_state(weights)])

    def model_markers(self, calls: Iterable[dict[str, Any]]) -> list[str]:
        return sorted({f"results/models/{digest(call)}.json" for call in map(_model_call, calls) if call})

    def extract(self, dataset: str, descriptor: str, shard: str, shards: str) -> Job:
        name, facts = descriptor.removesuffix(_TEST), self.datasets[dataset]
        if reason := self._unfit(dataset, name):
            raise UserError(f"the descriptor {name} does not apply to {dataset}: {reason}")
        recipe = self.descriptor(name)
        described, watched = recipe.call(facts.up), [self.datasets.shard_changes(dataset, int(shard))]
        code = code_digest("extract", recipe.function, recipe.prepare, recipe.finish, described["function"])
        call: dict[str, Any] = {"call": described, "device": self.config.device if recipe.finish else "cpu"}
        call |= {"shard": int(shard), "shards": int(shards), "timeout": self.config.shape_timeout, "layout": None}
        call |= {"folder": str(self.datasets.folder(dataset)), "random_pose": bool(facts.randomly_posed)}
        if name != descriptor:
            call["layout"] = self.datasets.layout(dataset, without_training=True)
            watched += [self.datasets.label_changes(dataset), self.datasets.name_changes(dataset)]
        inputs = {"arrival": self.datasets.arrival(dataset), "models": self.model_markers([described])}
        return Job(inputs, call, code, watched)

    def merge(self, dataset: str, descriptor: str) -> Job:
        count, name = self.datasets.shards(dataset), descriptor.removesuffix(_TEST)
        shards = [f"results/{dataset}/shards/{descriptor}/{shard}of{count}.h5" for shard in range(count)]
        call = {"layout": self.datasets.layout(dataset, without_training=name != descriptor), "descriptor": name}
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
        return Job(inputs, self.catalogue.refinement(recipe), code_digest("refine"))

    def train(self, dataset: str, method: str, seed: str) -> Job:
        recipe, common = self.recipe(method), {"seed": int(seed), "device": self.config.device}
        if isinstance(recipe, Labelled):
            inputs, call = self._joined(dataset, method)
            call |= recipe.model_dump(include={"epochs", "steps", "hide_every"})
            return _stage("labelled.stage:train", inputs, call | common, takes_code=True)
        call = self.catalogue.training(self._network_method(method))
        inputs = {"descriptors": self.descriptors_path(dataset, method), "targets": self.targets_path(dataset, method)}
        return _stage("encoder.stage:train_encoder", inputs, call | common, takes_code=True)

    def encode(self, dataset: str, method: str, seed: str) -> Job:
        recipe, inputs = self.recipe(method), {"checkpoint": self.checkpoint_path(dataset, method, seed)}
        if isinstance(recipe, Labelled):
            return _stage("labelled.stage:encode", inputs | self._joined(dataset, method)[0], {"code": recipe.code})
        return _stage(
            "encoder.stage:encode_by_network", inputs | {"descriptors": self.descriptors_path(dataset, method)}, {}
        )

    def project(self, dataset: str, method: str) -> Job:
        if self.is_trained(method):
            raise UserError(f"the codes of {method} depend on the seed: ask for {self.codes_path(dataset, method, 0)}")
        if isinstance(adaptive := self.recipe(method), Adaptive):
            inputs, call = self._joined(dataset, method, _TEST)
            return _stage(
                "adaptive.stage:adapt", inputs, call | adaptive.model_dump(include={"neighbours", "diffusion"})
            )
        recipe, inputs = self.method(method), {"descriptors": self.descriptors_path(dataset, method)}
        call = {"view": self.catalogue.view(recipe), "levels": recipe.levels}
        call["distance"] = self.catalogue.distance(recipe)
        if recipe.reducer is None:
            return _stage("encoder.mapping:encode_directly", inputs, call)
        learning = self.embed(dataset, method)
        inputs |= learning.inputs | {"embedding": self._embedding_path(dataset, method)}
        call |= recipe.model_dump(include={"corpus_size", "spread", "ridge"}) | {"splits": learning.call["splits"]}
        return _stage("encoder.mapping:encode_by_map", inputs, call)

    def export_classes(self, dataset: str) -> Job:
        inputs, call = {"arrival": self.datasets.arrival(dataset)}, {"layout": self.datasets.layout(dataset)}
        return Job(inputs, call, code_digest("export_classes"), [self.datasets.all_changes(dataset)])

    def export_matrix(self, dataset: str, method: str) -> Job:
        inputs = {
            "codes": self.codes_path(dataset, method, self.config.seeds[0]),
            "classes": f"results/{dataset}/test.cla",
        }
        return Job(inputs, {"layout": self.datasets.layout(dataset)}, code_digest("export_matrix"))

    def _joined(self, dataset: str, method: str, suffix: str = "") -> tuple[dict[str, Any], dict[str, Any]]:
        """The inputs and settings that name a method's ingredients."""
        items = self.ingredients(dataset, method)
        names = [item.descriptor + ("" if self.descriptor(item.descriptor).file else suffix) for item in items]
        paths = [f"results/{dataset}/descriptors/{name}.h5" for name in names]
        return {"descriptors": paths}, {"ingredients": [item.model_dump(mode="json") for item in items]}

    def _network_method(self, name: str) -> Method:
        if not self.method(name).uses_network:
            raise UserError(f"{name} trains no network, so it has no labels and no checkpoint")
        return self.method(name)


def _model_call(call: dict[str, Any]) -> dict[str, Any] | None:
    """The part of a descriptor's call that names a pretrained model."""
    if call["prepare"] != PREPARE_MODEL:
        return None
    return {"prepare": PREPARE_MODEL, "settings": {name: call["settings"][name] for name in ("model", "revision")}}


def _stage(function: str, inputs: dict[str, Any], settings: dict[str, Any], takes_code: bool = False) -> Job:
    function = f"shapeseek.{function}"
    code = code_digest("run_stage", function)
    return Job(inputs, {"function": function, "settings": settings | ({"code": code} if takes_code else {})}, code)
