"""The one object that the Snakefile asks."""

import logging
import re
from collections.abc import Iterable, Mapping
from typing import Any

from shapeseek.core.errors import UserError
from shapeseek.workflow.planning.config import DATASET_KEYS, Config
from shapeseek.workflow.planning.digest import code_digest
from shapeseek.workflow.planning.figures import Figures
from shapeseek.workflow.planning.indexes import Indexes
from shapeseek.workflow.planning.resources import Resources
from shapeseek.workflow.planning.stages import Job, Stages
from shapeseek.workflow.planning.tables import Tables
from shapeseek.workflow.planning.targets import FIGURES, PAPER_FIGURES, PAPER_TABLES, TABLES, Target
from shapeseek.core.validation import validated

_log = logging.getLogger(__name__)


class Plan:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = validated(Config, config)
        self.stages = Stages(self.config)
        self.datasets = self.stages.datasets
        self.tables = Tables(self.stages)
        self.figures = Figures(self.stages, self.tables)
        self.indexes = Indexes(self.stages)
        self.resources = Resources(self.stages)

    def descriptor_pattern(self, from_file: bool) -> str:
        """A wildcard's constraint. Unknown names count as computed, so that they get a message and not silence."""
        imported = any_of(name for name, item in self.stages.catalogue.descriptors.items() if item.file)
        return imported if from_file else rf"(?!(?:{imported})\.h5$)[^/]+"

    def extraction_pattern(self, with_model: bool) -> str:
        names = any_of(name for name, item in self.stages.catalogue.descriptors.items() if item.finish)
        return rf"(?:{names})(?:\.test)?" if with_model else rf"(?!(?:{names})(?:\.test)?/)[^/]+"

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

    def downloads(self) -> list[str]:
        """The markers of the pretrained models, and of the configured data sets that can be downloaded."""
        keys = [*DATASET_KEYS, *self.config.leaderboard_datasets]
        names = [getattr(self.config, key) if key in DATASET_KEYS else key for key in keys] + self.config.extra_corpus
        markers = self.stages.model_markers(item.call() for item in self.stages.catalogue.descriptors.values())
        for name in dict.fromkeys(name for name in names if not self.datasets[name].generate):
            try:
                markers += self.datasets.arrival(name)
            except UserError as error:
                _log.warning("%s", error)
        return markers

    def _copy(self, target: Target, stem: str, *suffixes: str) -> Job:
        dataset = getattr(self.config, target.dataset_key, target.dataset_key)
        files = [f"results/{dataset}/{stem}{suffix}" for suffix in suffixes]
        return Job({"files": files}, {"caption": f"{target.caption} Data set: {dataset}."}, code_digest("publish"))


def any_of(names: Iterable[str]) -> str:
    """A regular expression for exactly these names, or for nothing if there are none."""
    return "|".join(map(re.escape, names)) or "(?!)"
