"""The jobs from meshes to codes. Each gets only the settings that it reads, so that no other setting reruns it."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from shapeseek.core.digest import digest
from shapeseek.core.errors import UserError
from shapeseek.descriptors.definition import Descriptor
from shapeseek.descriptors.table import PREPARE_MODEL
from shapeseek.reduction.table import function_of
from shapeseek.retrievers.specs import LabelledSpec, MapSpec, MethodSpec, NetworkSpec
from shapeseek.storage.file_state import file_state
from shapeseek.workflow.planning.job import Job
from shapeseek.workflow.planning.methods import TEST_ONLY, Methods


class Stages(Methods):
    """Each method that returns a `Job` plans the rule of its name, and takes that rule's wildcards."""

    def download(self, dataset: str, **_: str) -> Job:
        """Fetch a data set."""
        place = {"folder": self.datasets.folder(dataset), "label_files": self.datasets.label_files(dataset)}
        return Job("jobs.downloads:download", place | {"source": self.datasets[dataset].source}, reruns_on_edits=False)

    def generate(self, dataset: str) -> Job:
        """Write a generated data set."""
        if (size := self.datasets[dataset].generate) is None:
            raise UserError(f"{dataset} is not a generated data set")
        return Job("jobs.generation:generate", size.model_dump())

    def download_model(self, name: str) -> Job:
        """Fetch the pretrained model that `models` gave this name."""
        if (model := models(self.catalogue.descriptors.values()).get(name)) is None:
            raise UserError(f"no descriptor has the model {name}; the target `fetch` downloads them all")
        weights = Path(model["model"]).expanduser() / "model.safetensors"
        return Job("jobs.downloads:download_model", model, watched=[file_state(weights)], reruns_on_edits=False)

    def extract(self, dataset: str, descriptor: str, shard: str, shards: str) -> Job:
        """Describe one shard of a data set."""
        if reason := self.why_not_applicable(dataset, [descriptor]):
            raise UserError(f"the descriptor {descriptor} does not apply to {dataset}: {reason}")
        sets, chosen = self.datasets, self.descriptor(descriptor).configured(self.datasets[dataset].up)
        layout, watched = None, [sets.shard_changes(dataset, int(shard))]
        if descriptor.endswith(TEST_ONLY):
            layout = sets.layout(dataset, without_training=True)
            watched += [sets.label_changes(dataset), sets.name_changes(dataset)]
        settings = {"descriptor": chosen.computation(), "folder": sets.folder(dataset), "layout": layout}
        settings["timeout"] = self.config.shape_timeout
        settings |= {"shard": (int(shard), int(shards)), "posed": bool(sets[dataset].randomly_posed)}
        return Job("jobs.extraction:extract_shard", settings, chosen.functions, watched)

    def merge(self, dataset: str, descriptor: str) -> Job:
        """Join the shards of a descriptor."""
        layout = self.datasets.layout(dataset, without_training=descriptor.endswith(TEST_ONLY))
        settings = {"layout": layout, "descriptor": descriptor.removesuffix(TEST_ONLY)}
        return Job("jobs.merging:merge_shards", settings, watched=[self.datasets.label_changes(dataset)])

    def import_descriptors(self, dataset: str, descriptor: str) -> Job:
        """Read descriptors that were computed elsewhere."""
        file = Path(str(self.descriptor(descriptor).file).replace("{dataset}", self.datasets.whole(dataset)))
        file = file.expanduser()
        if "{seed}" in str(file):
            raise UserError(
                f"{descriptor} has a file for each seed, so ask for {descriptor}.seed0 or a method's scores"
            )
        if not file.is_file():
            raise UserError(
                f"{file}: no such file, yet the config names it as descriptors.{descriptor.split('.seed')[0]}.file"
            )
        settings = {"file": file, "layout": self.datasets.layout(dataset), "descriptor": descriptor}
        watched = [file_state(file), self.datasets.all_changes(dataset)]
        return Job("jobs.importing:import_descriptors", settings, watched=watched)

    def digest_data(self, dataset: str) -> Job:
        """Identify a data set's content."""
        settings = {"layout": self.datasets.layout(dataset), "label_files": self.datasets.label_files(dataset)}
        return Job("jobs.data_digest:digest_data", settings, watched=[self.datasets.all_changes(dataset)])

    def find_overlap(self, dataset: str, source: str) -> Job:
        """List the shapes of the data set `source` that are test shapes of `dataset`."""
        sets = self.datasets
        settings = {"scored": sets.layout(dataset), "source": sets.layout(source), "timeout": self.config.shape_timeout}
        settings["declared"] = sets.overlap(dataset, source)
        return Job("jobs.overlaps:find_overlap", settings, watched=list(map(sets.all_changes, (dataset, source))))

    def embed(self, dataset: str, method: str) -> Job:
        """Embed a method's training shapes."""
        if not isinstance(spec := self.spec(dataset, method), MapSpec | NetworkSpec):
            raise UserError(f"{method} has no reducer, so it has no embedding")
        settings = {"spec": spec.embedding, "splits": list(self.corpus(dataset, method).values())}
        return Job("jobs.embedding:embed_corpus", settings, [function_of(spec.embedding.reducer)])

    def refine(self, dataset: str, method: str) -> Job:
        """Run attraction and repulsion."""
        return Job("jobs.refinement:refine", {"spec": self.network_spec(dataset, method).targets})

    def train(self, dataset: str, method: str, seed: str) -> Job:
        """Train a method's networks."""
        if not (spec := self.spec(dataset, method)).trains_network:
            raise UserError(f"{method} trains no network, so it has no checkpoint")
        settings = {"spec": _whole_prediction(spec), "seed": int(seed)}
        return Job("jobs.training:train", settings, [spec.implementation])

    def encode(self, dataset: str, method: str, **_: str) -> Job:
        """Apply trained networks. This also plans the rule `predict`."""
        spec = _whole_prediction(self.spec(dataset, method))
        # Wang et al.'s codes are compared with those of a map, for the order within each class.
        return _encoding(spec, *[MapSpec.implementation] * isinstance(spec, NetworkSpec))

    def select_code(self, dataset: str, method: str, **_: str) -> Job:
        """Cut one kind of code from a classifier's predictions."""
        return Job("jobs.predictions:select_code", {"spec": self.spec(dataset, method)})

    def project(self, dataset: str, method: str) -> Job:
        """Fit a method that has no network."""
        if (spec := self.spec(dataset, method)).trains_network:
            raise UserError(f"the codes of {method} depend on the seed: ask for {self.codes_path(dataset, method, 0)}")
        return _encoding(spec, splits=list(self.corpus(dataset, method).values()))

    def export_classes(self, dataset: str) -> Job:
        """Write the test split's `.cla` file."""
        watched = [self.datasets.all_changes(dataset)]
        return Job("jobs.export:export_classes", {"layout": self.datasets.layout(dataset)}, watched=watched)

    def export_matrix(self, dataset: str, **_: str) -> Job:
        """Write a method's distances between test shapes."""
        return Job("jobs.export:export_matrix", {"layout": self.datasets.layout(dataset)})


def models(descriptors: Iterable[Descriptor]) -> dict[str, dict[str, str]]:
    """The `model` and `revision` of each pretrained model that these descriptors use, under a name for its marker."""
    users = (item for item in descriptors if item.prepare == PREPARE_MODEL)
    found = ({name: str(item.settings[name]) for name in ("model", "revision")} for item in users)
    return {digest(model): model for model in found}


def _encoding(spec: MethodSpec, *also_runs: str, **settings: object) -> Job:
    return Job("jobs.retrieval:encode", {"spec": spec, **settings}, [spec.implementation, *also_runs])


def _whole_prediction(spec: MethodSpec) -> MethodSpec:
    return replace(spec, code="prediction") if isinstance(spec, LabelledSpec) else spec
