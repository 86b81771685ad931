"""Time each feature beside its fastest peer, on the same cores, with peak memory and a check of the answers.

    python benchmarks/speed.py DEST [CASE...] [--work FOLDER]

DEST holds the data sets psb, modelnet10, modelnet40_points and projects. It prints the table of docs/performance.md.
"""

import argparse
import tempfile
from pathlib import Path

from cases import comparing, geometry, growth, indexes, learning, waiting
from cases.harness import HEADINGS, Place

_MODULES = (geometry, learning, indexes, comparing, waiting, growth)
CASES = {case.__name__: case for module in _MODULES for case in module.CASES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DEST")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(CASES)}")
    parser.add_argument("--work", type=Path, help="keep the generated inputs here, for the next run")
    options = parser.parse_args()
    if unknown := set(options.cases) - CASES.keys():
        parser.error(f"unknown case {min(unknown)}")
    print("|", " | ".join(HEADINGS), "|\n" + "|---" * len(HEADINGS) + "|")
    with tempfile.TemporaryDirectory() as scratch:
        place = Place(options.data.resolve(), (options.work or Path(scratch)).resolve())
        place.work.mkdir(parents=True, exist_ok=True)
        for name in options.cases or CASES:
            for row in CASES[name](place):
                print("|", " | ".join(row.cells()), "|", flush=True)


if __name__ == "__main__":
    main()
