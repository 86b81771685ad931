"""Run `duplicates` on real STEP files and their own STL exports, and see whether each pair is grouped.

python benchmarks/twins.py DEST/freecad DEST/projects

Each folder has a twins.csv with the columns step, stl and exact_area. The rules of the comparison were settled on the
rows with even numbers, so those and the others are reported apart.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

_MIXED = 0.002  # STEP files whose exact areas differ by more than this share are different parts


class Twin(NamedTuple):
    step: str
    stl: str
    area: float


def gather(sources: list[Path], folder: Path) -> list[Twin]:
    """Copy the twins, and nothing else, into the folder."""
    twins = []
    for source in sources:
        for row in csv.DictReader((source / "twins.csv").read_text().splitlines()):
            for name in (row["step"], row["stl"]):
                (folder / source.name / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source / name, folder / source.name / name)
            twins.append(Twin(f"{source.name}/{row['step']}", f"{source.name}/{row['stl']}", float(row["exact_area"])))
    return twins


def report(twins: list[Twin], groups: list[list[str]]) -> None:
    group_of = {path: number for number, paths in enumerate(groups) for path in paths}
    is_grouped = [group_of.get(twin.step, -1) == group_of.get(twin.stl, -2) for twin in twins]
    for number, twin in enumerate(twins):
        if not is_grouped[number]:
            print(f"missed: row {number}, {twin.step}")
    for name, some in (("even rows", is_grouped[::2]), ("odd rows", is_grouped[1::2]), ("all", is_grouped)):
        print(f"{name:9} {sum(some):4} of {len(some)} grouped, {sum(some) / len(some):.1%}")
    areas = {twin.step: twin.area for twin in twins}
    held = [[areas[path] for path in paths if path in areas] for paths in groups]
    mixed = [paths for paths, own in zip(groups, held, strict=True) if own and max(own) > (1 + _MIXED) * min(own)]
    print(f"groups whose exact areas differ by more than {_MIXED:.1%}: {mixed or 'none'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        twins, start = gather(parser.parse_args().sources, Path(scratch)), time.perf_counter()
        command = [sys.executable, "-m", "shapeseek", "duplicates", scratch, "--format", "json"]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    seconds, files = time.perf_counter() - start, len({name for twin in twins for name in twin[:2]})
    report(twins, [group["paths"] for group in json.loads(output)])
    spent = os.times().children_user + os.times().children_system
    print(f"{files} files: {seconds:.0f} s, and {spent / files:.3f} CPU seconds a file")


if __name__ == "__main__":
    main()
