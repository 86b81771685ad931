"""How long people wait, through each interface."""

import json
import re
import shutil
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cases.harness import PROJECT, Place, Row, Run, command, isolated, timed
from cases.indexes import large_index, real_index
from cases.inputs import copy_files


def queries(place: Place) -> Iterator[Row]:
    yield Row("`--help`", "command", command("shapeseek", "--help", repeats=5), "", seconds=0.2)
    new = place.sample("modelnet10", 19)[10:]  # `updates` adds the first ten
    large = large_index(place, 50_000)
    for what, index, member in (
        ("300 shapes", real_index(place), next((place.work / "psb").iterdir())),
        ("50,000 shapes", large / "index", large / "parts/0/7.off"),
    ):
        ours = command("shapeseek", "query", index, member, "--format", "json", repeats=5)
        is_first = member.name in json.loads(ours.answer.splitlines()[0])[0]["matches"][0]["path"]
        yield Row(f"Query by a member, {what}", "command", ours, "finds itself", seconds=0.5, agrees=is_first)
        cold = command("shapeseek", "query", index, new[-1], "--format", "json", repeats=3)
        best = json.loads(cold.answer.splitlines()[0])[0]["matches"][0]["path"]
        yield Row(f"Query by a new file, {what}", "command", cold, "", seconds=3)
        warm = isolated(_query, index, new)
        yield Row(
            "The same, with the index open",
            "Python",
            warm,
            "the same best match",
            seconds=0.5,
            agrees=warm.answer == best,
        )
        with serving(index) as url:
            served = _upload(url, new)
        yield Row(
            "The same, through a running server",
            "HTTP",
            served,
            "the same best match",
            seconds=0.5,
            agrees=served.answer == best,
        )


def updates(place: Place) -> Iterator[Row]:
    folder = large_index(place, 10_000)
    ours = command("shapeseek", "index", folder / "parts", "-o", folder / "index", repeats=3)
    yield Row(
        "Update with nothing new, 10,000 files",
        "command",
        ours,
        "reads none",
        seconds=2,
        agrees="0 files read" in ours.answer,
    )
    folder = large_index(place, 50_000)
    added = folder / "parts/added"
    shutil.rmtree(added, ignore_errors=True)
    copy_files(added, place.sample("modelnet10", 10))
    for file in added.iterdir():  # so that no earlier run has described them
        file.write_bytes(file.read_bytes() + f"\n# {file.stat().st_mtime_ns}\n".encode())
    ours = command("shapeseek", "index", folder / "parts", "-o", folder / "index")
    yield Row(
        "Update that adds 10 files to 50,000",
        "command",
        ours,
        "reads ten",
        seconds=30,
        agrees="10 files read" in ours.answer,
    )


def workflow(place: Place) -> Iterator[Row]:
    shutil.rmtree(folder := place.work / "workflow", ignore_errors=True)
    folder.mkdir()
    run = ("snakemake", "--snakefile", PROJECT / "Snakefile", "--cores", "all")
    yield Row("The demo", "workflow", command(*run, folder=folder), "")
    ours = command(*run, folder=folder, repeats=3)
    yield Row(
        "The demo, with nothing to do",
        "workflow",
        ours,
        "runs no job",
        seconds=5,
        agrees="Nothing to be done" in ours.answer,
    )
    for count in (1000, 100_000):
        config = f"datasets={{mine: {{path: {place.made(f'empty-{count}', _empty_files, count)}}}}}"
        ours = command(
            *run,
            "--dry-run",
            "results/mine/indexes/unlabelled",
            "results/mine/scores/unlabelled.csv",
            "--config",
            config,
            folder=folder,
        )
        jobs = re.findall(r"total +(\d+)", ours.answer)[0]
        yield Row(f"Plan an index and its scores, {count:,} files", "workflow", ours, f"{jobs} jobs")


@contextmanager
def serving(index: Path) -> Iterator[str]:
    words = [sys.executable, "-m", "shapeseek", "serve", str(index), "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.findall(r"http://\S+/", server.stderr.readline() if server.stderr else "")[0]
        finally:
            server.terminate()


def _each(ask: Any, files: list[Path]) -> Run:
    ask(files[0])
    pending = iter(files)
    return timed(lambda: ask(next(pending)), len(files))


def _query(path: Path, files: list[Path]) -> Run:
    from shapeseek import Index

    index = Index(path)
    return _each(lambda file: index.query(file).matches[0].path, files)


def _upload(url: str, files: list[Path]) -> Run:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return _each(
        lambda file: json.load(opener.open(f"{url}api/query?name=a.off", file.read_bytes()))["matches"][0]["path"],
        files,
    )


def _empty_files(folder: Path, count: int) -> None:
    for number in range(count):
        (folder / str(number % 100)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number % 100}/{number}.off").touch()


CASES = (queries, updates, workflow)
