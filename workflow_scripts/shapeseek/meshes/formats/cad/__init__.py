"""STEP and IGES files, read and tessellated by Open CASCADE.

Open CASCADE prints to standard output and can crash on a damaged file, so it runs only in guarded processes. This
module and `links` do not load it.
"""

from pathlib import Path

from shapeseek.meshes.assembly import Assembly
from shapeseek.meshes.formats.cad.links import linked_files

__all__ = ["linked_files", "read"]


def read(path: Path, root: Path) -> Assembly:
    """The parts of a STEP or IGES file, in millimetres. Links to other files are followed within the folder `root`.

    Raises `ShapeError` if the file is damaged, and `OSError` if Open CASCADE crashes or takes too long.
    """
    from shapeseek.core.workers import in_guarded_process

    return in_guarded_process(_read, path.absolute(), root.absolute())


def _read(path: Path, root: Path) -> Assembly:
    from shapeseek.meshes.formats.cad.assembling import read_cad

    return read_cad(path, root)
