"""The rule `digest_data`: one digest of a data set, by which two people can tell that they scored the same shapes."""

import hashlib
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from shapeseek.datasets.listing import Layout, list_dataset
from shapeseek.storage.atomic import write_text
from shapeseek.storage.file_state import file_sha256


def digest_data(digest: Path, layout: Layout, label_files: list[str], threads: int) -> None:
    """Write the SHA-256 of every shape's id, label, split and content, and of the files of classes and grades."""
    entries = sorted(entry for entry in list_dataset(layout).entries if entry.file)
    with ThreadPoolExecutor(threads) as pool:
        contents = list(pool.map(partial(_content, layout.folder), [*(entry.file for entry in entries), *label_files]))
    lines = [[entry.id, entry.label, entry.split] for entry in entries]
    sha256 = hashlib.sha256(json.dumps([lines, contents]).encode()).hexdigest()
    write_text(digest, json.dumps({"sha256": sha256, "shapes": Counter(entry.split for entry in entries)}, indent=1))


def _content(folder: Path, file: str) -> str:
    try:
        return file_sha256(folder / file)
    except OSError:  # the tables name such a file, among the shapes that are left out
        return "unreadable"
