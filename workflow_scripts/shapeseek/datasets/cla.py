"""The Princeton Shape Benchmark's `.cla` files. The order of their models is also the order of a distance matrix."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from shapeseek.core.errors import FileError, reading

ROOT = "0"  # the parent that a file gives to its top-level classes
UNCLASSIFIED = "-1"  # the class of models that belong to no class


@dataclass(frozen=True)
class Classification:
    """The content of a `.cla` file: the models' classes, and the tree of classes."""

    labels: dict[str, str]  # the class of each model, in the file's order
    parents: dict[str, str]  # the parent of each class that has one


def read_cla(path: Path) -> Classification:
    """Read a `.cla` file. Raises `FileError` if it cannot be read, or is malformed or inconsistent."""
    with reading(path):
        words = path.read_text(encoding="utf-8-sig").split()
    if len(words) < 4 or words[0].upper() != "PSB" or words[1] not in ("1", "2"):
        raise FileError(path, "not a .cla file: it must start with 'PSB 1' and the numbers of classes and models")

    def count(word: str, what: str) -> int:
        if not word.isdecimal() or len(word) > 12:
            raise FileError(path, f"expected {what}, found {word[:40]!r}")
        return int(word)

    declared = count(words[2], "the number of classes"), count(words[3], "the number of models")
    labels: dict[str, str] = {}
    parents: dict[str, str] = {}
    position = 4
    while position < len(words):
        if position + 3 > len(words):
            raise FileError(path, f"it ends within the heading of class {words[position][:40]!r}")
        name, parent, size = words[position : position + 3]
        end = position + 3 + count(size, f"the number of models in class {name!r}")
        if name in parents:
            raise FileError(path, f"class {name!r} appears twice")
        if parent != ROOT and parent not in parents:
            raise FileError(path, f"class {name!r} has the parent {parent!r}, which is not an earlier class")
        if end > len(words):
            raise FileError(path, f"class {name!r} has fewer models than the {size} that it declares")
        parents[name] = parent
        for model in words[position + 3 : end]:
            if model in labels:
                raise FileError(path, f"model {model!r} is listed twice, in {labels[model]!r} and in {name!r}")
            labels[model] = name
        position = end
    if declared != (len(parents), len(labels)):
        found = f"{len(parents)} and {len(labels)}"
        raise FileError(path, f"it declares {declared[0]} classes and {declared[1]} models, but has {found}")
    return Classification(labels, {name: parent for name, parent in parents.items() if parent != ROOT})


def cla_text(ids: Iterable[str], labels: Iterable[str]) -> str:
    """The text of a `.cla` file in which each id has its label as its class, and no class has a parent.

    The classes are in order of first appearance. Names are percent-encoded, because the format splits on blanks.
    """
    members: dict[str, list[str]] = {}
    for name, label in zip(ids, labels, strict=True):
        members.setdefault(quote(label), []).append(quote(name))
    lines = ["PSB 1", f"{len(members)} {sum(map(len, members.values()))}"]
    for label, names in members.items():
        lines += ["", f"{label} {ROOT} {len(names)}", *names]
    return "\n".join(lines) + "\n"
