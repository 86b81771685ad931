"""The one object that the rules consult."""

import logging
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from shapeseek.core.errors import UserError
from shapeseek.core.validation import validated
from shapeseek.retrievers.recipes.schema import LabelledRecipe
from shapeseek.workflow.planning.comparisons import Comparisons
from shapeseek.workflow.planning.config import DATASET_KEYS, Config
from shapeseek.workflow.planning.figures import Figures
from shapeseek.workflow.planning.indexes import Indexes
from shapeseek.workflow.planning.job import Job, OutputOf
from shapeseek.workflow.planning.resources import Resources
from shapeseek.workflow.planning.stages import Stages
from shapeseek.workflow.planning.tables import Tables
from shapeseek.workflow.planning.targets import FIGURES, PAPER_FIGURES, PAPER_TABLES, TABLES, Target
from shapeseek.workflow.table_rows import PageSection

_log = logging.getLogger(__name__)


class Plan:
    """The validated configuration, and the planners of every kind of job."""

    def __init__(self, config: Mapping[str, object], output_of: OutputOf) -> None:
        self.config = validated(Config, config)
        self.stages = Stages(self.config, output_of)
        self.datasets = self.stages.datasets
        self.tables = Tables(self.stages)
        self.figures = Figures(self.stages, self.tables)
        self.comparisons = Comparisons(self.stages, self.tables)
        self.indexes = Indexes(self.stages)
        self.resources = Resources(self.stages)

    # Rules that share a path pattern are told apart by constraints on a wildcard. In each pair, the rule for the common
    # case also takes unknown names, so that those get a message of ours.

    def descriptor_pattern(self, imported: bool) -> str:
        """The names of the descriptors that are imported from a file, or of all others."""
        names = any_of(name for name, item in self.stages.catalogue.descriptors.items() if item.file)
        return names if imported else rf"(?!(?:{names})\.h5$)[^/]+"

    def extraction_pattern(self, with_model: bool) -> str:
        """The names of the descriptors that have a step for a GPU, or of all others."""
        names = any_of(name for name, item in self.stages.catalogue.descriptors.items() if item.finish)
        return rf"(?:{names})(?:\.test)?" if with_model else rf"(?!(?:{names})(?:\.test)?/)[^/]+"

    def method_pattern(self, labelled: bool) -> str:
        """The names of the methods of the `labelled` family, or of all others."""
        names = any_of(name for name, item in self.stages.catalogue.methods.items() if isinstance(item, LabelledRecipe))
        return names if labelled else rf"(?!(?:{names})/)[^/]+"

    def dataset_of(self, target: Target) -> str:
        """The data set whose table or figure stands at the top of results/."""
        return getattr(self.config, target.dataset_key, target.dataset_key)

    def publish(self, target: Target) -> Job:
        """Copy a table or a figure to the top of results/. Snakemake's report shows the caption."""
        return Job("jobs.publishing:publish", {"caption": f"{target.caption} Data set: {self.dataset_of(target)}."})

    def page(self) -> Job:
        """Write the page of both papers' results, with Wang et al.'s first."""
        output_of = self.stages.output_of
        targets = {output_of("publish_table.result", name=name): TABLES[name] for name in PAPER_TABLES}
        targets |= {output_of("publish_figure.result", name=name): FIGURES[name] for name in PAPER_FIGURES}
        items = [PageSection(Path(path), target.title, target.caption) for path, target in targets.items()]
        return Job("tables.page:write_page", {"items": sorted(items, key=lambda item: "adaptive" in item.path.name)})

    def download_markers(self) -> list[str]:
        """The markers of the configured data sets that can be downloaded. Any other that is missing gets a warning."""
        compared = (name for item in self.config.comparisons.values() for name in item.datasets)
        keys = [*DATASET_KEYS, *self.config.leaderboard_datasets, *compared]
        names = [*map(self.config.named_dataset, keys), *self.config.extra_corpus]
        markers = []
        for name in dict.fromkeys(name for name in names if not self.datasets[name].generate):
            try:
                markers += self.datasets.markers(name)
            except UserError as error:
                _log.warning("%s", error)
        return markers


def any_of(names: Iterable[str]) -> str:
    """A regular expression for exactly these names, or for nothing if there are none."""
    return "|".join(map(re.escape, names)) or "(?!)"
