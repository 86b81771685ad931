"""Making an index, and bringing it up to date. Both are the same steps, so an update ranks as a fresh build does."""

import logging
import os
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from shapeseek.core.digest import digest
from shapeseek.core.errors import FileError
from shapeseek.core.machine import RunOptions
from shapeseek.core.messages import counted
from shapeseek.core.workers import keeping_workers
from shapeseek.datasets.labels import FOLDERS, read_labels
from shapeseek.descriptors.definition import DescriptorSpec
from shapeseek.geometry.measures import with_units
from shapeseek.index import format1
from shapeseek.index.catalogue import Catalogue, write_catalogue
from shapeseek.index.closeness import closeness_descriptor
from shapeseek.index.collection import identify_all, report_formats, report_left_out
from shapeseek.index.copies import describe_shapes
from shapeseek.index.descriptions import MEASURES_KEY, REVISED_KEY, Descriptions
from shapeseek.index.entry import Entry
from shapeseek.index.fitting import Rows, check_classes, fit_method
from shapeseek.index.folder import tidy
from shapeseek.index.manifest import DESCRIPTIONS, Manifest, Section, write_manifest
from shapeseek.index.settings import GIVEN, SHELLS, IndexSettings
from shapeseek.index.sizes import Sizes
from shapeseek.index.surveying import survey
from shapeseek.index.vectors import Vectors
from shapeseek.retrievers.specs import MethodSpec
from shapeseek.storage.arrays import save_arrays

_log = logging.getLogger(__name__)


class Build:
    """One run of a writer that holds the lock. `folder` is None for shapes that a program named one by one.

    If `kept` is given, it names the file outside the index in which a network is kept, from the digest of its model.
    """

    def __init__(
        self,
        path: Path,
        earlier: Manifest | None,
        folder: Path | None,
        settings: IndexSettings,
        kept: Callable[[str], Path] | None = None,
    ) -> None:
        self._kept = kept
        self._path, self._folder, self._settings, self._earlier = path, folder, settings, earlier
        self._root = folder or path
        self._before = [entry for entry in former_entries(path, earlier) if not entry.reason]

    def mark(self) -> None:
        """Make a new folder known as an index, and keep the settings for a second try."""
        if not (self._earlier and self._earlier.sections):
            self._publish({}, False)

    def run(
        self,
        entries: list[Entry],
        run: RunOptions,
        labels: Mapping[str, str] | None = None,
        shards: Sequence[Path] = (),
    ) -> None:
        """Describe what is new among the entries, and write the index.

        `labels` are those that a program gave, by the entries' names. `shards` are descriptions made elsewhere.
        """
        self.mark()
        report_formats(entries)
        entries = self._with_unreachable(entries)
        self._label(entries, labels)
        with Descriptions.opened(self._path / DESCRIPTIONS) as descriptions:
            format1.rename_keys(descriptions, self._settings)
            for shard in shards:
                descriptions.absorb(shard)
            with keeping_workers():
                identify_all(entries, self._root, descriptions, run.jobs)
                self._check_same_collection(entries)
                surveyed = survey(entries, self._root, descriptions, run)
                entries = [entry for entry in surveyed if self._settings.parts or not entry.part_number]
                standing_for = describe_shapes(entries, self._root, self._settings, descriptions, run)
            if self._settings.parts is None and len(surveyed) > len(entries):
                _log.warning("this index holds whole files only; --parts adds the parts within assemblies and plates")
            report_left_out(entries)
            kept = [entry for entry in entries if not entry.reason]
            if not kept:
                raise FileError(self._root, "none of its files could be described, so the index is as it was")
            rows = self._assign_rows(kept, standing_for, descriptions)
            tidy(self._path, self._publish(self._write_sections(entries, rows, run.device), rows.of_clouds))
            descriptions.forget_others(
                {os.fsencode(item.file) for item in entries}, {item.content for item in surveyed}
            )
        _log.info("%s: %s", self._path, _summary(entries, len(rows.contents), self._settings.for_meshes.name))
        if self._before:
            _log.info("%s; %s read", _changes(self._before, kept), counted(len(descriptions.files_read), "file"))

    def _with_unreachable(self, entries: list[Entry]) -> list[Entry]:
        """Shapes behind a folder or link that cannot be followed just now stay in the index."""
        blocked = tuple(f"{entry.name}/" for entry in entries if not entry.file)
        kept = {entry.name: entry for entry in self._before if blocked and entry.name.startswith(blocked)}
        if kept:
            _log.warning("keeping %s that cannot be reached now, such as %s", counted(len(kept), "file"), min(kept))
        return entries + [Entry(entry.name, entry.file, entry.digest) for entry in kept.values()]

    def _label(self, entries: list[Entry], given: Mapping[str, str] | None) -> None:
        source, names = self._settings.labels, [entry.name for entry in entries if entry.file]
        if source is None:
            return
        if source == GIVEN:
            labels = {entry.name: entry.label for entry in self._before if entry.label} | dict(given or {})
        else:
            labels = read_labels(source if source == FOLDERS else str(self._root / source), names)
        for entry in entries:
            entry.label = labels.get(entry.name, "")
        classes = Counter(entry.label for entry in entries if entry.label)
        _log.info("%s in %s classes", counted(classes.total(), "labelled file"), f"{len(classes):,}")
        check_classes(self._settings.for_meshes, classes)

    def _check_same_collection(self, entries: list[Entry]) -> None:
        earlier = self._earlier.folder if self._earlier else None
        is_elsewhere = self._before and earlier != (self._folder and str(self._folder))
        if is_elsewhere and not {entry.digest for entry in self._before} & {entry.digest for entry in entries}:
            cause = f"it is the index of {earlier or 'shapes that a program gave'}, and no file is shared"
            raise FileError(self._path, f"{cause}; name another, or delete it")

    def _assign_rows(self, entries: list[Entry], standing_for: Mapping[str, str], descriptions: Descriptions) -> Rows:
        """Give each entry its row. Rows go by content, so the sections stay as they are when files only move."""
        contents = sorted(set(standing_for.values()))
        measures = with_units(descriptions.arrays(MEASURES_KEY, contents)[0], self._settings.units)
        row_of, labels = {content: row for row, content in enumerate(contents)}, np.full(len(contents), "", object)
        for entry in entries:
            entry.row = row_of[standing_for[entry.content]]
            if self._settings.for_meshes.needs_labels:
                labels[entry.row] = labels[entry.row] or entry.label
        by_name = np.array(list(dict.fromkeys(entry.row for entry in entries)))  # the entries are sorted by name
        return Rows(contents, measures, labels, by_name, descriptions)

    def _write_sections(self, entries: list[Entry], rows: Rows, device: str) -> dict[str, Section]:
        method = self._settings.for_clouds if rows.of_clouds else self._settings.for_meshes
        revised = rows.descriptions.values(REVISED_KEY)
        readings = [content + revised.get(content, b"").decode() for content in rows.contents]
        shapes = digest([readings, self._settings.units])
        labelled = digest([shapes, rows.labels.tolist()])

        def write_model(folder: Path) -> None:
            if self._earlier and self._earlier.settings.units == self._settings.units:
                format1.keep_checkpoint(self._path, self._earlier, self._before, entries, method, folder)
            kept = self._kept(digest([labelled, msgspec.structs.replace(method, name="")])) if self._kept else None
            fit_method(folder, method, rows, device, kept)

        def vectors(kind: str, make: Callable[..., Vectors], spec: DescriptorSpec) -> Section:
            def write(folder: Path) -> None:
                save_arrays(folder, make(spec, rows.described([spec])).arrays)

            return self._section(kind, digest([shapes, spec]), write, spec)

        listing = [[item.title, item.file, item.content, item.reason, item.label, item.row] for item in entries]
        model = self._section("model", self._model_digest(labelled, method), write_model)
        return {
            "model": msgspec.structs.replace(model, shapes=labelled),
            "sizes": self._section("sizes", shapes, lambda folder: save_arrays(folder, vars(Sizes.of(rows.measures)))),
            "shells": vectors("shells", Vectors.searchable, SHELLS),
            "closeness": vectors("closeness", Vectors.shortened, closeness_descriptor(method)),
            "catalogue": self._section("catalogue", digest(listing), partial(write_catalogue, entries=entries)),
        }

    def _model_digest(self, shapes: str, method: MethodSpec) -> str:
        """An unchanged model keeps its digest, even if a release has given the method a new setting with a default."""
        if (manifest := self._earlier) and (earlier := manifest.sections.get("model")) and earlier.shapes == shapes:
            settings = manifest.settings
            if method == (settings.for_clouds if manifest.of_clouds else settings.for_meshes):
                return earlier.folder.removeprefix("model-")
        return digest([shapes, method])

    def _section(
        self, kind: str, sources: str, write: Callable[[Path], None], descriptor: DescriptorSpec | None = None
    ) -> Section:
        """The section whose sources have this digest. It is written unless the index has it already, undamaged."""
        folder = self._path / f"{kind}-{sources}"
        earlier = self._earlier.sections.get(kind) if self._earlier else None
        if earlier and earlier.folder == folder.name:
            try:
                earlier.check(self._path, in_full=True)
                return earlier
            except FileError as error:
                _log.warning("%s is damaged, and is made again", error.path)
                shutil.rmtree(folder, ignore_errors=True)
        write(folder)
        return Section.of(folder, descriptor)

    def _publish(self, sections: dict[str, Section], of_clouds: bool) -> Manifest:
        same_drive = self._folder and self._folder.drive == self._path.resolve().drive
        relative = Path(os.path.relpath(self._root, self._path.resolve())).as_posix() if same_drive else None
        manifest = Manifest(self._settings, sections, str(self._folder) if self._folder else None, relative, of_clouds)
        write_manifest(self._path, manifest)
        return manifest


def former_entries(path: Path, manifest: Manifest | None) -> list[Entry]:
    """The entries that the manifest's catalogue holds, or none if it is missing or damaged."""
    if not manifest or "catalogue" not in manifest.sections:
        return []
    try:
        manifest.sections["catalogue"].check(path, in_full=True)
    except FileError:
        return []
    return Catalogue(path / manifest.sections["catalogue"].folder).entries()


def _summary(entries: Sequence[Entry], shapes: int, method: str) -> str:
    kept = [entry for entry in entries if not entry.reason]
    words = f"{counted(shapes, 'shape')} in {counted(len({entry.name for entry in kept}), 'file')}, by {method}"
    if assemblies := {entry.name for entry in kept if entry.part_number}:
        parts = counted(len({entry.row for entry in kept if entry.part_number}), "part")
        words += f"; {parts} within {len(assemblies):,} of those files"
    return words + (f"; {len(entries) - len(kept):,} left out" if len(entries) > len(kept) else "")


def _changes(before: Sequence[Entry], now: Sequence[Entry]) -> str:
    old, new = ({entry.name: entry.digest for entry in entries} for entries in (before, now))
    gone = Counter(digest for name, digest in old.items() if name not in new)
    come = Counter(digest for name, digest in new.items() if name not in old)
    changed = sum(old.get(name, digest) != digest for name, digest in new.items())
    counts = {
        "new": (come - gone).total(),
        "changed": changed,
        "moved": (come & gone).total(),
        "deleted": (gone - come).total(),
    }
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "nothing has changed"
