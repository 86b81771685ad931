"""What comparisons have found out, kept in SQLite so that no two contents are compared twice."""

import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self, SupportsFloat

import numpy as np

from shapeseek.comparison.relations import Verdict
from shapeseek.core.arrays import Array

VERDICTS = "verdicts.sqlite"  # the file's name in an index
_VERSION = 8  # raise it when the comparison, or the reading of a file, could give another answer for the same contents
_COMMIT_SECONDS = 2
_SCHEMA = """
CREATE TABLE IF NOT EXISTS findings (
    first TEXT, second TEXT, question TEXT, version INT, words TEXT, numbers BLOB,
    PRIMARY KEY (first, second, question, version)
) WITHOUT ROWID
"""


class Key(NamedTuple):
    """A question about two contents. For a question about one content, `second` is empty."""

    first: str
    second: str
    question: str

    @classmethod
    def of(cls, topic: str, first: str, second: str, units: tuple[SupportsFloat, ...], tolerance: float) -> "Key":
        """The key of a comparison. `units` are the millimetres in one unit of each content, or NaN if it has none."""
        return cls(first, second, f"{topic} {float(units[0])} {float(units[1])} {float(tolerance)}")


class Finding(NamedTuple):
    """The answer to a question, in the form in which it is stored. It has no numbers if the answer is "no"."""

    words: str
    numbers: Array

    @classmethod
    def of(cls, verdict: Verdict | None) -> "Finding":
        """The stored form of what `relate` has returned."""
        if verdict is None:
            return cls("", np.zeros(0))
        numbers = [*verdict.transform.ravel(), verdict.scale, verdict.deviation, verdict.mean_deviation]
        return cls(verdict.relation, np.array(numbers))

    @property
    def is_yes(self) -> bool:
        """Whether the answer is anything but "no"."""
        return len(self.numbers) > 0

    @property
    def is_final(self) -> bool:
        """Whether a search for the original can stop here. A decimated copy may fit another original even better."""
        return self.is_yes and "decimated" not in self.words

    def verdict(self) -> Verdict | None:
        """The reverse of `of`."""
        if not self.is_yes:
            return None
        return Verdict(self.words, self.numbers[:16].reshape(4, 4), *self.numbers[16:].tolist())


class VerdictStore:
    """A context manager over one SQLite file, or over memory if `path` is None.

    Everything in the file can be computed again, so no trouble with it is an error. A damaged file is made anew, and if
    it cannot be written, new findings last only as long as this object. The file is created by the first finding.
    """

    def __init__(self, path: Path | None) -> None:
        self._path, self._committed = path, time.monotonic()
        self._connection: sqlite3.Connection | None = None
        self._found: dict[Key, Finding | None] = {}
        self._unsaved: dict[Key, Finding] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._commit()
        self._close()

    def get(self, key: Key) -> Finding | None:
        """The answer to this question, or None if it is not known."""
        if key not in self._found:
            self._found[key] = None
            if self._exists():
                query = "SELECT words, numbers FROM findings WHERE (first, second, question, version) = (?, ?, ?, ?)"
                with self._tolerating_errors():
                    if row := self._connected().execute(query, [*key, _VERSION]).fetchone():
                        self._found[key] = Finding(row[0], np.frombuffer(row[1], "<f8"))
        return self._found[key]

    def add(self, key: Key, finding: Finding) -> None:
        """Keep an answer. Each commit waits for the disk, so one happens only every two seconds, and at the end."""
        self._found[key] = self._unsaved[key] = finding
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._commit()

    def forget_others(self, contents: Collection[str]) -> None:
        """Forget what concerns any content but these, and what other versions of the comparison have found."""
        self._commit()
        kept = {"", *contents}
        self._found = {key: value for key, value in self._found.items() if kept.issuperset(key[:2])}
        if self._exists():
            with self._tolerating_errors(), self._connected() as connection:
                rows = connection.execute("SELECT first, second, question, version FROM findings")
                gone = [row for row in rows if row[3] != _VERSION or not kept.issuperset(row[:2])]
                statement = "DELETE FROM findings WHERE (first, second, question, version) = (?, ?, ?, ?)"
                connection.executemany(statement, gone)

    def _commit(self) -> None:
        rows = [(*key, _VERSION, words, row.astype("<f8").tobytes()) for key, (words, row) in self._unsaved.items()]
        if rows and self._path:
            for _ in range(2):  # the first try may find the file damaged, and remove it
                with self._tolerating_errors(), self._connected() as connection:
                    connection.executemany("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?)", rows)
                    break
        self._unsaved, self._committed = {}, time.monotonic()

    def _exists(self) -> bool:
        return self._connection is not None or (self._path is not None and self._path.is_file())

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(self._path or ":memory:", timeout=5)
            self._connection.execute(_SCHEMA)
        return self._connection

    def _close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @contextmanager
    def _tolerating_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError:  # the file is read-only or locked, or the disk is full
            pass
        except (sqlite3.DatabaseError, ValueError, TypeError):
            self._close()
            if self._path:
                with suppress(OSError):
                    self._path.unlink()
