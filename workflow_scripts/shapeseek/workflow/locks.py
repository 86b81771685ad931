"""Clearing the lock of a Snakemake run that was killed, so that the next one needs no `--unlock`."""

import atexit
import shutil
import socket
from pathlib import Path

import psutil
from snakemake.persistence import PersistenceBase

_LOCKS, _RUNS = Path(".snakemake/locks"), Path(".snakemake/runs")


def take_over_when_locking() -> None:
    """Clear dead runs' locks just before Snakemake takes its own, which a dry run or a listing never does.

    Snakemake has no hook there: `onstart` runs only after the lock is held. So we wrap the method that takes it.
    """
    lock = PersistenceBase.lock

    def take_over_and_lock(persistence: PersistenceBase) -> object:
        _take_over_from_dead_runs()
        return lock(persistence)

    PersistenceBase.lock = take_over_and_lock


def _take_over_from_dead_runs() -> None:
    """Each run leaves a note until it ends. A run on another host cannot be seen, so its lock is respected."""
    notes = list(_RUNS.glob("*"))
    if notes and not any(map(_may_be_running, notes)):
        for lock in _LOCKS.glob("*"):
            lock.unlink(missing_ok=True)
        shutil.rmtree(_RUNS, ignore_errors=True)
    _RUNS.mkdir(parents=True, exist_ok=True)
    (own := _RUNS.resolve() / f"{psutil.Process().pid}@{socket.gethostname()}").touch()
    atexit.register(own.unlink, missing_ok=True)


def _may_be_running(note: Path) -> bool:
    number, _, host = note.name.partition("@")
    try:
        return host != socket.gethostname() or psutil.Process(int(number)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
