"""The ways into a build: from a folder, or from shapes that a program names."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from shapeseek.core.arguments import items, user_path
from shapeseek.core.errors import FileError, UserError
from shapeseek.datasets.labels import given_labels
from shapeseek.index.building import Build, former_entries
from shapeseek.index.collection import folder_entries
from shapeseek.index.entry import Entry
from shapeseek.index.folder import check_place, writing
from shapeseek.index.manifest import NAMES, SHAPES, Manifest, how_to_rebuild, is_index, read_manifest
from shapeseek.index.options import Options, run_options, updated_settings
from shapeseek.index.saved_shapes import keep_only, recovered_entries, save_shape


def index_folder(folder: Path, path: Path, options: Options) -> None:
    """Make or update the index at `path` from the files in a folder."""
    run = run_options(options)
    if is_index(folder):
        raise FileError(folder, "this is an index; give the folder of shapes first, and the index after -o")
    check_place(path)
    root, earlier = folder.resolve(), _manifest(path)
    if not folder.is_dir():
        raise FileError(folder, "not a folder" if folder.exists() else "no such folder")
    if any((path / SHAPES).glob("*.ply")) and not (earlier and earlier.folder):
        raise FileError(path, f"it holds shapes that a program gave; name another index, or {how_to_rebuild(path)}")
    settings = updated_settings(options, earlier.settings if earlier else None, root)
    entries = folder_entries(folder, settings.exclude)  # a mistake so far leaves nothing behind
    labels = _given_labels(options, [entry.name for entry in entries if entry.file])
    with writing(path):
        Build(path, _manifest(path), root, settings).run(entries, run, labels)


def index_shapes(shapes: object, path: Path, options: Options, remove: Collection[object] | None = None) -> None:
    """Index just these shapes or, with `remove`, these as well as all others that the index holds.

    `shapes` is a mapping of names to shapes, or a list. A file stays where it is, and any other shape is saved within
    the index. Giving no shapes keeps those that it holds, and so does mending an index that has lost their list.
    """
    run, named = run_options(options), _named(shapes)
    with writing(path):
        earlier = _manifest(path)
        if earlier and earlier.folder and not named:
            raise FileError(path, f"it follows the folder {earlier.folder}; give that folder to update it")
        held = _kept_entries(path, earlier, bool(named) and remove is None, set(map(str, remove or ())))
        labels = {entry.name: entry.label for entry in held if entry.label}
        if labels and options.get("labels") is None and not earlier:
            options = options | {"labels": labels}
        settings = updated_settings(options, earlier.settings if earlier else None, path.resolve())
        if not (held or named):
            raise UserError("an index needs at least one shape")
        (build := Build(path, earlier, None, settings)).mark()
        entries = {entry.name: Entry(entry.name, entry.file) for entry in held}
        for name, item in named.items():
            is_file = isinstance(item, str | os.PathLike)
            entry = Entry(str(name), str(user_path(item).resolve())) if is_file else save_shape(path, str(name), item)
            if entry.reason and entry.name in entries:
                raise FileError(entry.name, f"{entry.reason}; the shape of that name stays as it was")
            entries[entry.name] = entry
        labels |= _given_labels(options, list(entries))
        listed = [entries[name] for name in sorted(entries)]
        build.run(listed, run, labels)
        keep_only(path, listed)


def _kept_entries(path: Path, earlier: Manifest | None, replace_all: bool, remove: set[str]) -> list[Entry]:
    """The shapes that stay in the index. If it has lost the list of what it holds, all that can be found stay."""
    held = former_entries(path, earlier)
    was_finished = (path / NAMES).exists() or any(path.glob("catalogue-*"))
    if replace_all and (held or not was_finished):
        return []
    held = held or recovered_entries(path)
    if unknown := remove - {entry.name for entry in held}:
        raise UserError(f"{min(unknown)!r} is not in the index")
    return [entry for entry in held if entry.file and entry.name not in remove]


def _manifest(path: Path) -> Manifest | None:
    return read_manifest(path) if is_index(path) else None


def _given_labels(options: Options, names: list[str]) -> dict[str, str]:
    given = options.get("labels")
    return given_labels(given, names) if isinstance(given, Mapping) and given else {}


def _named(shapes: object) -> Mapping[object, object]:
    """In a list, a path is named by itself, and any other shape by its position."""
    if isinstance(shapes, Mapping):
        return shapes
    return {
        os.fsdecode(item).encode(errors="backslashreplace").decode()
        if isinstance(item, str | os.PathLike)
        else at: item
        for at, item in enumerate(items(shapes, "shapes"))
    }
