"""What is known of each file's content, kept in SQLite as soon as it is known, so that no work is done twice."""

import json
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.geometry.measures import MEASURES
from shapeseek.storage.sqlite import sqlite_address

MEASURES_KEY = "measures"
_READERS_VERSION = "0.4.0"  # the last release that changed what files are read as; what older ones read is read again
PARTS_KEY = f"parts-{_READERS_VERSION}"  # the list of a file's parts, which is empty unless it has several
REVISED_KEY = "revised"  # the release whose readers gave another shape for a content than earlier ones did
MESH_KEY = "mesh"  # see `index.sources`
_KEPT_SECONDS = 30 * 86400  # after a file has gone; a folder that was only unmounted is then not described again
_COMMIT_SECONDS = 2
_SCHEMA = """
PRAGMA page_size = 16384;
CREATE TABLE IF NOT EXISTS facts (digest TEXT, key TEXT, shape TEXT, crc INT, value BLOB, PRIMARY KEY (key, digest));
CREATE TABLE IF NOT EXISTS failures (digest TEXT, key TEXT, version TEXT, reason TEXT, PRIMARY KEY (key, digest));
CREATE TABLE IF NOT EXISTS seen (file BLOB PRIMARY KEY, state TEXT, digest TEXT);
CREATE TABLE IF NOT EXISTS gone (digest TEXT PRIMARY KEY, since REAL);
"""


class Descriptions:
    """The measures, thumbnail and descriptors of each content, which `Entry.content` names, and its failures.

    Each value has a key, which says what it is and with which settings it was made.
    """

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection, self._path, self._committed = connection, path, time.monotonic()
        self.files: tuple[Path, ...] = (path,)  # its own, and then those that it has borrowed from
        self.files_read: set[str] = set()  # the digests of the files that were read to fill it, since it was opened

    @classmethod
    @contextmanager
    def opened(cls, path: Path | None) -> Iterator["Descriptions"]:
        """Open or create the file, and commit at the end. Without a path, the file is a temporary one."""
        if path is None:
            with TemporaryDirectory() as folder, cls.opened(Path(folder, "descriptions.sqlite")) as descriptions:
                yield descriptions
            return
        try:
            with closing(sqlite3.connect(path, timeout=60)) as connection:
                connection.executescript(_SCHEMA)
                try:
                    yield cls(connection, path)
                finally:
                    connection.commit()
        except sqlite3.OperationalError as error:
            raise FileError(path, f"cannot be written: {error}") from error
        except sqlite3.DatabaseError as error:
            cause = f"damaged ({error}); delete this one file to have it made again"
            raise FileError(path, cause) from error

    def keys(self) -> list[str]:
        """The keys under which any value is kept."""
        keys, query = [""], "SELECT min(key) FROM facts WHERE key > ?"  # DISTINCT would pass over every value
        while key := self._connection.execute(query, keys[-1:]).fetchone()[0]:
            keys.append(key)
        return keys[1:]

    def rename(self, key: str, new_key: str) -> None:
        """Move all values and failures to another key."""
        for table in ("facts", "failures"):
            self._connection.execute(f"UPDATE OR REPLACE {table} SET key = ? WHERE key = ?", [new_key, key])

    def known(self, key: str) -> set[str]:
        """The contents that have a value under this key."""
        return {digest for (digest,) in self._connection.execute("SELECT digest FROM facts WHERE key = ?", [key])}

    def values(self, key: str) -> dict[str, bytes]:
        """The bytes under this key, for each content that has any. Damaged ones are forgotten, to be made again."""
        query = "SELECT digest, crc, value FROM facts WHERE key = ? AND length(value) > 0"
        return {
            digest: self._checked(digest, *row) for digest, *row in self._connection.execute(query, [key]).fetchall()
        }

    def failures(self, key: str) -> dict[str, str]:
        """The reason for each content that could not be given a value under this key."""
        query = "SELECT digest, reason FROM failures WHERE key = ? AND version = ?"
        return dict(self._connection.execute(query, [key, _READERS_VERSION]))

    def add(self, digest: str, key: str, value: Array | bytes) -> None:
        """Keep a record of measures, a float32 descriptor or the bytes of a picture."""
        shape, data = (None, value) if isinstance(value, bytes) else (json.dumps(value.shape), value.tobytes())
        row = [digest, key, shape, zlib.crc32(data), data]
        self._connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)", row)

    def add_failure(self, digest: str, key: str, reason: str) -> None:
        """Note that another try would fail in the same way."""
        row = [digest, key, _READERS_VERSION, reason]
        self._connection.execute("INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?)", row)

    def arrays(self, key: str, digests: Sequence[str]) -> tuple[Array, Array]:
        """The rows (m, ...) of those among n contents that have a value under this key, and a mask (n,) of them."""
        query, present = "SELECT shape, crc, value FROM facts WHERE key = ? AND digest = ?", np.zeros(len(digests), "?")
        data, shape = bytearray(), "[]"
        for number, digest in enumerate(digests):
            if row := self._connection.execute(query, [key, digest]).fetchone():
                data += self._checked(digest, *row[1:])
                shape, present[number] = row[0], True
        dtype = MEASURES if key == MEASURES_KEY else np.dtype("<f4")
        return np.frombuffer(data, dtype).reshape(present.sum(), *json.loads(shape)), present

    def forget(self, content: str) -> None:
        """Forget all values and failures of one content."""
        rows = [[key, content] for key in {MEASURES_KEY, *self.keys()}]
        for table in ("facts", "failures"):
            self._connection.executemany(f"DELETE FROM {table} WHERE key = ? AND digest = ?", rows)

    def revise(self, content: str) -> None:
        """Forget a content that is now read as another shape, and note that, so that nothing made from it is reused."""
        self.forget(content)
        self.add(content, REVISED_KEY, _READERS_VERSION.encode())

    def _checked(self, content: str, crc: int, value: bytes) -> bytes:
        if zlib.crc32(value) != crc:
            self.forget(content)
            self.forget(content.partition("#")[0])  # so that its file is surveyed again
            raise FileError(self._path, "a record was damaged; run the same command again")
        return value

    def seen(self) -> dict[bytes, tuple[str, str]]:
        """The state in which each file was last hashed, and its digest."""
        return {file: (state, digest) for file, state, digest in self._connection.execute("SELECT * FROM seen")}

    def note_seen(self, file: bytes, state: str, digest: str) -> None:
        """Remember a file's digest, so that it is not hashed again while it keeps this state."""
        self._connection.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", [file, state, digest])

    def absorb(self, other: Path, only: str | None = None) -> None:
        """Take over what another such file knows: all, or `only` one key."""
        if not other.is_file():
            return
        self._connection.commit()
        self._connection.execute("ATTACH ? AS other", [str(other)])
        for table in ("facts", "failures", "seen"):
            condition, values = (" WHERE key = ?", [only]) if only and table != "seen" else ("", [])
            self._connection.execute(f"INSERT OR REPLACE INTO {table} SELECT * FROM other.{table}{condition}", values)
        self._connection.commit()
        self._connection.execute("DETACH other")

    def borrow(self, other: Path) -> None:
        """Take over what another such file knows from its survey. The meshes that it keeps are read where they are."""
        self.absorb(other, MEASURES_KEY)
        self.absorb(other, PARTS_KEY)
        self.files += (other,)

    def forget_others(self, files: Collection[bytes], digests: set[str]) -> None:
        """Forget the files that are not among these, and contents that have been gone for long."""
        run, now = self._connection, time.time()
        run.executemany("DELETE FROM seen WHERE file = ?", [[file] for file in self.seen().keys() - files])
        gone = dict(run.execute("SELECT * FROM gone"))
        absent = (self.known(MEASURES_KEY) | self.failures(MEASURES_KEY).keys()) - digests
        run.executemany("INSERT INTO gone VALUES (?, ?)", [[digest, now] for digest in absent - gone.keys()])
        run.executemany("DELETE FROM gone WHERE digest = ?", [[digest] for digest in gone.keys() - absent])
        if any(gone.get(digest, now) < now - _KEPT_SECONDS for digest in absent):
            expired = "DELETE FROM {} WHERE digest IN (SELECT digest FROM gone WHERE since < ?)"
            for table in ("facts", "failures", "gone"):
                run.execute(expired.format(table), [now - _KEPT_SECONDS])

    def commit(self, when_due: bool = False) -> None:
        """Write what was added. Each commit waits for the disk, so with `when_due` it happens every two seconds."""
        if not when_due or time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._connection.commit()
            self._committed = time.monotonic()


def read_values(path: Path, key: str, digests: Iterable[str]) -> Mapping[str, bytes]:
    """The thumbnails or the meshes of these contents, as far as they can be read. A reader can do without them."""
    query = "SELECT value FROM facts WHERE key = ? AND digest = ?"
    try:
        with closing(sqlite3.connect(sqlite_address(path.resolve(), "mode=rw"), uri=True, timeout=10)) as connection:
            return {name: row[0] for name in digests if (row := connection.execute(query, [key, name]).fetchone())}
    except sqlite3.Error:
        return {}
