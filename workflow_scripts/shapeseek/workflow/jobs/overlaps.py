"""The rule `find_overlap`: which shapes of a corpus are test shapes of the data set that is scored."""

import json
from pathlib import Path, PurePosixPath

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.workers import Failure, in_workers
from shapeseek.datasets.listing import TRAIN, Entry, Layout, list_dataset
from shapeseek.geometry.measures import MEASURES, is_same_mesh
from shapeseek.geometry.measuring import measure
from shapeseek.meshes.reading import read_shape
from shapeseek.storage.atomic import write_text


def find_overlap(overlap: Path, scored: Layout, source: Layout, declared: bool, timeout: float, threads: int) -> None:
    """Write the id of each shape of `source` that must not be learned from, with the reason.

    A shape is a test shape if it is the same mesh as one, in any format, pose and scale. Where the config has
    `declared` that the two sets overlap, their files need not be alike: one may hold point clouds of the other's
    meshes. Then the source's own test split counts too, and so does each shape that is named as a test shape is.
    """
    tests = [entry for entry in list_dataset(scored).entries if entry.file and entry.split != TRAIN]
    entries, test_names = [entry for entry in list_dataset(source).entries if entry.file], set(map(_name, tests))
    reasons = {
        entry.id: "the data sets are declared to overlap"
        for entry in entries
        if declared and (entry.split != TRAIN or _name(entry) in test_names)
    }
    test_files = {str(scored.folder / entry.file): entry.id for entry in tests}
    files = {str(source.folder / entry.file): entry.id for entry in entries if entry.id not in reasons}
    results = in_workers(_measure, {file: (Path(file),) for file in test_files | files}, threads, timeout)
    records = {file: record for file, record in results if not isinstance(record, Failure)}
    read_tests = [file for file in test_files if file in records]
    known = np.array([records[file] for file in read_tests], MEASURES)
    for file in filter(records.__contains__, files):
        rows = np.flatnonzero(known["vertices"] == records[file]["vertices"])
        if len(same := rows[is_same_mesh(known[rows], records[file])]):
            reasons[files[file]] = f"it is the same mesh as the test shape {test_files[read_tests[same[0]]]}"
    write_text(overlap, json.dumps(reasons, indent=1))


def _measure(path: Path) -> Array:
    return measure(read_shape(path), with_size=False)


def _name(entry: Entry) -> str:
    return PurePosixPath(entry.file).stem
