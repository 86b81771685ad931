"""Where each data set is, whether it must be fetched, and how its files have changed."""

import json
from collections.abc import Iterable
from functools import cache
from itertools import count
from pathlib import Path

from shapeseek.core.arguments import require_known
from shapeseek.core.digest import digest
from shapeseek.core.errors import UserError
from shapeseek.datasets.files import shard_of
from shapeseek.datasets.folder_state import folder_state
from shapeseek.datasets.listing import Layout
from shapeseek.meshes.suffixes import DATASET_SUFFIXES, SUFFIXES
from shapeseek.workflow.planning.config import VALIDATION, Config, Dataset
from shapeseek.workflow.planning.job import OutputOf

_GENERATED_SHARDS = 2


class Datasets:
    """The configured data sets, by name.

    A folder that the user provides is read where it is. One that we fetch or generate has a marker under results/,
    which lists its files as they were then. The methods that end in `_changes` give digests of how some of the files
    differ from that list, and a job watches those that it depends on.
    """

    def __init__(self, config: Config, output_of: OutputOf) -> None:
        self._config, self._output_of = config, output_of
        # Each is worked out once, when planning first looks, since many jobs ask.
        self._markers, self._state = cache(self._find_marker), cache(self._read_state)
        self._changed, self._shape_changes = cache(self._find_changed), cache(self._digest_shapes)
        self.name_changes = cache(self._digest_names)

    def __getitem__(self, name: str) -> Dataset:
        original = self._original(name)
        changes = {} if original == self.whole(name) else {"up": None, "randomly_posed": original}
        return self._config.datasets[original].model_copy(update=changes)

    def whole(self, name: str) -> str:
        """The data set whose validation split this is, or else the name itself."""
        require_known(name, self._config.dataset_names, "data set")
        return name if name in self._config.datasets else name.removesuffix(VALIDATION)

    def folder(self, name: str) -> Path:
        """Where its files are."""
        name = self._original(name)
        if self[name].generate:
            return Path(self._output_of("generate.folder", dataset=name))
        return Path(self[name].path).expanduser() if self[name].path else self._config.data_root / name

    def shards(self, name: str) -> int:
        """The number of jobs that share the describing of its files."""
        return min(self._config.shards, _GENERATED_SHARDS) if self[name].generate else self._config.shards

    def size(self, name: str) -> int:
        """About how many shapes it has, also before it is downloaded."""
        return len(self._state(name)[0]) or self[name].shapes or 0

    def markers(self, name: str) -> list[str]:
        """The outputs of `download` or `generate` that jobs on this data set wait for. A user's own folder has none."""
        return self._markers(self._original(name))

    def layout(self, name: str, without_training: bool = False) -> Layout:
        """How its shapes, labels and split are found."""
        dataset = self[name]
        labels = dataset.model_dump(include={"classes", "stem", "split_seed", "queries"})
        is_random = dataset.kind == "nonrigid"
        if self.whole(name) != name:
            if dataset.queries:
                raise UserError(f"{self.whole(name)} has no training shapes, so it has no validation split")
            labels["validation"] = "shapes" if dataset.shared_classes else "classes"
        return Layout(self.folder(name), **labels, random_split=is_random, without_training=without_training)

    def overlap(self, name: str, other: str) -> bool:
        """Whether the config declares that two data sets have objects in common."""
        name, other = self._original(name), self._original(other)
        return name in self[other].overlaps or other in self[name].overlaps

    def label_files(self, name: str) -> list[str]:
        """Its `.cla` files and its file of grades, relative to its folder."""
        return [*self[name].classes.values(), *filter(None, [self[name].relevance])]

    def shard_changes(self, name: str, shard: int, every_format: bool = False) -> str:
        """Changes to the files of one shard. An index reads `every_format`, and scoring only those of meshes."""
        return self._shape_changes(name, SUFFIXES if every_format else DATASET_SUFFIXES)[shard]

    def label_changes(self, name: str) -> str:
        """Changes to its `.cla` files."""
        return self._changes_of(name, self[name].classes.values())

    def _digest_names(self, name: str) -> str:
        """For `name_changes`: files that have come or gone, which can move other shapes between the splits."""
        now, before = self._state(name)
        return digest(sorted(file for file in now.keys() ^ before.keys() if file.lower().endswith(DATASET_SUFFIXES)))

    def relevance_changes(self, name: str) -> str:
        """Changes to its file of grades."""
        return self._changes_of(name, [self[name].relevance])

    def all_changes(self, name: str) -> str:
        """Changes to any of its shapes or labels."""
        return digest([self._shape_changes(name, DATASET_SUFFIXES), self._changes_of(name, self.label_files(name))])

    def _original(self, name: str) -> str:
        """The data set that owns the files."""
        return self._config.datasets[self.whole(name)].randomly_posed or self.whole(name)

    def _changes_of(self, name: str, files: Iterable[str]) -> str:
        return digest([self._changed(name).get(file) for file in files])

    def _find_changed(self, name: str) -> dict[str, str]:
        """The files that differ from the marker's list. There are none before a download, and none just after it."""
        now, before = self._state(name)
        changed = {file: state for file, state in now.items() if before.get(file) != state}
        return changed | dict.fromkeys(before.keys() - now.keys(), "absent")

    def _digest_shapes(self, name: str, suffixes: tuple[str, ...]) -> list[str]:
        """For each shard, a digest of the changes to its files that have these suffixes."""
        shards: list[dict[str, str]] = [{} for _ in range(self.shards(name))]
        for file, state in self._changed(name).items():
            if file.lower().endswith(suffixes):
                shards[shard_of(file, len(shards))][file] = state
        return list(map(digest, shards))

    def _read_state(self, name: str) -> tuple[dict[str, str], dict[str, str]]:
        """The files now, and as the marker lists them."""
        markers = [Path(marker) for marker in self.markers(name)]
        if not all(marker.exists() for marker in markers):
            return {}, {}
        listed = json.loads(markers[0].read_bytes()) if markers else {}
        return folder_state(self.folder(name), self.label_files(name)), listed

    def _find_marker(self, name: str) -> list[str]:
        """Planning deletes nothing. So a folder that has gone since its download gets a marker with a new number."""
        dataset, folder = self[name], self.folder(name)
        if dataset.generate:
            return [self._output_of("generate.marker", dataset=name), str(folder)]
        if not (folder.exists() or dataset.url):
            advice = dataset.source.instructions(folder) + self._stand_in(name)
            raise UserError(f"{folder} does not exist, and {name} has no address to download it from. {advice}")
        latest: list[str] = []
        for number in count():
            marker = self._output_of("download.marker", dataset=name, place=f"{digest(str(folder))}-{number}")
            if not Path(marker).exists():
                break
            latest = [marker]
        return latest if folder.exists() else [marker]

    def _stand_in(self, name: str) -> str:
        other = self[name].stand_in
        key = "nonrigid_dataset" if self[name].kind == "nonrigid" else "rigid_dataset"
        return other and f" To use {other} instead, for example: snakemake paper --cores all --config {key}={other}"
