"""The jobs that turn a data set into an index for `shapeseek query`."""

from msgspec.structs import replace

from shapeseek.core.errors import UserError
from shapeseek.datasets.labels import FOLDERS
from shapeseek.descriptors.definition import Descriptor
from shapeseek.index.methods import settings_for
from shapeseek.index.settings import IndexSettings
from shapeseek.reduction.table import function_of
from shapeseek.retrievers.specs import MapSpec, NetworkSpec
from shapeseek.workflow.planning.job import Job
from shapeseek.workflow.planning.stages import Stages


class Indexes:
    """Each method that returns a `Job` plans the rule of its name, and takes that rule's wildcards."""

    def __init__(self, stages: Stages) -> None:
        self._stages, self._datasets = stages, stages.datasets

    def describe_for_index(self, dataset: str, method: str, shard: str, shards: str) -> Job:
        """Describe one shard of the folder's files."""
        settings = self._arguments(dataset, method) | {"shard": (int(shard), int(shards))}
        functions = [function for item in self.descriptors(dataset, method) for function in item.functions]
        watched = [self._datasets.shard_changes(dataset, int(shard), every_format=True)]
        return Job("jobs.index_shards:describe_shard", settings, functions, watched)

    def index(self, dataset: str, method: str) -> Job:
        """Fit the method to the described shards."""
        spec = self._settings(dataset, method).for_meshes
        reducers = [function_of(spec.embedding.reducer)] if isinstance(spec, MapSpec | NetworkSpec) else []
        functions, watched = [spec.implementation, *reducers], [self._datasets.label_changes(dataset)]
        return Job("jobs.indexing:join_shards", self._arguments(dataset, method), functions, watched)

    def descriptors(self, dataset: str, method: str, **_: str) -> list[Descriptor]:
        """All that the index computes for each shape."""
        settings = self._settings(dataset, method)
        return list(map(settings.descriptor, settings.descriptors.values()))

    def trains_network(self, dataset: str, method: str) -> bool:
        """Whether the rule `index` has work for a GPU."""
        return self._settings(dataset, method).for_meshes.trains_network

    def _arguments(self, dataset: str, method: str) -> dict[str, object]:
        folder, timeout = self._datasets.folder(dataset), self._stages.config.shape_timeout
        return {"folder": folder, "settings": self._settings(dataset, method), "timeout": timeout}

    def _settings(self, dataset: str, method: str) -> IndexSettings:
        declared = self._datasets[dataset]
        if (owner := declared.randomly_posed or self._datasets.whole(dataset)) != dataset:
            raise UserError(f"{dataset} has no files of its own; index {owner} instead")
        settings = settings_for(self._stages.catalogue, method, self._stages.kind(dataset))
        classes = declared.classes.get("train") or declared.classes.get("all")
        labels = (f"./{classes}" if classes else FOLDERS) if settings.for_meshes.needs_labels else None
        return replace(settings, method=method, labels=labels, units=declared.units)
