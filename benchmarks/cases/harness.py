"""Running one side of a comparison, and showing the result."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from shapeseek.datasets.files import shape_files

HEADINGS = ("Work", "Through", "Ours", "MB", "Peer", "Its time", "Its MB", "Ratio", "Target", "Met", "Answers")
PROJECT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Place:
    data: Path
    work: Path

    def sample(self, dataset: str, count: int) -> list[Path]:
        files = list(shape_files(self.data / dataset).values())
        return [files[at] for at in np.random.default_rng(7).permutation(len(files))[:count]]

    def made(self, name: str, make: Callable[..., object], *arguments: object) -> Path:
        """An input that `make(path, *arguments)` writes, unless an earlier run has."""
        if not (done := self.work / f".{name}.done").exists():
            isolated(_untimed, make, self.work / name, *arguments)
            done.touch()
        return self.work / name


@dataclass(frozen=True)
class Run:
    seconds: float
    answer: Any = None
    megabytes: float = 0  # of the largest process

    def each(self, count: int) -> "Run":
        return replace(self, seconds=self.seconds / count)


@dataclass(frozen=True)
class Row:
    work: str
    through: str
    ours: Run
    answers: str
    peer: tuple[str, Run] | None = None
    ratio: float | None = None  # the targets: at least this ratio, or at most these seconds and megabytes
    seconds: float | None = None
    megabytes: float | None = None
    agrees: bool = True

    def cells(self) -> list[str]:
        found = self.peer[1].seconds / self.ours.seconds if self.peer else 0
        targets = {}
        if self.ratio:
            targets[f"{self.ratio:,g}×"] = found >= self.ratio
        if self.seconds:
            targets[_time(self.seconds)] = self.ours.seconds <= self.seconds
        if self.megabytes:
            targets[f"{self.megabytes:,g} MB"] = self.ours.megabytes <= self.megabytes
        met = "**no**" if not (self.agrees and all(targets.values())) else "yes" if targets else ""
        peer = [self.peer[0], *_cost(self.peer[1]), f"{found:,.{int(found < 100)}f}×"] if self.peer else [""] * 4
        return [self.work, self.through, *_cost(self.ours), *peer, ", ".join(targets), met, self.answers]


def timed(function: Callable[[], Any], repeats: int = 1) -> Run:
    """The median wall-clock time, and the last answer."""
    times = []
    for _ in range(repeats):
        start, answer = time.perf_counter(), function()
        times.append(time.perf_counter() - start)
    return Run(statistics.median(times), answer)


def isolated(function: Callable[..., Run], *arguments: object) -> Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()


def command(*words: object, repeats: int = 1, folder: Path | None = None) -> Run:
    """`python -m` with these words. The answer is all that it printed."""
    peaks = []

    def once() -> str:
        with tempfile.TemporaryFile("w+") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", *map(str, words)], stdout=output, stderr=output, cwd=folder
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            peaks.append(usage.ru_maxrss / 1024)
            output.seek(0)
            if process.returncode:
                raise RuntimeError(output.read()[-3000:])
            return output.read()

    return replace(timed(once, repeats), megabytes=max(peaks))


def worst(errors: Sequence[Any]) -> float:
    return float(np.max(np.abs(errors)))


def _with_peak(function: Callable[..., Run], *arguments: object) -> Run:
    run = function(*arguments)
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return replace(run, megabytes=peak / 1024)


def _untimed(function: Callable[..., object], *arguments: object) -> Run:
    function(*arguments)
    return Run(0)


def _time(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.1 else ("ms", 1e3) if seconds >= 1e-4 else ("µs", 1e6)
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def _cost(run: Run) -> list[str]:
    return [_time(run.seconds), f"{run.megabytes:,.0f}" if run.megabytes else ""]
