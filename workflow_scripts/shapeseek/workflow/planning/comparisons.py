"""The jobs of an entry under `comparisons`."""

from dataclasses import replace
from pathlib import Path

from shapeseek.core.arguments import require_known
from shapeseek.core.errors import UserError
from shapeseek.workflow.planning.job import Job
from shapeseek.workflow.planning.stages import Stages
from shapeseek.workflow.planning.tables import Tables
from shapeseek.workflow.table_rows import Panel


class Comparisons:
    """Each method that returns a `Job` plans the rule of its name, for the comparison that `name` names."""

    def __init__(self, stages: Stages, tables: Tables) -> None:
        self._stages, self._tables, self._config = stages, tables, stages.config

    def datasets(self, name: str) -> list[str]:
        """The data sets that are scored."""
        require_known(name, self._config.comparisons, "comparison")
        return list(dict.fromkeys(map(self._config.named_dataset, self._config.comparisons[name].datasets)))

    def compare(self, name: str) -> Job:
        """Score the methods, and test each against the baseline."""
        datasets, methods = self.datasets(name), self._methods(name)
        for dataset in datasets:
            if reason := self._tables.why_not_applicable(dataset, methods[0]):
                raise UserError(f"comparisons.{name}: its baseline {methods[0]} does not apply to {dataset}: {reason}")
        job = self._tables.score_job([(dataset, method) for dataset in datasets for method in methods], graded=False)
        settings = {**job.settings, "baseline": methods[0]}
        return replace(job, function="tables.comparison:compare", settings=settings, writer="")

    def draw_comparison(self, name: str) -> Job:
        """Draw the figures."""
        stages, seed, panels = self._stages, self._config.seeds[0], []
        for dataset in self.datasets(name):
            methods = [method for method in self._methods(name) if not self._tables.why_not_applicable(dataset, method)]
            codes = {method: Path(stages.codes_path(dataset, method, seed)) for method in methods}
            panels.append(Panel(dataset, codes, stages.datasets.layout(dataset), stages.datasets[dataset].up or "z"))
        scoring = self.compare(name)
        settings = {"panels": panels, "datasets": scoring.settings["datasets"], "seed": seed}
        files = [path.as_posix() for panel in panels for path in panel.codes.values()]
        return Job("plots.comparison:draw_comparison", settings, watched=scoring.watched, files=files)

    def report_comparison(self, name: str) -> Job:
        """Write the page."""
        return Job("tables.report:write_report", {"name": name})

    def _methods(self, name: str) -> list[str]:
        """The baseline, and then the others. The name of an entry with a sweep stands for all of its methods."""
        entry, catalogue = self._config.comparisons[name], self._stages.catalogue
        listed = [method for word in entry.methods for method in catalogue.sweeps.get(word, [word])]
        methods = list(dict.fromkeys([entry.baseline or listed[0], *listed]))
        for method in methods:
            require_known(method, catalogue.methods, "method", f"comparisons.{name}")
        return methods
