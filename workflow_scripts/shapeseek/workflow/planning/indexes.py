"""The jobs that turn a data set into an index for `shapeseek query`."""

from dataclasses import asdict
from typing import Any

from shapeseek.datasets.labels import FOLDERS
from shapeseek.core.errors import UserError
from shapeseek.index.blueprint import blueprint_of
from shapeseek.index.settings import Settings
from shapeseek.workflow.planning.digest import code_digest
from shapeseek.workflow.planning.stages import Job, Stages


class Indexes:
    """Each public method here belongs to the rule of its name, and takes that rule's wildcards."""

    def __init__(self, stages: Stages) -> None:
        self._stages, self._datasets = stages, stages.datasets

    def describe_for_index(self, dataset: str, method: str, shard: str, shards: str) -> Job:
        call: dict[str, Any] = self._call(dataset, method) | {"shard": int(shard), "shards": int(shards)}
        calls = call["settings"]["blueprint"]["calls"].values()
        functions = [item[step] for item in calls for step in ("function", "prepare", "finish")]
        functions += [item["settings"].get("feature") for item in calls]
        inputs = {"arrival": self._datasets.arrival(dataset), "models": self._stages.model_markers(calls)}
        watched = [self._datasets.shard_changes(dataset, int(shard), every_format=True)]
        return Job(inputs, call, code_digest("describe_for_index", *functions), watched)

    def index(self, dataset: str, method: str) -> Job:
        count = self._datasets.shards(dataset)
        shards = [f"results/{dataset}/shards/index-{method}/{shard}of{count}.sqlite" for shard in range(count)]
        coders = (f"shapeseek.index.coders.{name}:fit" for name in ("adaptive", "classifier", "papers"))
        watched = [self._datasets.label_changes(dataset)]
        return Job({"shards": shards}, self._call(dataset, method), code_digest("index", *coders), watched)

    def has_model(self, dataset: str, method: str, **_: str) -> bool:
        return any(item["finish"] for item in self._call(dataset, method)["settings"]["blueprint"]["calls"].values())

    def _call(self, dataset: str, method: str) -> dict[str, Any]:
        facts, config = self._datasets[dataset], self._stages.config
        if facts.randomly_posed:
            raise UserError(f"{dataset} has no files of its own; index {facts.randomly_posed} instead")
        blueprint = blueprint_of(self._stages.catalogue, method, facts.up, facts.kind == "nonrigid")
        classes = facts.classes.get("train") or facts.classes.get("all")
        labels = (f"./{classes}" if classes else FOLDERS) if blueprint["needs_labels"] else None
        settings = asdict(Settings(blueprint, method, labels, facts.up, facts.units))
        effort = {"timeout": config.shape_timeout, "device": config.device}
        return {"folder": str(self._datasets.folder(dataset)), "settings": settings, "effort": effort}
