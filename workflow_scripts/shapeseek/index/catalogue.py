"""Where each shape of an index is found: an SQLite file that is never changed once it is written."""

import os
import sqlite3
import threading
import unicodedata
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from shapeseek.core.errors import FileError
from shapeseek.index.collection import Entry
from shapeseek.storage.atomic import replacing

FILE = "files.sqlite"
_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE files (name TEXT, file BLOB, digest TEXT, reason TEXT, label TEXT, row INTEGER, folded TEXT);
"""
_INDEXES = "CREATE INDEX by_row ON files (row); CREATE INDEX by_digest ON files (digest);"


def write_catalogue(folder: Path, entries: Sequence[Entry]) -> None:
    rows = (
        (item.name, os.fsencode(item.file), item.digest, item.reason, item.label, item.row, _folded(item.name))
        for item in sorted(entries, key=Entry.rank)
    )
    try:
        with replacing(folder / FILE) as temporary, closing(sqlite3.connect(temporary)) as connection:
            connection.executescript(_SCHEMA)
            connection.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            connection.executescript(_INDEXES)
    except sqlite3.OperationalError as error:
        raise FileError(folder / FILE, f"cannot be written: {error}") from error


class Catalogue:
    def __init__(self, folder: Path) -> None:
        address = f"{(folder / FILE).resolve().as_uri()}?immutable=1"
        self._connection = sqlite3.connect(address, uri=True, check_same_thread=False)
        self._turn = threading.Lock()

    def __del__(self) -> None:
        self._connection.close()

    def entries(self) -> list[Entry]:
        return self._select("1")

    def left_out(self) -> list[Entry]:
        return self._select("row IS NULL")

    def of_row(self, row: int) -> list[Entry]:
        return self._select("row = ?", row)

    def of_digest(self, digest: str) -> list[Entry]:
        return self._select("digest = ? AND +row IS NOT NULL", digest)

    def named(self, text: str, most: int) -> list[Entry]:
        """Those whose name holds every word of the text, whatever their case and accents."""
        words = _folded(text).split()[:8]
        return self._select(" AND ".join(["+row IS NOT NULL", *["instr(folded, ?)"] * len(words)]), *words, most=most)

    def _select(self, condition: str, *values: object, most: int = -1) -> list[Entry]:
        query = f"SELECT name, file, digest, reason, label, row FROM files WHERE {condition} ORDER BY rowid LIMIT ?"
        with self._turn:
            rows = self._connection.execute(query, [*values, most]).fetchall()
        return [Entry(name, os.fsdecode(file), *others) for name, file, *others in rows]


def _folded(text: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter)
    )
