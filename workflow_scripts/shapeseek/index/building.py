"""Making an index, and bringing it up to date. Both are the same steps, so an update ranks as a fresh build does."""

import logging
import os
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from shapeseek.datasets.labels import FOLDERS, given_labels, read_labels
from shapeseek.core.errors import FileError
from shapeseek.index.catalogue import Catalogue, write_catalogue
from shapeseek.index.collection import Entry, announce, identify_all, report_left_out
from shapeseek.index.copies import leaders
from shapeseek.index.describing import Effort, describe_missing
from shapeseek.index.descriptions import MEASURES_KEY, Descriptions
from shapeseek.index.fitting import check_classes, fit_model
from shapeseek.index.folder import DESCRIPTIONS, Manifest, Part, check_part, sealed, tidy, write_manifest
from shapeseek.index.settings import GIVEN, Settings, key_of
from shapeseek.geometry.measures import with_units
from shapeseek.core.messages import counted
from shapeseek.storage.store import strings
from shapeseek.core.version import __version__

_log = logging.getLogger(__name__)


class Build:
    """One run of a writer that holds the lock. `folder` is None for shapes that a program named one by one."""

    def __init__(self, path: Path, earlier: Manifest | None, folder: Path | None, settings: Settings) -> None:
        self._path, self._folder, self._settings = path, folder, settings
        self._root = folder or path
        self._earlier = earlier or {"parts": {}}
        self._before = former_entries(path, earlier)

    def mark(self) -> None:
        """Make a new folder known as an index, and keep the settings for a second try."""
        if not self._earlier["parts"]:
            self._publish({})

    def run(
        self, entries: list[Entry], effort: Effort, labels: Mapping[str, str] | None = None, shards: Sequence[Path] = ()
    ) -> None:
        """`shards` are descriptions that were made elsewhere."""
        self.mark()
        announce(entries)
        entries = self._with_unreachable(entries)
        self._label(entries, labels)
        with Descriptions.opened(self._path / DESCRIPTIONS) as descriptions:
            for shard in shards:
                descriptions.absorb(shard)
            identify_all(entries, self._root, descriptions, effort.jobs)
            self._check_same_collection(entries)
            described = describe_missing(entries, self._root, self._settings, descriptions, effort)
            self._drop_undescribed(entries, descriptions)
            report_left_out(entries)
            kept = [entry for entry in entries if not entry.reason]
            if not kept:
                raise FileError(self._root, "none of its files could be described, so the index is as it was")
            parts, rows = self._write_parts(entries, kept, descriptions, effort.device)
            tidy(self._path, self._publish(parts))
            descriptions.forget_others({os.fsencode(item.file) for item in entries}, {item.digest for item in entries})
        left_out = f"; {len(entries) - len(kept):,} left out" if len(entries) > len(kept) else ""
        _log.info(
            "%s: %s in %s, by %s%s",
            self._path,
            counted(rows, "shape"),
            counted(len(kept), "file"),
            self._settings.blueprint["method"],
            left_out,
        )
        if self._before:
            _log.info("%s; %s read", _changes(self._before, kept), counted(described, "file"))

    def _with_unreachable(self, entries: list[Entry]) -> list[Entry]:
        """Shapes behind a folder or link that cannot be followed just now stay in the index."""
        blocked = tuple(f"{entry.name}/" for entry in entries if not entry.file)
        kept = [entry for entry in self._before if blocked and entry.name.startswith(blocked)]
        if kept:
            _log.warning("keeping %s that cannot be reached now, such as %s", counted(len(kept), "file"), kept[0].name)
        return entries + [Entry(entry.name, entry.file, entry.digest) for entry in kept]

    def _label(self, entries: list[Entry], given: Mapping[str, str] | None) -> None:
        source, names = self._settings.labels, [entry.name for entry in entries if entry.file]
        if source is None:
            return
        if source == GIVEN:
            labels = {entry.name: entry.label for entry in self._before} | (given_labels(given, names) if given else {})
        else:
            labels = read_labels(source if source == FOLDERS else str(self._root / source), names)
        for entry in entries:
            entry.label = labels.get(entry.name, "")
        classes = Counter(entry.label for entry in entries if entry.label)
        _log.info("%s in %s classes", counted(classes.total(), "labelled file"), f"{len(classes):,}")
        check_classes(self._settings.blueprint, classes)

    def _check_same_collection(self, entries: list[Entry]) -> None:
        is_elsewhere = self._before and self._earlier["folder"] != (self._folder and str(self._folder))
        if is_elsewhere and not {entry.digest for entry in self._before} & {entry.digest for entry in entries}:
            other = self._earlier["folder"] or "shapes that a program gave"
            raise FileError(
                self._path, f"it is the index of {other}, and no file is shared; name another, or delete it"
            )

    def _drop_undescribed(self, entries: list[Entry], descriptions: Descriptions) -> None:
        if unread := [entry for entry in entries if not (entry.state or entry.reason)]:
            required = self._settings.keyed_calls().keys() - self._settings.optional_keys()
            known = set.intersection(*map(descriptions.known, required))
            for entry in unread:
                entry.reason = "" if entry.digest in known else "it cannot be reached, and is not described yet"

    def _write_parts(
        self, entries: list[Entry], kept: list[Entry], descriptions: Descriptions, device: str
    ) -> tuple[dict[str, Part], int]:
        """Rows go by content, so the model stays as it is when files only move."""
        digests = sorted({entry.digest for entry in kept})
        measures = with_units(descriptions.arrays(MEASURES_KEY, digests)[0], self._settings.units)
        leading, row_of = np.unique(leaders(measures), return_inverse=True)
        rows = dict(zip(digests, row_of.tolist(), strict=True))
        labels = strings([""] * len(leading))
        for entry in kept:
            entry.row = rows[entry.digest]
            if self._settings.blueprint["needs_labels"]:
                labels[entry.row] = labels[entry.row] or entry.label
        own = [digests[number] for number in leading]
        recipe = [self._settings.blueprint, list(self._settings.keyed_calls()), self._settings.units]
        listing = [[item.name, item.file, item.digest, item.reason, item.label, item.row] for item in entries]
        model = self._part(
            "model",
            [recipe, own, labels.tolist()],
            lambda folder: fit_model(folder, self._settings, descriptions, own, measures[leading], labels, device),
        )
        catalogue = self._part("catalogue", listing, lambda folder: write_catalogue(folder, entries))
        return {"model": model, "catalogue": catalogue}, len(leading)

    def _part(self, kind: str, content: object, write: Callable[[Path], None]) -> Part:
        folder, earlier = self._path / f"{kind}-{key_of(content)}", self._earlier["parts"].get(kind)
        if earlier and earlier["folder"] == folder.name:
            try:
                check_part(self._path, earlier, in_full=True)
                return dict(earlier)
            except FileError as error:
                _log.warning("%s is damaged, and is made again", error.path)
                shutil.rmtree(folder, ignore_errors=True)
        write(folder)
        return sealed(folder)

    def _publish(self, parts: dict[str, Part]) -> Manifest:
        manifest: Manifest = {"shapeseek": __version__, "settings": asdict(self._settings), "parts": parts}
        manifest["folder"] = self._folder and str(self._folder)
        same_drive = self._folder and self._folder.drive == self._path.resolve().drive
        manifest["folder_from_index"] = os.path.relpath(self._root, self._path.resolve()) if same_drive else None
        write_manifest(self._path, manifest)
        return manifest


def former_entries(path: Path, manifest: Manifest | None) -> list[Entry]:
    """The files that the index holds, or none if that cannot be told."""
    part = manifest and manifest["parts"].get("catalogue")
    if not part:
        return []
    try:
        check_part(path, part, in_full=True)
    except FileError:
        return []
    return [entry for entry in Catalogue(path / part["folder"]).entries() if not entry.reason]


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
