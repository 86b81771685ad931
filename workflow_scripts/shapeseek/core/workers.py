"""Work on many files in worker processes. A file that fails, crashes or hangs costs that file alone."""

import operator
import os
import pickle
import signal
import sys
import tempfile
import threading
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from multiprocessing import current_process, parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from multiprocessing.managers import BaseManager
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from shapeseek.core.errors import FileError, ShapeError, UserError
from shapeseek.core.machine import RunOptions, collect_garbage_rarely, memory_mb

Result = TypeVar("Result")
_QUEUED = 4  # tasks for each worker
_MEMORY_A_BYTE = 25  # of a file, at the peak of describing it; binary PLY is the densest format
_KEPT: ContextVar[dict[int, ProcessPool] | None] = ContextVar("kept", default=None)  # by its number of workers
_IS_WORKER = threading.Event()


@dataclass(frozen=True)
class Failure:
    """Why one file gave no result."""

    reason: str
    lasting: bool = True  # another try with the same file would fail in the same way


def attempt(function: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result | Failure:
    """Call the function, and turn what one bad shape can cause into a `Failure`. A mistake in settings is raised."""
    try:
        return function(*arguments, **keywords)
    except FileError as error:
        return Failure(error.cause, lasting=not isinstance(error.__cause__, OSError))
    except ShapeError as error:
        return Failure(str(error))
    except UserError:
        raise
    except MemoryError:
        return Failure("needs more memory than there is", lasting=False)
    except Exception as error:  # whatever one odd mesh provokes in a numerical library
        traceback.print_exc(file=sys.stderr)
        return Failure(f"{type(error).__name__}: {error}", lasting=False)


def in_workers(
    function: Callable[..., Result],
    tasks: Mapping[str, tuple[Any, ...]],
    workers: int,
    timeout: float,
    shared: tuple[object, ...] = (),
) -> Iterator[tuple[str, Result | Failure]]:
    """Each task's name and result, as they finish. A task is the function's arguments.

    The `shared` arguments follow those of every task, and are sent to each worker only once. Tasks whose first argument
    is the path of a very large file wait for each other, so that together they fit in memory.
    """
    if not tasks:
        return
    waiting = list(tasks)[::-1]
    running: dict[Future, tuple[str, int]] = {}
    room = memory_mb() * 10**6
    with _pool(min(workers, len(tasks))) as pool, tempfile.TemporaryDirectory() as folder:
        (arguments := Path(folder, "shared.pickle")).write_bytes(pickle.dumps(shared))
        try:
            while waiting or running:
                while waiting and len(running) < _QUEUED * workers:
                    need = _memory(tasks[waiting[-1]][0])
                    if running and need > room:
                        break
                    name, room = waiting.pop(), room - need
                    running[pool.schedule(_run_task, [arguments, function, *tasks[name]], timeout=timeout)] = name, need
                for job in wait(running, return_when=FIRST_COMPLETED).done:
                    name, need = running.pop(job)
                    room += need
                    yield name, _outcome(job, timeout)
        finally:
            for job in running:
                job.cancel()


@contextmanager
def keeping_workers() -> Iterator[None]:
    """Within this block, the calls of `in_workers` use the same processes, which load their libraries only once."""
    pools: dict[int, ProcessPool] = {}
    token = _KEPT.set(pools)
    try:
        yield
    finally:
        _KEPT.reset(token)
        for pool in pools.values():
            _stop(pool)


def in_own_process(kind: Callable[..., Result], *arguments: object) -> Result:
    """A stand-in for the result of `kind(*arguments)`, which lives in another process, where its methods run too.

    This is for a library that must not be loaded into our own process.
    """
    manager: Any = _Manager(ctx=_Context())
    manager.start(_watch_parent)
    return manager.call(kind, *arguments)


def in_guarded_process(function: Callable[..., Result], *arguments: object) -> Result:
    """Call a function whose native library may crash, hang or print, and keep this process and its output safe.

    A worker calls it directly, since its pool guards it already. Any other process has one helper process for such
    calls, which stays alive between them. Raises `OSError` if the helper crashes or takes too long.
    """
    if _IS_WORKER.is_set() or current_process().daemon:  # a daemon is some other pool's worker, and can start none
        return _silently(function, *arguments)
    job = _helper().schedule(_silently, [function, *arguments], timeout=RunOptions.timeout)
    try:
        result = _outcome(job, RunOptions.timeout)
    finally:
        job.cancel()  # after Ctrl-C, this stops the work
    if isinstance(result, Failure):
        raise OSError(result.reason)
    return result


@contextmanager
def _pool(workers: int) -> Iterator[ProcessPool]:
    """A pool of at least this many workers: the one that is being kept, or else a new one."""
    kept = {} if (outer := _KEPT.get()) is None else outer
    if max(kept, default=0) < workers:
        for size in list(kept):
            _stop(kept.pop(size))
        kept[workers] = ProcessPool(workers, initializer=_start_worker, context=_Context())
    try:
        yield kept[max(kept)]
    finally:
        if outer is None:
            _stop(kept[workers])


def _stop(pool: ProcessPool) -> None:
    pool.stop()
    pool.join()


@cache
def _helper() -> ProcessPool:
    pool = ProcessPool(1, initializer=_start_worker, context=_Context())
    Finalize(None, _stop, (pool,), exitpriority=0)  # unlike `atexit`, this also runs in a child of multiprocessing
    if hasattr(os, "fork"):
        os.register_at_fork(after_in_child=_helper.cache_clear)
    return pool


def _silently(function: Callable[..., Result], *arguments: object) -> Result:
    """Call the function while the descriptor of standard output, to which native code writes, leads nowhere."""
    kept, nowhere = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 1)
        return function(*arguments)
    finally:
        os.dup2(kept, 1)
        os.close(kept)
        os.close(nowhere)


def _memory(path: object) -> int:
    try:
        return _MEMORY_A_BYTE * Path(path).stat().st_size if isinstance(path, os.PathLike) else 0
    except OSError:  # the worker will say why
        return 0


def _outcome(job: Future, timeout: float) -> Any:
    try:
        return job.result()
    except TimeoutError:
        return Failure(f"gave no result in {timeout:g} seconds", lasting=False)
    except ProcessExpired as error:
        return Failure(f"crashed its worker process (exit code {error.exitcode})", lasting=False)


class _Process(SpawnProcess):
    def start(self) -> None:
        """Without the caller's script, which a worker does not need and would run again unless it is guarded."""
        script, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = script


class _Manager(BaseManager):
    """It serves the result of one call, by proxy."""


_Manager.register("call", operator.call)


class _Context(SpawnContext):
    Process = _Process


def _start_worker() -> None:
    # One thread each also makes the result the same for any number of workers.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    collect_garbage_rarely()
    _IS_WORKER.set()
    _watch_parent()


def _run_task(shared: Path, function: Callable[..., Result], *arguments: object) -> Result | Failure:
    return attempt(function, *arguments, *_shared_arguments(shared))


@lru_cache(maxsize=1)
def _shared_arguments(path: Path) -> tuple[object, ...]:
    return pickle.loads(path.read_bytes())  # our own parent wrote it, in a folder that only its user can open


def _watch_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
