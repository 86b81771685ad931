"""A data set's shapes, with their labels and split, from class folders or from `.cla` files."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple
from unicodedata import normalize

from shapeseek.core.errors import FileError
from shapeseek.datasets.cla import read_cla
from shapeseek.datasets.files import shape_files

TRAIN, TEST, QUERY = "train", "test", "query"  # the names of the splits


@dataclass(frozen=True)
class Layout:
    """Where a data set's files are, and how to find their classes and their splits."""

    folder: Path
    classes: dict[str, str] = field(default_factory=dict)  # a `.cla` file for "train" and "test", or one for "all"
    stem: str = "{id}"  # how a file is named after its id in a `.cla` file
    random_split: bool = False  # split at random, even where the folders or `.cla` files give a split
    split_seed: int = 0
    queries: str = ""  # a folder of queries. All other shapes are then the database, and there are no classes.
    without_training: bool = False  # leave the training split out of the listing
    # Drop the test split, and test on some of the training shapes instead: on some of each class, or on whole classes.
    validation: Literal["", "shapes", "classes"] = ""


class Entry(NamedTuple):
    """One shape of a data set. Its `id` is its id in a `.cla` file, or else its relative path."""

    id: str
    file: str  # relative to the folder; empty for a model that a `.cla` file lists but the folder lacks
    label: str
    split: str


@dataclass(frozen=True)
class Listing:
    """The shapes of a data set, and the tree of their classes."""

    entries: list[Entry]
    parents: dict[str, str]  # the parent of each class that has one
    files: int = 0  # the number of shape files in all splits, including any that `entries` leaves out


def list_dataset(layout: Layout) -> Listing:
    """List a data set's shapes. If it has no split of its own, a random third of each class becomes the test split."""
    listing = _with_splits(layout)
    entries = _held_out(listing.entries, layout) if layout.validation else listing.entries
    entries = [entry for entry in entries if not (layout.without_training and entry.split == TRAIN)]
    return Listing(entries, listing.parents, sum(bool(entry.file) for entry in listing.entries))


def class_and_split(name: str) -> tuple[str, str]:
    """The class and the split in a path `<class>/…`, `<class>/<split>/…` or `<split>/<class>/…`. Either may be ""."""
    folders = name.split("/")[:-1]
    split = next((segment for segment in folders[:2] if segment.lower() in (TRAIN, TEST)), "")
    return next((segment for segment in folders if segment != split), ""), split.lower()


def _with_splits(layout: Layout) -> Listing:
    files = shape_files(layout.folder)
    if layout.queries:
        return _with_queries(layout, files)
    listing = _from_cla(layout, files) if layout.classes else Listing(_from_folders(layout.folder, files), {})
    unsplit = [entry for entry in listing.entries if not entry.split]
    if layout.random_split or len(unsplit) == len(listing.entries):
        thirds = _split_each_class(listing.entries, layout.split_seed, lambda size: round(size / 3))
        return Listing(thirds, listing.parents)  # as in Wang et al., section 4.1
    if unsplit:
        cause = "in neither a train nor a test folder, though other shapes are"
        raise FileError(layout.folder / unsplit[0].file, cause)
    return listing


def _from_folders(folder: Path, files: dict[str, Path]) -> list[Entry]:
    entries = []
    for name, path in files.items():
        label, split = class_and_split(name)
        if not label:
            raise FileError(path, f"not in a class folder; {folder} needs one folder for each class")
        entries.append(Entry(name, name, label, split))
    return entries


def _with_queries(layout: Layout, files: dict[str, Path]) -> Listing:
    queries = layout.folder / layout.queries
    entries = [Entry(name, name, "", QUERY if path.is_relative_to(queries) else TEST) for name, path in files.items()]
    if len({entry.split for entry in entries}) < 2:
        raise FileError(queries, "there must be shapes both in this folder of queries and outside it")
    return Listing(entries, {})


def _from_cla(layout: Layout, files: dict[str, Path]) -> Listing:
    by_stem = defaultdict(list)
    for file, path in files.items():
        by_stem[path.stem].append(file)
    entries: dict[str, Entry] = {}
    parents: dict[str, str] = {}
    for split, name in layout.classes.items():
        classification = read_cla(layout.folder / name)
        parents |= classification.parents
        for model, label in classification.labels.items():
            paths = by_stem[layout.stem.replace("{id}", model)]
            if len(paths) > 1:
                raise FileError(layout.folder / name, f"model {model!r} could be {paths[0]} or {paths[1]}")
            if model in entries:
                raise FileError(layout.folder / name, f"model {model!r} is in both the training and the test split")
            entries[model] = Entry(model, paths[0] if paths else "", label, "" if split == "all" else split)
    if not any(entry.file for entry in entries.values()):
        raise FileError(layout.folder, f"no file is named {layout.stem!r} after an id in its .cla files; set `stem`")
    return Listing(list(entries.values()), parents)


def _held_out(entries: list[Entry], layout: Layout) -> list[Entry]:
    """The training shapes alone, of which half of the classes, or else a fifth of each class, become the test split."""
    training, seed = [entry for entry in entries if entry.split == TRAIN], f"validation {layout.split_seed}"
    if layout.validation == "classes":
        held = set(_shuffled({entry.label for entry in training}, seed)[::2])
        split = [entry._replace(split=TEST if entry.label in held else TRAIN) for entry in training]
    else:  # a class is scored only if it has three test shapes, and it must keep as many for training
        split = _split_each_class(training, seed, lambda size: max(3, round(size / 5)) * (size >= 6))
    if len({entry.split for entry in split}) < 2:
        raise FileError(layout.folder, "it has too few training shapes to hold any out for validation")
    return split


def _split_each_class(entries: list[Entry], seed: object, test_size: Callable[[int], int]) -> list[Entry]:
    """Put `test_size` of each class's size in the test split: the same shapes on every platform."""
    members = defaultdict(list)
    for entry in entries:
        members[entry.label].append(entry.id)
    test = {name for names in members.values() for name in _shuffled(names, seed)[: test_size(len(names))]}
    return [entry._replace(split=TEST if entry.id in test else TRAIN) for entry in entries]


def _shuffled(names: Iterable[str], seed: object) -> list[str]:
    return sorted(names, key=lambda name: hashlib.sha256(normalize("NFC", f"{seed} {name}").encode()).digest())
