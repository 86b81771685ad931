"""One descriptor of many files, as a store."""

import time
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.descriptors.describing import Call, begin, complete, device_for, prepare
from shapeseek.core.workers import Failure, attempt, in_workers
from shapeseek.meshes.pose import random_pose
from shapeseek.core.messages import with_progress
from shapeseek.storage.store import Store, strings


def extract(
    files: Mapping[str, Path], call: Call, workers: int, timeout: float, device: str = "cpu", random_pose: bool = False
) -> Store:
    """The store has a float32 row or a reason for each id.

    With `random_pose`, each shape is first turned and scaled at random, seeded by its id.
    """
    facts, device = prepare(call), device_for([call], device)
    tasks = {name: (path, call, device, name if random_pose else None) for name, path in files.items()}
    rows: dict[str, Array | Failure] = {}
    seconds: dict[str, float] = {}
    for name, result in with_progress(in_workers(_describe, tasks, workers, timeout), len(tasks), "describing"):
        if isinstance(result, Failure):
            rows[name] = result
        else:
            rows[name], seconds[name] = attempt(complete, result[0], call, device), result[1]
    left_out = {name: row.reason for name in files if isinstance(row := rows[name], Failure)}
    ids = strings(name for name in files if name not in left_out)
    values, blank = np.array([rows[name] for name in ids], np.float32), strings([""] * len(ids))
    timing = {"cpu_seconds": np.array([seconds[name] for name in ids])}
    return Store(ids, blank, blank, values, {"descriptor_settings": call["settings"] | facts}, left_out, timing)


def _describe(path: Path, call: Call, device: str, pose_seed: str | None) -> tuple[Array, float]:
    from shapeseek.meshes.reading import read_shape  # only the workers need the compiled kernels

    resolve_name(call["function"])  # importing is no part of a shape's time
    start, shape = time.process_time(), read_shape(path)
    if pose_seed is not None:
        shape = random_pose(shape, np.random.default_rng(list(pose_seed.encode())))
    return begin(shape, call, device), time.process_time() - start
