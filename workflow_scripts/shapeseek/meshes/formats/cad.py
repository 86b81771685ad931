"""STEP and IGES files, tessellated by Open CASCADE through cascadio.

Open CASCADE runs in a process of its own, because it prints to standard output and can crash on a damaged file.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.assembly import Assembly
from shapeseek.meshes.formats import gltf
from shapeseek.meshes.shape import Shape

_PATIENCE = 600  # seconds
_MILLIMETRES = {"step": 1000, "iges": 1}  # millimetres in one unit of cascadio's output, whichever unit the file has
# The tolerances are relative, so a part has the same facets at any size.
_PROGRAM = """
import sys, pathlib, cascadio
source, target = map(pathlib.Path, sys.argv[2:])
fineness = dict(tol_linear=0.02, tol_angular=0.25, tol_relative=True)
target.write_bytes(cascadio.load(source.read_bytes(), sys.argv[1], use_parallel=False, **fineness))
"""


def read(path: Path, root: Path) -> Assembly:
    """The tessellated surface of a STEP or IGES file, in millimetres.

    Raises `ShapeError` if the file is damaged, and `OSError` if Open CASCADE fails or takes too long.
    """
    kind = "step" if path.suffix.lower() in (".step", ".stp") else "iges"
    _check_end(path, kind)
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch, "converted.glb")
        try:
            command = [sys.executable, "-P", "-c", _PROGRAM, kind, str(path), str(target)]
            finished = subprocess.run(command, capture_output=True, timeout=_PATIENCE, check=False)
        except subprocess.TimeoutExpired as error:
            raise OSError(f"Open CASCADE gave no result in {_PATIENCE} seconds") from error
        if finished.returncode:
            last_words = finished.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise OSError(f"Open CASCADE failed on it ({last_words or f'exit code {finished.returncode}'})")
        if target.stat().st_size == 0:
            raise ShapeError(f"no geometry: it is damaged {kind.upper()}, or holds no surface")
        converted = gltf.read(target)
    return Assembly.of(Shape(converted.vertices * _MILLIMETRES[kind], converted.faces, 1.0))


def _check_end(path: Path, kind: str) -> None:
    """Refuse a truncated file, because Open CASCADE would convert as much of it as it can without complaint."""
    with path.open("rb") as file:
        opening = file.read(4096)
        file.seek(max(0, path.stat().st_size - 65536))
        ending = file.read().rstrip(b"\0\x1a \t\r\n")
    if kind == "step" and b"ISO-10303-21" not in opening:
        raise ShapeError("not a mesh: no STEP header")
    if not (b"END-ISO-10303-21" in ending if kind == "step" else ending[-8:-7] == b"T"):
        raise ShapeError(f"cut short, or not {kind.upper()}: its last line is missing")
