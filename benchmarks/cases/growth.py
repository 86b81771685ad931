"""Time and memory at the usual size, and at ten times it or more."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cases import learning
from cases.harness import Place, Row, Run, command, isolated, timed
from cases.indexes import large_index, real_index
from cases.inputs import joined_index, mixtures, save_ring
from cases.waiting import serving

_FRAMES = """async () => {
    const map = document.getElementById("map"), start = performance.now();
    for (let frame = 0; frame < 120; frame++) {
        map.dispatchEvent(new WheelEvent("wheel", { deltaY: frame % 40 < 20 ? -40 : 40, clientX: 400, clientY: 400 }));
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 120e3;
}"""


def faces(place: Place) -> Iterator[Row]:
    for count in (100_000, 1_000_000, 10_000_000):
        folder = place.made(f"scan-{count}", _scan, count)
        shutil.rmtree(index := place.work / "scan.index", ignore_errors=True)
        ours = command("shapeseek", "index", folder, "-o", index)
        yield Row(
            f"`index`, one STL of {count:,} faces", "command", ours, "", agrees="1 shape in 1 file" in ours.answer
        )


def shapes(place: Place) -> Iterator[Row]:
    for count in (100_000, 1_000_000):
        index = _joined(place, count)
        yield Row(f"Open an index of {count:,} and answer once", "Python", isolated(_open, index), "", seconds=1)
        ours = isolated(_search, index)
        yield Row(
            "Search it, re-ranking included",
            "Python",
            Run(ours.seconds),
            f"recall of ten {ours.answer:.3f}",
            seconds=0.02,
            agrees=ours.answer >= 0.99,
        )


def page(place: Place) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    index = _joined(place, 100_000)
    next(index.glob("model-*")).joinpath("map.npy").unlink(missing_ok=True)
    with serving(index) as url, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        tab.goto(url)
        yield Row(
            "Lay out the map of 100,000 shapes, once",
            "HTTP",
            timed(lambda: tab.get_by_text("Drag to pan").wait_for(timeout=600_000)),
            "",
        )
        yield Row("A frame while zooming it, without a GPU", "Chromium", Run(tab.evaluate(_FRAMES)), "", seconds=1 / 30)


def classes(place: Place) -> Iterator[Row]:
    for count in (40, 400):
        yield Row(f"Attraction and a class layout, {count} classes of 25", "Python", isolated(_classes, count), "")


def many_reduced(place: Place) -> Iterator[Row]:
    ours = isolated(_reduce, learning.descriptors(place), 100_000)
    yield Row(
        "Four reducers, 100,000 × 4,096", "Python", ours, f"t-SNE's trustworthiness {ours.answer:.3f}", megabytes=8000
    )


def scoring(place: Place) -> Iterator[Row]:
    for count in (10_000, 100_000):
        ours = isolated(_score, count)
        yield Row(
            f"Score {count:,} 2-descriptors",
            "Python",
            ours,
            "separate classes score 100",
            megabytes=4000,
            agrees=ours.answer == 100,
        )


def _joined(place: Place, count: int) -> Path:
    return place.made(f"joined-{count}", joined_index, real_index(place), large_index(place, 10_000) / "index", count)


def _scan(folder: Path, count: int) -> None:
    save_ring(folder / "scan.stl", count // 2)


def _open(path: Path) -> Run:
    def first_answer() -> None:
        from shapeseek import Index

        index = Index(path)
        index.neighbours(0, 10)

    return timed(first_answer)


def _search(path: Path) -> Run:
    """The queries are further mixtures, from outside the index."""
    from shapeseek import Index
    from shapeseek.index.model import Query
    from shapeseek.retrievers.unlabelled import UnlabelledRetriever
    from shapeseek.search.distances import unit_rows

    index = Index(path)
    member, retriever = index.model.indexed_query(0), index.model.retriever
    assert isinstance(retriever, UnlabelledRetriever)
    search = retriever.search.proposer
    assert search
    vectors = retriever.arrays["codes"][:, 0]
    queries = unit_rows(mixtures(vectors[:2000], 200, 1))
    blocks = (vectors[at : at + 50_000].T.astype(np.float32) for at in range(0, len(vectors), 50_000))
    exact = np.argpartition(-np.hstack([queries @ block for block in blocks]), 10, axis=1)[:, :10]
    found = [np.isin(rows, search.nearest(query, 210)[0][:10]) for query, rows in zip(queries, exact, strict=True)]
    pending = iter(queries[:, None])

    def answer() -> None:
        code = retriever.encode_vectors(next(pending))[0]
        hits = index.model.search(Query(member.measures, code, member.vector), 10)
        assert all(index.catalogue.of_row(hit.row) for hit in hits)

    return Run(timed(answer, 200).seconds, np.mean(found))


def _classes(count: int) -> Run:
    from shapeseek.encoder.class_layout import class_layout
    from shapeseek.retrievers.specs import TargetSpec
    from shapeseek.retrievers.targets import make_targets

    random, labels = np.random.default_rng(0), np.repeat(np.arange(count), 25)
    points = random.normal(size=(count, 2))[labels] + 0.2 * random.normal(size=(len(labels), 2))
    doubts = random.dirichlet([0.05] * count, len(labels))
    return Run(timed(lambda: (make_targets(TargetSpec(), points, labels), class_layout(doubts))).seconds)


def _reduce(path: Path, count: int) -> Run:
    from sklearn.manifold import trustworthiness

    real, points = np.load(path)["values"].reshape(-1, 4096), np.empty((count, 4096), np.float32)
    for first in range(0, count, 5000):
        points[first : first + 5000] = mixtures(real, 5000, first)
    run = timed(lambda: [learning.embedding(name, points) for name in reversed(learning.REDUCERS)])
    return Run(run.seconds, trustworthiness(points[:2000], run.answer[0][:2000], n_neighbors=10))


def _score(count: int) -> Run:
    from shapeseek.evaluation.codes import princeton
    from shapeseek.storage.store import Store, strings

    labels = np.arange(count) % 100
    codes = np.column_stack([3.0 * labels, np.random.default_rng(0).random(count)])[:, None].astype(np.float32)
    store = Store(labels, strings(map(str, labels)), strings(["test"] * count), codes, {"distance": "l2"})
    return timed(lambda: princeton(store, 0).means()["FT"])


CASES = (faces, shapes, page, classes, many_reduced, scoring)
