"""Find similar 3D shapes. docs/python.md describes these names, which load when they are first used."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from shapeseek.core.version import __version__

if TYPE_CHECKING:
    from shapeseek.duplicates.finding import Group, Member, find_duplicates
    from shapeseek.core.errors import FileError, UserError
    from shapeseek.index.answers import Answer, Match
    from shapeseek.index.searching import Index
    from shapeseek.geometry.measures import Size

__all__ = [
    "Answer",
    "FileError",
    "Group",
    "Index",
    "Match",
    "Member",
    "Size",
    "UserError",
    "__version__",
    "find_duplicates",
]
_HOMES = ("errors", "meshes.measures", "index.answers", "index.searching", "duplicates.finding")

# OpenMP's threads spin for milliseconds as they wait for each other, which makes training a hundred times slower while
# another program has one of the cores. This counts only if torch is not loaded yet.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"shapeseek.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'shapeseek' has no attribute {name!r}")
