"""The jobs that make figures."""

from typing import Any

from shapeseek.methods import kobayashi, wang
from shapeseek.workflow.planning.digest import code_digest
from shapeseek.workflow.planning.stages import Job, Stages
from shapeseek.workflow.planning.tables import Tables
from shapeseek.workflow.planning.targets import DEMO_METHOD, FIGURES
from shapeseek.core.validation import require_known


class Figures:
    """Figures show the first seed."""

    def __init__(self, stages: Stages, tables: Tables) -> None:
        self._stages, self._tables, self._seed = stages, tables, stages.config.seeds[0]

    def figure(self, dataset: str, name: str) -> Job:
        require_known(name, FIGURES, "figure")
        job: Job = getattr(self, f"_{name}")(dataset)
        return job

    def _figure2(self, dataset: str) -> Job:
        targets = self._stages.targets_path(dataset, "Fourier-Isomap")
        return _job("attraction:iterations", [targets], targets=targets, title=f"Fourier-Isomap on {dataset}")

    def _figure4(self, dataset: str) -> Job:
        return _job("attraction:forces", [])

    def _figure5(self, rigid: str) -> Job:
        pairs = self._pairs(rigid, "CSD", "Fourier", "shapeDNA")
        return self._curves(
            [{"title": f"{next(iter(codes))} on {dataset}", "codes": codes} for dataset, codes in pairs]
        )

    def _figure6(self, rigid: str) -> Job:
        pairs = self._pairs(rigid, "shapeDNA", "Fourier", "CSD")
        groups = [{"codes": codes} | self._meshes(dataset) for dataset, codes in pairs]
        files = [path for _, codes in pairs for path in codes.values()]
        return _job("retrieval:results", files, groups=groups, seed=self._seed)

    def _figure7(self, dataset: str) -> Job:
        panels = [
            {
                "title": f"{name} on {dataset}",
                "codes": self._codes(dataset, "Fourier", f"Fourier-{name}", f"Fourier-{name}-3D"),
            }
            for name in wang.REDUCERS
        ]
        return self._curves(panels)

    def _adaptive_corpus_size(self, dataset: str) -> Job:
        table = f"results/{dataset}/tables/adaptive_corpus_size.csv"
        settings = {"series": list(kobayashi.SIZE_SERIES), "baseline": "MR-SPRH-K", "title": f"Learning for {dataset}"}
        return _job("curves:corpus_sizes", [table], table=table, **settings)

    def _leaderboard(self, dataset: str) -> Job:
        table = f"results/{dataset}/tables/leaderboard.csv"
        return _job("leaderboard:quality_against_bytes", [table], table=table)

    def _demo(self, dataset: str) -> Job:
        codes = self._stages.codes_path(dataset, DEMO_METHOD, self._seed)
        title = f"{DEMO_METHOD}: each test shape as two numbers"
        return _job("retrieval:overview", [codes], codes=codes, title=title, seed=self._seed, **self._meshes(dataset))

    def _pairs(self, rigid: str, *names: str) -> list[tuple[str, dict[str, str]]]:
        """For each descriptor that applies: its data set, and the codes of itself and of its Isomap 2-descriptor."""
        sets = {name: self._tables.dataset_for(rigid, name) for name in names}
        return [
            (own, self._codes(own, name, f"{name}-Isomap"))
            for name, own in sets.items()
            if not self._stages.obstacle(own, name)
        ]

    def _codes(self, dataset: str, *methods: str) -> dict[str, str]:
        return {method: self._stages.codes_path(dataset, method, self._seed) for method in methods}

    def _meshes(self, dataset: str) -> dict[str, Any]:
        return {"layout": self._stages.datasets.layout(dataset), "up": self._stages.datasets[dataset].up or "z"}

    def _curves(self, panels: list[dict[str, Any]]) -> Job:
        files = [path for panel in panels for path in panel["codes"].values()]
        return _job("curves:precision_recall", files, panels=panels, seed=self._seed)


def _job(function: str, files: list[str], **settings: Any) -> Job:
    function = f"shapeseek.plots.{function}"
    return Job(
        {"files": sorted(set(files))}, {"function": function, "settings": settings}, code_digest("figure", function)
    )
