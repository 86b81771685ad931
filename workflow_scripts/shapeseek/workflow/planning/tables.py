"""The jobs that make tables."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from shapeseek.core.arguments import require_known
from shapeseek.core.errors import UserError
from shapeseek.reduction.table import function_of
from shapeseek.retrievers.recipes import kobayashi, wang
from shapeseek.retrievers.specs import LabelledSpec, MapSpec, NetworkSpec, UnlabelledSpec
from shapeseek.workflow.planning.config import DATASET_KEYS, VALIDATION
from shapeseek.workflow.planning.job import Job
from shapeseek.workflow.planning.published import published
from shapeseek.workflow.planning.stages import Stages
from shapeseek.workflow.planning.targets import TABLES
from shapeseek.workflow.table_rows import NetworkRow, Origins, Row, ScoredSet, ScoreRow, add_note

_INTRINSIC = {"shapedna", "heat"}
_NOT_OURS = "published figures only: the winner of SHREC 2006 is not implemented"
_SWEPT = "these are test scores, so choose among a sweep on the validation split instead"
_WRITER = "tables.output:write_table"


class Tables:
    """Each public method that returns a `Job` takes the wildcards of a rule that makes tables."""

    def __init__(self, stages: Stages) -> None:
        self._stages, self._config = stages, stages.config

    def table(self, dataset: str, name: str) -> Job:
        """Any table of `TABLES`."""
        require_known(name, TABLES, "table")
        if name == "table1":
            return self._network_table(name, "settings:settings_table", dataset, self._targets)
        if name == "table2":
            return self._network_table(name, "reduction_times:reduction_times", dataset, self._descriptors)
        if name == "table3":
            return self._network_table(name, "query_times:query_times", dataset, self._timed_files)
        if name == "leaderboard":
            return self.score_job(self._contestants(dataset), graded=False, costs=True)
        if name == "adaptive_corpus_kind":
            return self.score_job(self._corpus_kinds(dataset), graded=True)
        if name == "logarithm":
            return self.score_job(
                [(self.dataset_for(dataset, item), item) for item in TABLES[name].methods], graded=False
            )
        if not (methods := TABLES[name].methods or self._stages.catalogue.variants):
            raise UserError("`methods` is empty, so there are no variants to score")
        dataset = self._stages.datasets.whole(dataset) + VALIDATION if name == "validation" else dataset
        return self.score_job([(dataset, method) for method in methods], TABLES[name].graded)

    def scores(self, dataset: str, method: str) -> Job:
        """The scores of one method."""
        return self.score_job([(dataset, method)], graded=True)

    def shapes(self, dataset: str) -> Job:
        """The list of a data set's shapes."""
        layout, changes = self._stages.datasets.layout(dataset), self._stages.datasets.all_changes(dataset)
        return Job("tables.shapes:shapes_table", {"layout": layout}, watched=[changes], writer=_WRITER)

    def dataset_for(self, rigid: str, method: str) -> str:
        """The data set on which Wang et al. run a method: the non-rigid one for shapeDNA, and else the rigid one."""
        return self._config.nonrigid_dataset if method.startswith("shapeDNA") else rigid

    def why_not_applicable(self, dataset: str, method: str) -> str:
        """Why a method has no scores on a data set, or nothing if it has."""
        return self._stages.why_not_applicable(dataset, self._stages.descriptor_names(dataset, method))

    def score_job(self, pairs: list[tuple[str, str]], graded: bool, costs: bool = False) -> Job:
        """A table with one row for each pair of a data set and a method."""
        rows, sets, scored = [self._score_row(*pair) for pair in pairs], self._stages.datasets, {}
        for name in dict.fromkeys(dataset for dataset, _ in pairs):
            relevance = sets.folder(name) / sets[name].relevance if sets[name].relevance else None
            scored[name] = ScoredSet(sets[name].shapes, relevance, sets[name].queries, sets[name].generate is not None)
        settings = {"rows": rows, "datasets": scored, "seeds": self._config.seeds, "graded": graded, "costs": costs}
        files, watched = [path.as_posix() for row in rows for path in row.codes], map(sets.relevance_changes, scored)
        return self._with_origins(Job("tables.scores:score_table", settings, watched=list(watched), files=files), pairs)

    def _with_origins(self, job: Job, pairs: list[tuple[str, str]]) -> Job:
        """The job of a table, with what its provenance file says of these data sets and methods."""
        stages = self._stages
        ran = [pair for pair in pairs if pair[1] != "Makadia" and not self.why_not_applicable(*pair)]
        names = dict.fromkeys(name for pair in ran for name in (pair[0], *stages.corpus(*pair)))
        digests = {name: stages.output_of("digest_data.digest", dataset=name) for name in names}
        origins = Origins(
            {"/".join(pair): stages.spec(*pair) for pair in ran}, {name: Path(path) for name, path in digests.items()}
        )
        return replace(job, settings={**job.settings, "origins": origins}, digests=[*digests.values()], writer=_WRITER)

    def _score_row(self, dataset: str, name: str) -> ScoreRow:
        cells: Row = {"dataset": dataset, "method": name, **published("scores").get(name, {})}
        if name == "Makadia":
            return ScoreRow(dataset, cells | {"note": _NOT_OURS}, [])
        if reason := self.why_not_applicable(dataset, name):
            return ScoreRow(dataset, cells | {"note": f"does not apply: {reason}"}, [])
        spec, departures = self._stages.spec(dataset, name), [self._stages.catalogue.recipe(name).departures]
        if isinstance(spec, UnlabelledSpec | LabelledSpec):
            cells["settings"] = "inputs=" + "+".join(dict.fromkeys(self._stages.descriptor_names(dataset, name)))
            cells["note"] = None if spec.needs_labels else "adapts to the test shapes, without their labels"
        elif isinstance(spec, NetworkSpec):
            cells["settings"] = self._config.settings
            if spec.steps != wang.PAPER_STEPS:
                departures.append("not 30,000 steps")
            if spec.targets.attraction and None in (spec.targets.sigma, spec.targets.scale):
                departures.append("σ and scale from the data")
        elif isinstance(spec, MapSpec):
            corpus, size = self._stages.corpus(dataset, name), spec.embedding.corpus_size
            if size or list(corpus) != [dataset]:
                sources = (source if split == "all" else f"{source} ({split})" for source, split in corpus.items())
                cells |= {"corpus": " + ".join(sources), "corpus_size": size}
        codes = [Path(self._stages.codes_path(dataset, name, seed)) for seed in self._config.seeds]
        catalogue = self._stages.catalogue
        if (
            any(name in labels for labels in catalogue.sweeps.values())
            and self._stages.datasets.whole(dataset) == dataset
        ):
            add_note(cells, _SWEPT)
        is_random = spec.trains_network or catalogue.has_seeded_input(name)
        return ScoreRow(dataset, cells | {"departures": "; ".join(filter(None, departures))}, codes, is_random)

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
        declared, spec = self._stages.datasets[dataset], self._stages.spec(dataset, method)
        can_learn = declared.shared_classes and not declared.queries
        is_misplaced = (
            any(item.name in _INTRINSIC for item in spec.descriptors) and declared.kind == "rigid"
        )  # soup would take seconds a mesh
        lacks_classes = spec.trains_network and not can_learn
        return not (self.why_not_applicable(dataset, method) or is_misplaced or lacks_classes)

    def _corpus_kinds(self, generic: str) -> list[tuple[str, str]]:
        if not self._config.extra_corpus:
            raise UserError("adaptive_corpus_kind compares two kinds of collection; set extra_corpus")
        methods = (*kobayashi.UNLEARNED, "LLE-MR-SPRH-C-generic", "LLE-MR-SPRH-C-extra")
        return [(dataset, method) for dataset in (generic, self._config.extra_corpus[0]) for method in methods]

    def _network_table(self, table: str, function: str, rigid: str, files_of: Callable[..., dict[str, str]]) -> Job:
        """Table 1, 2 or 3, with a row for each method that the paper's own has."""
        rows = []
        for method, cells in published(table).items():
            dataset = self.dataset_for(rigid, method)
            cells = {"dataset": dataset, **cells}
            if reason := self.why_not_applicable(dataset, method):
                cells["note"] = f"does not apply: {reason}"
            files = {} if reason else {name: Path(path) for name, path in files_of(dataset, method).items()}
            rows.append(NetworkRow(cells, files, self._stages.network_spec(dataset, method)))
        reducers = [function_of(row.spec.embedding.reducer) for row in rows]
        paths = [path.as_posix() for row in rows for path in row.files.values()]
        pairs = [(self.dataset_for(rigid, method), method) for method in published(table)]
        return self._with_origins(Job(f"tables.{function}", {"rows": rows}, reducers, files=paths), pairs)

    def _targets(self, dataset: str, method: str) -> dict[str, str]:
        return {"targets": self._stages.output_of("refine.targets", dataset=dataset, method=method)}

    def _descriptors(self, dataset: str, method: str) -> dict[str, str]:
        name = self._stages.store_names(dataset, method)[0]
        return {"descriptors": self._stages.output_of("merge.store", dataset=dataset, descriptor=name)}

    def _timed_files(self, dataset: str, method: str) -> dict[str, str]:
        stages, seed = self._stages, self._config.seeds[0]
        return self._descriptors(dataset, method) | {
            "short": stages.codes_path(dataset, method, seed),
            "long": stages.codes_path(dataset, method.split("-")[0], seed),
            "checkpoint": stages.output_of("train.checkpoint", dataset=dataset, method=method, seed=seed),
        }
