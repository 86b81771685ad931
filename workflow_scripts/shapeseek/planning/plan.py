"""The one object that the Snakefile asks."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from shapeseek.planning.config import Config
from shapeseek.planning.digest import code_digest
from shapeseek.planning.figures import Figures
from shapeseek.planning.stages import Job, Stages
from shapeseek.planning.tables import Tables
from shapeseek.planning.targets import FIGURES, PAPER_FIGURES, PAPER_TABLES, TABLES, Target
from shapeseek.planning.validation import validated

_BASE_MB = 1000  # Python with its libraries, or one worker on a mesh of a million faces
_BYTES_PER_PAIR = 16  # distances in float32, and a float64 matrix or two float32 ones made from them
_BYTES_PER_SHAPE = 8 * 4096 * 4  # a few copies of the longest built-in descriptor


class Plan:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = validated(Config, config)
        self.stages = Stages(self.config)
        self.datasets = self.stages.datasets
        self.tables = Tables(self.stages)
        self.figures = Figures(self.stages, self.tables)

    def descriptor_pattern(self, from_file: bool) -> str:
        """A wildcard's constraint. Unknown names count as computed, so that they get a message and not silence."""
        imported = any_of(name for name, item in self.stages.catalogue.descriptors.items() if item.file)
        return imported if from_file else rf"(?!(?:{imported})\.h5$)[^/]+"

    def publish_table(self, name: str) -> Job:
        return self._copy(TABLES[name], f"tables/{name}", ".csv", ".provenance.json")

    def publish_figure(self, name: str) -> Job:
        return self._copy(FIGURES[name], f"figures/{name}", ".png", ".pdf")

    def page(self) -> Job:
        targets = {f"results/{name}.csv": TABLES[name] for name in PAPER_TABLES}
        targets |= {f"results/{name}.png": FIGURES[name] for name in PAPER_FIGURES}
        items = [{"path": path, "title": target.title, "caption": target.caption} for path, target in targets.items()]
        items.sort(key=lambda item: "adaptive" in item["path"])
        return Job({"files": list(targets)}, {"items": items}, code_digest("page"))

    def memory_mb(self, *datasets: str, pairs: bool = False) -> int:
        """For a job that holds these data sets' descriptors and, with `pairs`, matrices over all pairs of them."""
        shapes = sum(map(self.datasets.size, datasets))
        return _BASE_MB + (shapes * _BYTES_PER_SHAPE + pairs * shapes**2 * _BYTES_PER_PAIR) // 10**6

    def learning_mb(self, dataset: str, method: str) -> int:
        learns = getattr(self.stages.recipe(method), "reducer", None) is not None
        return self.memory_mb(*{dataset, *(self.stages.corpus(dataset, method) if learns else ())}, pairs=learns)

    def _copy(self, target: Target, stem: str, *suffixes: str) -> Job:
        dataset = getattr(self.config, target.dataset_key, target.dataset_key)
        files = [f"results/{dataset}/{stem}{suffix}" for suffix in suffixes]
        return Job({"files": files}, {"caption": f"{target.caption} Data set: {dataset}."}, code_digest("publish"))


def any_of(names: Iterable[str]) -> str:
    """A regular expression for exactly these names, or for nothing if there are none."""
    return "|".join(map(re.escape, names)) or "(?!)"
