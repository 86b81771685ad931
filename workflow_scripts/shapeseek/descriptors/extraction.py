"""One descriptor of many files, as a store."""

import time
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.machine import RunOptions
from shapeseek.core.messages import with_progress
from shapeseek.core.workers import Failure, attempt, in_workers
from shapeseek.descriptors.definition import Descriptor
from shapeseek.descriptors.describing import begin, complete, device_for, prepare
from shapeseek.meshes.pose import random_pose
from shapeseek.storage.store import Store, strings


def extract(files: Mapping[str, Path], descriptor: Descriptor, run: RunOptions, posed: bool = False) -> Store:
    """Describe the files, which are given by their ids. The store has a float32 row, or else a reason, for each id.

    With `posed`, each shape is first turned and scaled at random, seeded by its id.
    """
    recorded, device = prepare(descriptor), device_for([descriptor], run.device)
    tasks = {name: (path, name if posed else None) for name, path in files.items()}
    results = in_workers(_describe, tasks, run.jobs, run.timeout, (descriptor, device))
    rows: dict[str, Array | Failure] = {}
    seconds: dict[str, float] = {}
    for name, result in with_progress(results, len(tasks), "describing"):
        if isinstance(result, Failure):
            rows[name] = result
        else:
            rows[name], seconds[name] = attempt(complete, result[0], descriptor, device), result[1]
    left_out = {name: row.reason for name in files if isinstance(row := rows[name], Failure)}
    ids = strings(name for name in files if name not in left_out)
    values, blank = np.array([rows[name] for name in ids], np.float32), strings([""] * len(ids))
    timing = {"cpu_seconds": np.array([seconds[name] for name in ids])}
    settings = {"descriptor_settings": descriptor.settings | recorded, "descriptor_version": descriptor.version}
    return Store(ids, blank, blank, values, settings, left_out, timing)


def _describe(path: Path, pose_seed: str | None, descriptor: Descriptor, device: str) -> tuple[Array, float]:
    from shapeseek.meshes.reading import read_shape  # only the workers need the compiled kernels

    for function in descriptor.functions:
        resolve_name(function)  # so that importing does not count towards the shape's time
    start, shape = time.process_time(), read_shape(path)
    if pose_seed is not None:
        shape = random_pose(shape, np.random.default_rng(list(pose_seed.encode())))
    return begin(shape, descriptor, device), time.process_time() - start
