"""Describing many files in worker processes. A file that fails, crashes or hangs costs that file alone."""

import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from pebble import ProcessExpired, ProcessPool
from tqdm import tqdm

from shapeseek.arrays import Array
from shapeseek.errors import FileError, ShapeError
from shapeseek.meshes.disguise import randomly_posed
from shapeseek.storage.store import Store, strings


def extract(
    files: Mapping[str, Path],
    function: str,
    settings: dict[str, Any],
    workers: int,
    timeout: float,
    prepare: str | None = None,
    random_pose: bool = False,
) -> Store:
    """Apply the descriptor "module:function" to each file. The store has a float32 row or a reason for each id.

    `prepare` names a function of the settings that runs once, first, and returns facts to record. With `random_pose`,
    each shape is first turned and scaled at random, seeded by its id.
    """
    facts = resolve_name(prepare)(**settings) if prepare else {}
    rows: dict[str, Array] = {}
    seconds: dict[str, float] = {}
    left_out: dict[str, str] = {}
    context = multiprocessing.get_context("spawn")
    with ProcessPool(max(1, min(workers, len(files))), initializer=_start_worker, context=context) as pool:
        try:
            jobs = [
                pool.schedule(_describe, [path, function, settings, name if random_pose else None], timeout=timeout)
                for name, path in files.items()
            ]
            progress = tqdm(jobs, unit="shape", disable=None, leave=False, delay=1)
            for name, job in zip(files, progress, strict=True):
                try:
                    result = job.result()
                except TimeoutError:
                    result = f"gave no result in {timeout:g} seconds"
                except ProcessExpired as error:
                    result = f"crashed its worker process (exit code {error.exitcode})"
                if isinstance(result, str):
                    left_out[name] = result
                else:
                    rows[name], seconds[name] = result
        finally:
            pool.stop()
    blank = strings([""] * len(rows))
    values = np.array(list(rows.values()), np.float32)
    timing = {"cpu_seconds": np.array(list(seconds.values()))}
    return Store(strings(rows), blank, blank, values, {"descriptor_settings": settings | facts}, left_out, timing)


def _start_worker() -> None:
    # The parent answers Ctrl-C. One thread each also makes the result the same for any number of workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))


@cache
def _load(function: str) -> Any:
    from threadpoolctl import threadpool_limits

    describe = resolve_name(function)
    threadpool_limits(1)  # for the libraries that were loaded before `_start_worker` ran
    return describe


def _describe(path: Path, function: str, settings: dict[str, Any], pose_seed: str | None) -> tuple[Array, float] | str:
    from shapeseek.meshes.reading import read_shape  # only the workers need the compiled kernels

    describe, start = _load(function), time.process_time()
    try:
        shape = read_shape(path)
        if pose_seed is not None:
            shape = randomly_posed(shape, np.random.default_rng(list(pose_seed.encode())))
        values = np.asarray(describe(shape, **settings), np.float32)
    except FileError as error:
        return error.cause
    except ShapeError as error:
        return str(error)
    except MemoryError:
        return "needs more memory than there is"
    except Exception as error:  # whatever one odd mesh provokes in a numerical library
        traceback.print_exc(file=sys.stderr)
        return f"{type(error).__name__}: {error}"
    return (values, time.process_time() - start) if np.isfinite(values).all() else "its descriptor is not finite"
