"""The jobs that make tables."""

from collections.abc import Sequence
from typing import Any

from shapeseek.core.errors import UserError
from shapeseek.methods import published, wang
from shapeseek.retrievers.recipes.schema import Adaptive, Method
from shapeseek.workflow.planning.config import DATASET_KEYS
from shapeseek.workflow.planning.digest import code_digest
from shapeseek.workflow.planning.stages import Job, Stages
from shapeseek.workflow.planning.targets import TABLES
from shapeseek.core.validation import require_known

Row = dict[str, Any]

_INTRINSIC = {"shapedna", "heat"}
_NOT_OURS = "published figures only: the winner of SHREC 2006 is not implemented"


class Tables:
    def __init__(self, stages: Stages) -> None:
        self._stages, self._config = stages, stages.config

    def table(self, dataset: str, name: str) -> Job:
        require_known(name, TABLES, "table")
        if name == "table1":
            return self._settings(dataset)
        if name == "table2":
            return self._reduction_times(dataset)
        if name == "table3":
            return self._query_times(dataset)
        if name == "leaderboard":
            return self._scores(self._contestants(dataset), graded=False, costs=True)
        if name == "adaptive_corpus_kind":
            return self._scores(self._corpus_kinds(dataset), graded=True)
        methods = self._stages.catalogue.variants if name == "variants" else TABLES[name].methods
        if not methods:
            raise UserError("`methods` is empty, so there are no variants to score")
        return self._scores([(dataset, method) for method in methods], TABLES[name].graded)

    def scores(self, dataset: str, method: str) -> Job:
        return self._scores([(dataset, method)], graded=True)

    def shapes(self, dataset: str) -> Job:
        datasets = self._stages.datasets
        watched = [datasets.all_changes(dataset)]
        return _job("shapes:shapes_table", datasets.arrival(dataset), watched=watched, layout=datasets.layout(dataset))

    def dataset_for(self, rigid: str, descriptor: str) -> str:
        """Wang et al. run shapeDNA on the non-rigid set, and the others on the rigid one."""
        return self._config.nonrigid_dataset if descriptor.startswith("shapeDNA") else rigid

    def _scores(self, pairs: list[tuple[str, str]], graded: bool, costs: bool = False) -> Job:
        rows = [self._score_row(dataset, method) for dataset, method in pairs]
        sets, facts = self._stages.datasets, {}
        for name in dict.fromkeys(dataset for dataset, _ in pairs):
            relevance = sets[name].relevance and str(sets.folder(name) / sets[name].relevance)
            facts[name] = {"official": sets[name].shapes, "relevance": relevance, "queries": sets[name].queries}
            facts[name]["generated"] = sets[name].generate is not None
        files = [path for row in rows for path in row["codes"]]
        watched, seeds = [sets.relevance_changes(name) for name in facts], self._config.seeds
        return _job(
            "scores:score_table",
            files,
            watched=watched,
            rows=rows,
            datasets=facts,
            seeds=seeds,
            graded=graded,
            costs=costs,
        )

    def _score_row(self, dataset: str, name: str) -> Row:
        row: Row = {"dataset": dataset, "method": name, "codes": []} | published.SCORES.get(name, {})
        if name == "Makadia":
            return row | {"note": _NOT_OURS}
        if reason := self._stages.obstacle(dataset, name):
            return row | {"note": f"does not apply: {reason}"}
        method = self._stages.recipe(name)
        departures = [method.departures]
        if not isinstance(method, Method):
            row["settings"] = "inputs=" + "+".join(
                dict.fromkeys(item.descriptor for item in self._stages.ingredients(dataset, name))
            )
            row["note"] = "adapts to the test shapes, without their labels" if isinstance(method, Adaptive) else None
        elif method.uses_network:
            row["settings"] = self._config.settings
            if method.steps != wang.PAPER_STEPS:
                departures.append("not 30,000 steps")
            if method.attraction and None in (method.sigma, method.scale):
                departures.append("σ and scale from the data")
        elif method.reducer and (method.corpus != ["self"] or self._stages.datasets[dataset].queries):
            corpus = self._stages.corpus(dataset, name)
            row["corpus"] = " + ".join(
                source if split == "all" else f"{source} ({split})" for source, split in corpus.items()
            )
            row["corpus_size"] = method.corpus_size
        codes = [self._stages.codes_path(dataset, name, seed) for seed in self._config.seeds]
        return row | {"codes": codes, "departures": "; ".join(filter(None, departures))}

    def _contestants(self, rigid: str) -> list[tuple[str, str]]:
        """Each listed or user-made method on each listed data set that it suits."""
        roles = {key: getattr(self._config, key) for key in DATASET_KEYS} | {"rigid_dataset": rigid}
        names = dict.fromkeys(roles.get(name, name) for name in self._config.leaderboard_datasets)
        methods = dict.fromkeys([*self._config.leaderboard_methods, *self._stages.catalogue.variants])
        pairs = [(name, method) for name in names for method in methods if self._suits(name, method)]
        if not pairs:
            raise UserError("no method in leaderboard_methods suits a data set in leaderboard_datasets")
        return pairs

    def _suits(self, dataset: str, method: str) -> bool:
        facts, names = (
            self._stages.datasets[dataset],
            {item.descriptor for item in self._stages.ingredients(dataset, method)},
        )
        can_learn = facts.shared_classes and not facts.queries
        is_misplaced = bool(names & _INTRINSIC) and facts.kind == "rigid"  # soup would take seconds a mesh
        return not (
            self._stages.obstacle(dataset, method)
            or is_misplaced
            or (self._stages.is_trained(method) and not can_learn)
        )

    def _corpus_kinds(self, generic: str) -> list[tuple[str, str]]:
        if not self._config.extra_corpus:
            raise UserError("adaptive_corpus_kind compares two kinds of collection; set extra_corpus")
        methods = ("MR-SPRH-K", "LLE-MR-SPRH-C-generic", "LLE-MR-SPRH-C-extra")
        return [(dataset, method) for dataset in (generic, self._config.extra_corpus[0]) for method in methods]

    def _wang_rows(self, rigid: str, figures: dict[str, Row]) -> tuple[list[Row], list[Row]]:
        """A row for each method, and those among them that apply."""
        rows = [{"dataset": self.dataset_for(rigid, name), "method": name} | figures[name] for name in figures]
        for row in rows:
            if reason := self._stages.obstacle(row["dataset"], row["method"]):
                row["note"] = f"does not apply: {reason}"
        return rows, [row for row in rows if "note" not in row]

    def _settings(self, rigid: str) -> Job:
        rows, live = self._wang_rows(rigid, published.SETTINGS)
        for row in live:
            row["targets"] = self._stages.targets_path(row["dataset"], row["method"])
        return _job("settings:settings_table", [row["targets"] for row in live], rows=rows)

    def _reduction_times(self, rigid: str) -> Job:
        rows, live = self._wang_rows(rigid, published.REDUCTION_TIMES)
        for row in live:
            pair = row["dataset"], row["method"]
            row["descriptors"] = self._stages.descriptors_path(*pair)
            row |= {"embedding": self._stages.embed(*pair).call, "targets": self._stages.refine(*pair).call}
        reducers = [row["embedding"]["function"] for row in live]
        return _job("reduction_times:reduction_times", [row["descriptors"] for row in live], *reducers, rows=rows)

    def _query_times(self, rigid: str) -> Job:
        rows, live = self._wang_rows(rigid, published.QUERY_TIMES)
        stages, seed = self._stages, self._config.seeds[0]
        files: list[str] = []
        for row in live:
            dataset, method = row["dataset"], row["method"]
            paths = {
                "short": stages.codes_path(dataset, method, seed),
                "long": stages.codes_path(dataset, method.split("-")[0], seed),
                "descriptors": stages.descriptors_path(dataset, method),
                "checkpoint": stages.checkpoint_path(dataset, method, seed),
            }
            row |= paths
            files += paths.values()
        return _job("query_times:query_times", files, rows=rows)


def _job(function: str, files: list[str], *other_functions: str, watched: Sequence[str] = (), **settings: Any) -> Job:
    function = f"shapeseek.tables.{function}"
    call = {"function": function, "settings": settings}
    return Job({"files": sorted(set(files))}, call, code_digest("table", function, *other_functions), list(watched))
