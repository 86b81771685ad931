"""The jobs that make figures."""

from collections.abc import Iterable
from pathlib import Path

from shapeseek.core.arguments import require_known
from shapeseek.retrievers.recipes import kobayashi, wang
from shapeseek.workflow.planning.job import Job
from shapeseek.workflow.planning.stages import Stages
from shapeseek.workflow.planning.tables import Tables
from shapeseek.workflow.planning.targets import DEMO_METHOD, FIGURES
from shapeseek.workflow.table_rows import Panel


class Figures:
    """Each figure of `FIGURES` is planned by the private method of its name. Figures show the first seed."""

    def __init__(self, stages: Stages, tables: Tables) -> None:
        self._stages, self._tables, self._seed = stages, tables, stages.config.seeds[0]

    def figure(self, dataset: str, name: str) -> Job:
        """The job of the rule `figure`."""
        require_known(name, FIGURES, "figure")
        job: Job = getattr(self, f"_{name}")(dataset)
        return job

    def _figure2(self, dataset: str) -> Job:
        targets = self._stages.output_of("refine.targets", dataset=dataset, method="Fourier-Isomap")
        return _job("attraction:iterations", [targets], targets=targets, title=f"Fourier-Isomap on {dataset}")

    def _figure4(self, dataset: str) -> Job:
        return _job("attraction:forces", [])

    def _figure5(self, rigid: str) -> Job:
        return self._of_panels(
            "curves:precision_recall", self._before_and_after(rigid, wang.INPUTS, with_logarithm=True)
        )

    def _figure6(self, rigid: str) -> Job:
        return self._of_panels("retrieval:results", self._before_and_after(rigid, reversed(wang.INPUTS)))

    def _figure7(self, dataset: str) -> Job:
        panels = [
            self._panel(
                f"{name} on {dataset}", dataset, "Fourier", f"Fourier-{name}", f"Fourier-{name}-3D", "Fourier-log"
            )
            for name in wang.REDUCERS
        ]
        return self._of_panels("curves:precision_recall", panels)

    def _adaptive_corpus_size(self, dataset: str) -> Job:
        table = self._stages.output_of("table.table", dataset=dataset, name="adaptive_corpus_size")
        settings = {
            "series": kobayashi.SIZE_SERIES,
            "baselines": kobayashi.UNLEARNED,
            "title": f"Learning for {dataset}",
        }
        return _job("curves:corpus_sizes", [table], table=table, **settings)

    def _leaderboard(self, dataset: str) -> Job:
        table = self._stages.output_of("table.table", dataset=dataset, name="leaderboard")
        return _job("leaderboard:quality_against_bytes", [table], table=table)

    def _demo(self, dataset: str) -> Job:
        title = f"{DEMO_METHOD}: each test shape as two numbers"
        return self._of_panels("retrieval:overview", [self._panel(title, dataset, DEMO_METHOD)])

    def _before_and_after(self, rigid: str, names: Iterable[str], with_logarithm: bool = False) -> list[Panel]:
        """A panel for each descriptor that applies, with its own codes and those of its Isomap 2-descriptor."""
        sets = {name: self._tables.dataset_for(rigid, name) for name in names}
        return [
            self._panel(
                f"{name} on {dataset}", dataset, name, f"{name}-Isomap", *wang.unreduced(name)[1:] * with_logarithm
            )
            for name, dataset in sets.items()
            if not self._tables.why_not_applicable(dataset, name)
        ]

    def _panel(self, title: str, dataset: str, *methods: str) -> Panel:
        codes = {method: Path(self._stages.codes_path(dataset, method, self._seed)) for method in methods}
        return Panel(title, codes, self._stages.datasets.layout(dataset), self._stages.datasets[dataset].up or "z")

    def _of_panels(self, function: str, panels: list[Panel]) -> Job:
        files = [path.as_posix() for panel in panels for path in panel.codes.values()]
        return _job(function, files, panels=panels, seed=self._seed)


def _job(function: str, files: list[str], **settings: object) -> Job:
    return Job(f"plots.{function}", settings, files=files, writer="plots.style:save_figure")
