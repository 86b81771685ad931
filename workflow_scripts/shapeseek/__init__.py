"""Find similar 3D shapes. docs/python.md describes these names, which load when they are first used."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from shapeseek.core.version import __version__

if TYPE_CHECKING:
    from shapeseek.comparison.changes.comparing import compare
    from shapeseek.comparison.changes.results import Comparison, Region
    from shapeseek.core.errors import FileError, UserError
    from shapeseek.duplicates.finding import Group, Member, NearMiss, find_duplicates, find_near_misses
    from shapeseek.geometry.measures import Size
    from shapeseek.index.answers import Answer, Match, Use
    from shapeseek.index.parts import FilePart, list_parts
    from shapeseek.index.searching import Index
    from shapeseek.retrievers.encoders import ShapeEncoder, load_encoder

_HOMES = {
    "comparison.changes.comparing": ("compare",),
    "comparison.changes.results": ("Comparison", "Region"),
    "core.errors": ("FileError", "UserError"),
    "duplicates.finding": ("Group", "Member", "NearMiss", "find_duplicates", "find_near_misses"),
    "geometry.measures": ("Size",),
    "index.answers": ("Answer", "Match", "Use"),
    "index.parts": ("FilePart", "list_parts"),
    "index.searching": ("Index",),
    "retrievers.encoders": ("ShapeEncoder", "load_encoder"),
}
__all__ = ["Answer", "FileError", "Group", "Index", "Match", "Member", "ShapeEncoder", "Size", "UserError"]
__all__ += ["Comparison", "FilePart", "NearMiss", "Region", "Use", "__version__"]
__all__ += ["compare", "find_duplicates", "find_near_misses", "list_parts", "load_encoder"]

# OpenMP's threads spin for milliseconds as they wait for each other, which makes training a hundred times slower while
# another program has one of the cores. This counts only if torch is not loaded yet.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"shapeseek.{home}"), name)
    raise AttributeError(f"module 'shapeseek' has no attribute {name!r}")
