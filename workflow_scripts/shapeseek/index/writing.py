"""The ways into a build: from a folder, or from shapes that a program names."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from shapeseek.core.errors import FileError, ShapeError, UserError
from shapeseek.index.building import Build
from shapeseek.index.catalogue import Catalogue
from shapeseek.index.collection import Entry, folder_entries
from shapeseek.index.describing import Effort
from shapeseek.index.folder import SHAPES, check_part, check_place, is_index, read_manifest, writing
from shapeseek.index.options import Options, settled
from shapeseek.index.settings import Settings
from shapeseek.core.machine import cores
from shapeseek.storage.atomic import replacing


def index_folder(folder: Path, path: Path, options: Options) -> None:
    if is_index(folder):
        raise FileError(folder, "this is an index; give the folder of shapes first, and the index after -o")
    check_place(path)
    root, earlier = folder.resolve(), read_manifest(path) if is_index(path) else None
    if not folder.is_dir():
        raise FileError(folder, "not a folder" if folder.exists() else "no such folder")
    settings = settled(options, Settings.of(earlier["settings"]) if earlier else None, root)
    entries = folder_entries(folder, settings.exclude)  # a mistake so far leaves nothing behind
    with writing(path):
        _run(Build(path, read_manifest(path) if is_index(path) else None, root, settings), entries, options)


def index_shapes(
    shapes: Mapping[str, Any] | Iterable[Any], path: Path, options: Options, remove: Collection[str] | None = None
) -> None:
    """Index just these or, with `remove`, these as well as the others that the index holds.

    A file stays where it is. Any other shape is saved within the index.
    """
    named = shapes if isinstance(shapes, Mapping) else {_name(at, item): item for at, item in enumerate(shapes)}
    with writing(path):
        earlier = read_manifest(path) if is_index(path) else None
        settings = settled(options, Settings.of(earlier["settings"]) if earlier else None, path.resolve())
        build, entries = Build(path, earlier, None, settings), {}
        if remove is not None and earlier:
            check_part(path, part := earlier["parts"]["catalogue"], in_full=True)
            entries = {item.name: Entry(item.name, item.file) for item in Catalogue(path / part["folder"]).entries()}
            if unknown := set(remove) - entries.keys():
                raise UserError(f"{min(unknown)!r} is not in the index")
            entries = {name: entry for name, entry in entries.items() if name not in remove and entry.file}
        build.mark()
        added = {str(name): _entry(str(name), item, path) for name, item in named.items()}
        if bad := next((entry for entry in added.values() if entry.reason and entry.name in entries), None):
            raise FileError(bad.name, f"{bad.reason}; the shape of that name stays as it was")
        entries |= added
        if not entries:
            raise UserError("an index needs at least one shape")
        _run(build, [entries[name] for name in sorted(entries)], options)
        for file in set((path / SHAPES).glob("*.ply")) - {path / entry.file for entry in entries.values()}:
            file.unlink()


def _run(build: Build, entries: list[Entry], options: Options) -> None:
    effort = Effort(
        options.get("jobs") or cores(), options.get("timeout") or Effort.timeout, options.get("device") or "auto"
    )
    labels = options.get("labels")
    build.run(entries, effort, labels if isinstance(labels, Mapping) else None)


def _name(number: int, item: Any) -> str:
    return (
        os.fspath(item).encode(errors="backslashreplace").decode()
        if isinstance(item, str | os.PathLike)
        else str(number)
    )


def _entry(name: str, item: Any, path: Path) -> Entry:
    if isinstance(item, str | os.PathLike):
        return Entry(name, str(Path(item).resolve()))
    from shapeseek.meshes.objects import ply_bytes, shape_of

    try:
        data = ply_bytes(shape_of(item))
    except ShapeError as error:
        return Entry(name, "", reason=str(error))
    file = f"{SHAPES}/{hashlib.sha256(data).hexdigest()[:32]}.ply"
    if not (path / file).exists():
        with replacing(path / file) as temporary:
            temporary.write_bytes(data)
    return Entry(name, file)
