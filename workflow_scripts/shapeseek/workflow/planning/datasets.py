"""Where each data set is, whether it must be fetched, and how its files have changed."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from shapeseek.datasets.files import shard_of
from shapeseek.datasets.folder_state import folder_state
from shapeseek.core.errors import UserError
from shapeseek.meshes.suffixes import DATASET_SUFFIXES, SUFFIXES
from shapeseek.workflow.planning.config import Config, Dataset
from shapeseek.workflow.planning.digest import digest
from shapeseek.core.validation import require_known

_GENERATED_SHARDS = 2


class Datasets:
    """A folder that the user provides is read where it is. One that we fetch or generate has a marker under
    results/, which lists the files as they arrived; the folder itself is never a rule's output."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._states: dict[str, tuple[dict[str, str], dict[str, str]]] = {}
        self._digests: dict[tuple[str, str], str] = {}
        self._changed, self._shards = cache(self._find_changed), cache(self._find_shards)
        self._markers: dict[str, list[str]] = {}

    def __getitem__(self, name: str) -> Dataset:
        original = self._original(name)
        changes = {} if original == name else {"up": None, "randomly_posed": original}
        return self._config.datasets[original].model_copy(update=changes)

    def folder(self, name: str) -> Path:
        name = self._original(name)
        if self[name].generate:
            return Path("results", name, "meshes")
        return Path(self[name].path).expanduser() if self[name].path else self._config.data_root / name

    def shards(self, name: str) -> int:
        return min(self._config.shards, _GENERATED_SHARDS) if self[name].generate else self._config.shards

    def size(self, name: str) -> int:
        """About how many shapes it has, also before it has arrived."""
        return len(self._state(name)[0]) or self[name].shapes or 0

    def arrival(self, name: str) -> list[str]:
        """The marker that jobs on this data set wait for, if there is one."""
        name = self._original(name)
        if name not in self._markers:
            self._markers[name] = self._find_marker(name)
        return self._markers[name]

    def layout(self, name: str, without_training: bool = False) -> dict[str, Any]:
        dataset = self[name]
        fields = dataset.model_dump(include={"classes", "stem", "split_seed", "queries"})
        fields["without_training"] = without_training
        return fields | {"folder": str(self.folder(name)), "random_split": dataset.kind == "nonrigid"}

    def fetching(self, name: str) -> dict[str, Any]:
        return {
            "folder": str(self.folder(name)),
            "source": asdict(self[name].source),
            "others": self._label_files(name),
        }

    def shard_changes(self, name: str, shard: int, every_format: bool = False) -> str:
        """An index takes `every_format`, and scoring only some."""
        suffixes = SUFFIXES if every_format else DATASET_SUFFIXES
        return self._digest(name, f"{shard} {every_format}", lambda: _among(self._shards(name)[shard], suffixes))

    def label_changes(self, name: str) -> str:
        return self._changes_of(name, self[name].classes.values())

    def name_changes(self, name: str) -> str:
        """Of which files there are. That can move shapes between the splits."""
        now, before = self._state(name)
        return self._digest(
            name, "names", lambda: _among(dict.fromkeys(now.keys() ^ before.keys(), ""), DATASET_SUFFIXES)
        )

    def relevance_changes(self, name: str) -> str:
        return self._changes_of(name, [self[name].relevance])

    def all_changes(self, name: str) -> str:
        shapes = self._digest(name, "all", lambda: _among(self._changed(name), DATASET_SUFFIXES))
        return shapes + self._changes_of(name, self._label_files(name))

    def _original(self, name: str) -> str:
        """The data set that owns the files."""
        require_known(name, self._config.datasets, "data set")
        return self._config.datasets[name].randomly_posed or name

    def _label_files(self, name: str) -> list[str]:
        return [*self[name].classes.values(), *filter(None, [self[name].relevance])]

    def _changes_of(self, name: str, files: Iterable[str]) -> str:
        return digest([self._changed(name).get(file) for file in files])

    def _digest(self, name: str, what: str, changes: Callable[[], dict[str, str]]) -> str:
        """Many jobs ask for the same one."""
        if (name, what) not in self._digests:
            self._digests[name, what] = digest(changes())
        return self._digests[name, what]

    def _find_changed(self, name: str) -> dict[str, str]:
        """The files that differ from their arrival. There are none before a download, and none just after it."""
        now, before = self._state(name)
        changed = {file: state for file, state in now.items() if before.get(file) != state}
        return changed | dict.fromkeys(before.keys() - now.keys(), "absent")

    def _find_shards(self, name: str) -> dict[int, dict[str, str]]:
        count, shards = self.shards(name), defaultdict[int, dict[str, str]](dict)
        for file, state in self._changed(name).items():
            shards[shard_of(file, count)][file] = state
        return shards

    def _state(self, name: str) -> tuple[dict[str, str], dict[str, str]]:
        """The files now and on arrival, as they were when planning first looked."""
        if name not in self._states:
            markers = [Path(marker) for marker in self.arrival(name)]
            if markers and not markers[0].exists():
                self._states[name] = {}, {}
            else:
                on_arrival = json.loads(markers[0].read_text()) if markers else {}
                self._states[name] = folder_state(self.folder(name), self._label_files(name)), on_arrival
        return self._states[name]

    def _find_marker(self, name: str) -> list[str]:
        dataset, folder = self[name], self.folder(name)
        stem = "generated" if dataset.generate else f"fetched-{digest(str(folder))}"
        marker = Path("results", name, f"{stem}.json")
        if folder.exists():
            return [str(marker)] if dataset.generate or marker.exists() else []
        if not (dataset.url or dataset.generate):
            advice = dataset.source.instructions(folder) + self._stand_in(name)
            raise UserError(f"{folder} does not exist, and {name} has no address to download it from. {advice}")
        marker.unlink(missing_ok=True)  # the folder has gone since it arrived
        return [str(marker)]

    def _stand_in(self, name: str) -> str:
        other = self[name].stand_in
        key = "nonrigid_dataset" if self[name].kind == "nonrigid" else "rigid_dataset"
        return other and f" To use {other} instead, for example: snakemake paper --cores all --config {key}={other}"


def _among(states: dict[str, str], suffixes: tuple[str, ...]) -> dict[str, str]:
    return {file: state for file, state in states.items() if file.lower().endswith(suffixes)}
