"""What jobs request on their first try: about three times what was measured, as a cluster ends those that take more."""

from shapeseek.descriptors.table import spec_of
from shapeseek.reduction.table import MOST_PAIRED_SHAPES
from shapeseek.retrievers.specs import LabelledSpec
from shapeseek.workflow.planning.stages import Stages

_BASE_MB = 1000  # Python with its libraries, or one worker on a mesh of a million faces
_BYTES_PER_PAIR = 16  # distances in float32, and a float64 matrix or two float32 ones made from them
_BYTES_PER_SHAPE = 8 * 4096 * 4  # a few copies of the longest built-in descriptor
_BASE_MINUTES = 15  # includes compiling the kernels
# CPU seconds for a typical shape; views in float32, and the spectrum where a mesh must be rebuilt.
_SECONDS_A_SHAPE = {"views": 1.3, "upright-views": 1.3, "four-views": 0.4, "shapedna": 3.0, "heat": 3.0}
_OTHER_SECONDS = 0.2
_SECONDS_A_STEP, _CLASSIFIER_SECONDS_A_STEP, _USUAL_STEPS = 0.05, 0.5, 8000
_SECONDS_A_PAIR = 2e-6
_MARGIN = 3


class Resources:
    """Memory is in megabytes, and time in minutes."""

    def __init__(self, stages: Stages) -> None:
        self._stages, self._datasets = stages, stages.datasets

    def memory(self, dataset: str, *others: str, pairs: bool = False, **_: str) -> int:
        """For a job that holds these data sets' descriptors and, with `pairs`, matrices over all pairs of them."""
        shapes = sum(map(self._datasets.size, {dataset, *others}))
        paired = min(shapes, MOST_PAIRED_SHAPES) if pairs else 0
        return _BASE_MB + (shapes * _BYTES_PER_SHAPE + paired**2 * _BYTES_PER_PAIR) // 10**6

    def pairs_memory(self, dataset: str, **_: str) -> int:
        """For a job that holds matrices over all pairs of the data set's shapes."""
        return self.memory(dataset, pairs=True)

    def learning_memory(self, dataset: str, method: str) -> int:
        """For a job that may run a reducer on the method's corpus."""
        corpus = self._stages.corpus(dataset, method)
        return self.memory(dataset, *corpus, pairs=bool(corpus))

    def index_memory(self, dataset: str, **_: str) -> int:
        """For fitting an index, which reads its descriptors a block at a time."""
        return 4 * _BASE_MB + self._datasets.size(dataset) // 100

    def minutes(self, dataset: str, **_: str) -> int:
        """For a job that passes over all shapes, or all pairs of them."""
        shapes = self._datasets.size(dataset)
        return _minutes(0.02 * shapes + _SECONDS_A_PAIR * min(shapes, 100_000) ** 2)

    def extraction_minutes(self, dataset: str, shards: str, threads: int, descriptor: str = "views", **_: str) -> int:
        """For describing one shard, in which one mesh may also run into the time limit."""
        built_in = spec_of(descriptor, self._stages.descriptor(descriptor)).name  # also if its settings were changed
        seconds = _SECONDS_A_SHAPE.get(built_in, _OTHER_SECONDS) * self._datasets.size(dataset)
        return _minutes(seconds / int(shards) / threads) + round(self._stages.config.shape_timeout / 60)

    def overlap_minutes(self, dataset: str, source: str) -> int:
        """For reading the shapes of two data sets."""
        return _minutes(_OTHER_SECONDS * (self._datasets.size(dataset) + self._datasets.size(source)))

    def training_minutes(self, dataset: str, method: str, **_: str) -> int:
        """For a job that trains the method's networks, if it has any."""
        spec = self._stages.spec(dataset, method)
        step = _CLASSIFIER_SECONDS_A_STEP if isinstance(spec, LabelledSpec) else _SECONDS_A_STEP
        steps = spec.trains_network * (getattr(spec, "steps", None) or _USUAL_STEPS)
        return self.minutes(dataset) + round(_MARGIN * steps * step / 60)


def _minutes(seconds: float) -> int:
    return _BASE_MINUTES + round(_MARGIN * seconds / 60)
