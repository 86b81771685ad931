"""The files of a collection, and which of them hold the same bytes."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from shapeseek.core.errors import FileError
from shapeseek.core.messages import counted, with_progress
from shapeseek.datasets.files import scan_folder
from shapeseek.index.contents import identify, is_unchanged, link_root
from shapeseek.index.descriptions import Descriptions
from shapeseek.index.entry import Entry
from shapeseek.meshes.suffixes import FOREIGN_SUFFIXES, SUFFIXES, suffix_of, why_unreadable

_log = logging.getLogger(__name__)


def folder_entries(folder: Path, exclude: Sequence[str]) -> list[Entry]:
    """The folder's files, and what in it cannot be reached. A folder without shapes, perhaps unmounted, is refused."""
    found = scan_folder(folder, SUFFIXES + FOREIGN_SUFFIXES, exclude)
    if not found.files:
        besides = " that is not excluded" if exclude else f" ({', '.join(SUFFIXES)})"
        raise FileError(folder, f"this folder holds no shape file{besides}")
    unreachable = [Entry(name, "", reason=reason) for name, reason in found.unreachable.items()]
    return [Entry(name, file) for name, file in found.files.items()] + unreachable


def report_formats(entries: Sequence[Entry]) -> None:
    """Count the files by format, and mark those of formats that cannot be read."""
    counts = Counter(suffix_of(entry.file) for entry in entries if entry.file)
    formats = ", ".join(f"{count:,} {suffix[1:].upper()}" for suffix, count in counts.most_common())
    _log.info("found %s: %s", counted(counts.total(), "file"), formats)
    reasons = {suffix: why_unreadable(suffix) for suffix in counts}
    for suffix, reason in reasons.items():
        if reason:
            _log.warning("%s cannot be read: %s", counted(counts[suffix], f"{suffix[1:].upper()} file"), reason)
    for entry in entries:
        entry.reason = entry.reason or reasons.get(suffix_of(entry.file), "")


def identify_all(entries: Sequence[Entry], root: Path, descriptions: Descriptions, threads: int) -> None:
    """Give each entry its digest, or a reason. Only new and changed files are read."""
    seen, unread = descriptions.seen(), []
    for entry in entries:
        if not (entry.reason or entry.digest):
            state, digest = seen.get(os.fsencode(entry.file), ("", ""))
            if digest and is_unchanged(root / entry.file, state):
                entry.state, entry.digest = state, digest
            else:
                unread.append(entry)

    def read(entry: Entry) -> Entry:
        try:
            entry.state, entry.digest = identify(root / entry.file, link_root(root / entry.file, root))
        except FileError as error:
            entry.reason = error.cause
        return entry

    pool = ThreadPoolExecutor(threads)
    try:
        for entry in with_progress(pool.map(read, unread), len(unread), "hashing"):
            if entry.digest:
                descriptions.note_seen(os.fsencode(entry.file), entry.state, entry.digest)
                descriptions.commit(when_due=True)
    finally:
        pool.shutdown(cancel_futures=True)


def report_left_out(entries: Sequence[Entry]) -> None:
    """Log each entry that has a reason."""
    for entry in entries:
        if entry.reason:
            _log.warning("left out %s: %s", entry.title, entry.reason)
