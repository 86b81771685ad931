"""The shapes that a program gave as objects. The index holds their only copy, so no damage to it may lose them."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shapeseek.core.errors import ShapeError
from shapeseek.index.catalogue import Catalogue
from shapeseek.index.entry import Entry
from shapeseek.index.manifest import NAMES, SHAPES
from shapeseek.storage.atomic import replacing, write_text


def save_shape(path: Path, name: str, item: object) -> Entry:
    """Save one shape within the index at `path`. The entry has a reason if the object is no shape."""
    from shapeseek.meshes.objects import ply_bytes, shape_of  # the compiled kernels load only where shapes are read

    try:
        data = ply_bytes(shape_of(item))
    except ShapeError as error:
        return Entry(name, "", reason=str(error))
    file = f"{SHAPES}/{hashlib.sha256(data).hexdigest()[:32]}.ply"
    if not (path / file).exists():
        with replacing(path / file) as temporary:
            temporary.write_bytes(data)
    return Entry(name, file)


def keep_only(path: Path, entries: Sequence[Entry]) -> None:
    """After a build has finished: record these entries, and delete the saved shapes that none of them names."""
    write_text(path / NAMES, json.dumps([[entry.name, entry.file, entry.label] for entry in entries]))
    for file in set((path / SHAPES).glob("*.ply")) - {path / entry.file for entry in entries}:
        file.unlink()


def recovered_entries(path: Path) -> list[Entry]:
    """What an index holds whose manifest or catalogue is lost. A shape whose name is lost too goes by its file's."""
    entries: list[Entry] = []
    try:
        entries = [Entry(name, file, label=label) for name, file, label in json.loads((path / NAMES).read_bytes())]
    except (OSError, ValueError, TypeError):
        for folder in sorted(path.glob("catalogue-*"), key=lambda folder: folder.stat().st_mtime):
            with suppress(sqlite3.Error):
                entries = [entry for entry in Catalogue(folder).entries() if (path / entry.file).is_file()]
    unnamed = set((path / SHAPES).glob("*.ply")) - {path / entry.file for entry in entries}
    return entries + [Entry(file.stem, f"{SHAPES}/{file.name}") for file in sorted(unnamed) if file.name[0] != "."]
