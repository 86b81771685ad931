"""Real CAD files and assemblies: are the meshes right, are the uses of parts found, and what do many places cost?

    python benchmarks/assemblies.py areas FOLDER...    # each has a twins.csv with the columns step and exact_area
    python benchmarks/assemblies.py uses INDEX
    python benchmarks/assemblies.py places

`uses` judges the index without the comparison that made it. A file counts as a part's own if their areas, volumes and
dimensions agree to within what tessellation can cause. That also holds for mirror images and for slight revisions, so
each disagreement is listed, with what `compare` says about it.
"""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from shapeseek import FileError, Index, compare
from shapeseek.core.arrays import Array
from shapeseek.geometry.measures import scales
from shapeseek.index.descriptions import MEASURES_KEY, Descriptions
from shapeseek.index.manifest import DESCRIPTIONS
from shapeseek.index.sources import shape_sources
from shapeseek.meshes.reading import read_shape

_LIKELY, _IMPOSSIBLE = 0.004, 0.02  # the largest relative difference of the measures of two files of one part


def areas(*folders: str) -> None:
    errors = {}
    for folder in map(Path, folders):
        for row in csv.DictReader((folder / "twins.csv").read_text("utf-8").splitlines()):
            try:
                errors[row["step"]] = abs(read_shape(folder / row["step"]).areas.sum() / float(row["exact_area"]) - 1)
            except FileError as error:
                errors[row["step"]] = np.inf
                print(error)
    within = sum(error <= 0.01 for error in errors.values())
    print(f"{within} of {len(errors)} meshes are within 1% of the exact area; the worst: {max(errors.values()):.2%}")


def uses(path: str) -> None:
    index = Index(path)
    entries = [entry for entry in index.catalogue.entries() if not entry.reason]
    holders = {entry.name for entry in entries if entry.part_number}
    with Descriptions.opened(index.path / DESCRIPTIONS) as descriptions:
        sizes = _sizes(descriptions.arrays(MEASURES_KEY, [entry.content for entry in entries])[0])
        sources = shape_sources(entries, index.root, descriptions)
    found = likely = impossible = 0
    for own in (at for at, entry in enumerate(entries) if entry.name not in holders):
        gaps = np.nanmax(np.abs(sizes / sizes[own] - 1), axis=1)
        sure_gaps = np.nanmax(np.abs(sizes / sizes[own] - 1)[:, 3:], axis=1)  # a box can be laid in several ways
        linked = {entry.name for entry in entries if entry.part_number and entry.row == entries[own].row}
        for part in (at for at, entry in enumerate(entries) if entry.part_number):
            is_linked = entries[part].row == entries[own].row
            if gaps[part] <= _LIKELY and (is_linked or entries[part].name not in linked):
                likely, found = likely + 1, found + is_linked
                if not is_linked:
                    said = compare(sources[own](), sources[part]())
                    print(f"missed: {entries[own].name} in {entries[part].title}: {said.relation}", said.max_deviation)
            if is_linked and sure_gaps[part] > _IMPOSSIBLE:
                impossible += 1
                print(
                    f"wrong: {entries[own].name} in {entries[part].title}: the measures differ by {sure_gaps[part]:.1%}"
                )
    print(f"{found} of {likely} likely uses are found, and {impossible} that their measures rule out")


def places() -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from cad_files import cylinder, write_assembly

    for count in (1, 100):
        with tempfile.TemporaryDirectory() as scratch:
            shifts = [[(40 * part, 40 * (at % 10), 80 * (at // 10)) for at in range(count)] for part in range(50)]
            parts = {f"pin {at}": (cylinder(2 + at / 5, 60 - at), shifts[at]) for at in range(50)}
            write_assembly(parts, Path(scratch, "files", "assembly.step"))
            start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
            command = [sys.executable, "-m", "shapeseek", "index", "files", "-o", "index", "--jobs", "1"]
            subprocess.run(command, cwd=scratch, check=True, capture_output=True)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            used = f"{seconds:.1f} CPU s, {time.perf_counter() - start:.1f} s, {after.ru_maxrss / 1024:.0f} MB"
            print(f"50 parts in {50 * count:,} places: {len(Index(Path(scratch, 'index')))} shapes, {used}")


def _sizes(measures: Array) -> Array:
    """(n, 5): the dimensions, and the lengths that go with the area and the volume, in millimetres."""
    lengths = [measures["dimensions"], np.sqrt(measures["area"]), np.cbrt(measures["volume"])]
    return np.column_stack(lengths) * scales(measures)[:, None]


if __name__ == "__main__":
    {"areas": areas, "uses": uses, "places": places}[sys.argv[1]](*sys.argv[2:])  # type: ignore[operator]
