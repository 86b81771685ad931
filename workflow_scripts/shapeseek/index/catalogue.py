"""The catalogue of an index: which files, and which parts within them, hold each shape. It is written only once."""

import os
import sqlite3
import threading
import unicodedata
import weakref
from collections.abc import Sequence
from contextlib import closing
from operator import attrgetter
from pathlib import Path

from shapeseek.core.errors import FileError
from shapeseek.index.entry import Entry
from shapeseek.storage.atomic import replacing
from shapeseek.storage.sqlite import sqlite_address

FILE = "files.sqlite"
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA user_version = 2;
CREATE TABLE files (
    name TEXT, file BLOB, digest TEXT, reason TEXT, label TEXT, row INTEGER,
    part_number INTEGER, part_name TEXT, count INTEGER, folded TEXT
);
"""
_COLUMNS = ("digest", "reason", "label", "row", "part_number", "part_name", "count")  # in the order of `Entry`
_INDEXES = "CREATE INDEX by_row ON files (row); CREATE INDEX by_digest ON files (digest);"


def write_catalogue(folder: Path, entries: Sequence[Entry]) -> None:
    """Write the entries into a section's folder, in the order in which copies are shown."""
    rows = (
        (item.name, os.fsencode(item.file), *attrgetter(*_COLUMNS)(item), _folded(item.name, item.part_name))
        for item in sorted(entries, key=Entry.rank)
    )
    try:
        with replacing(folder / FILE) as temporary, closing(sqlite3.connect(temporary)) as connection:
            connection.executescript(_SCHEMA)
            connection.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            connection.executescript(_INDEXES)
    except sqlite3.OperationalError as error:
        raise FileError(folder / FILE, f"cannot be written: {error}") from error


class Catalogue:
    """A catalogue that is open for reading. Any thread may use it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        address = sqlite_address((folder / FILE).resolve(), "immutable=1")
        self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._turn = threading.Lock()
        has_parts = self._connection.execute("PRAGMA user_version").fetchone()[0] >= 2  # format 1 had whole files only
        self._columns = ", ".join(_COLUMNS if has_parts else _COLUMNS[:4])

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Catalogue, (self._folder,)  # a worker opens it again

    def entries(self) -> list[Entry]:
        """All entries, those that were left out included."""
        return self._select("1")

    def left_out(self) -> list[Entry]:
        """The entries that have no shape in the index."""
        return self._select("row IS NULL")

    def of_row(self, row: int) -> list[Entry]:
        """The entries that hold one shape, the likeliest original first."""
        return self._select("row = ?", row)

    def of_digest(self, digest: str) -> list[Entry]:
        """The indexed entries of the whole files that have this content."""
        return [entry for entry in self._select("digest = ? AND +row IS NOT NULL", digest) if not entry.part_number]

    def named(self, text: str, most: int) -> list[Entry]:
        """The indexed entries whose names hold every word of the text, whatever their case and accents."""
        words = _folded(text).split()[:8]
        return self._select(" AND ".join(["+row IS NOT NULL", *["instr(folded, ?)"] * len(words)]), *words, most=most)

    def _select(self, condition: str, *values: object, most: int = -1) -> list[Entry]:
        query = f"SELECT name, file, {self._columns} FROM files WHERE {condition} ORDER BY rowid LIMIT ?"
        with self._turn:
            rows = self._connection.execute(query, [*values, most]).fetchall()
        return [Entry(name, os.fsdecode(file), *others) for name, file, *others in rows]


def _folded(*texts: str) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(texts).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
