"""Reducers, networks and the search among 2-descriptors, on the Fourier descriptors of ModelNet40's point clouds."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from cases.harness import Place, Row, Run, isolated, timed
from shapeseek.core.arrays import Array

REDUCERS = ("isomap", "mds", "laplacian", "tsne")
_CALLS = 20_000


def descriptors(place: Place) -> Path:
    return place.made("modelnet40.npz", _describe, place.data / "modelnet40_points")


def reducers(place: Place) -> Iterator[Row]:
    """Each reducer starts from the descriptors, as its job in the workflow does, and shares nothing with the others."""
    for count in (1000, 9843):
        sides = {
            name: [isolated(_reduce, descriptors(place), name, count, ours) for ours in (True, False)]
            for name in REDUCERS
        }
        sides["The four reducers"] = [
            Run(sum(run.seconds for run in runs), [run.answer for run in runs], max(run.megabytes for run in runs))
            for runs in zip(*sides.values(), strict=True)
        ]
        for name, (ours, peer) in sides.items():
            loss = max(0, np.max(np.subtract(peer.answer, ours.answer)))
            answers, work = f"trustworthiness at most {loss:.3f} lower", f"{name}, {count:,} × 4,096"
            yield Row(work, "Python", ours, answers, ("scikit-learn", peer), 2 * (name != "mds"), agrees=loss <= 0.01)


def routines(place: Place) -> Iterator[Row]:
    """The other textbook routines of which we keep our own."""
    for name, what in {"lda": "LDA", "neighbours": "10 nearest neighbours", "axes": "360 principal axes"}.items():
        count = 1000 if name == "axes" else 4000  # scikit-learn finds the axes of larger sets
        ours, peer = (isolated(_routine, descriptors(place), name, count, is_ours) for is_ours in (True, False))
        yield Row(f"{what}, {count:,} × 4,096", "Python", ours, "", ("scikit-learn", peer), 2)


def training(place: Place) -> Iterator[Row]:
    ours, peer = (isolated(_train, descriptors(place), place.work, is_ours) for is_ours in (True, False))
    answers = f"first tier {ours.answer:.1f} against {peer.answer:.1f}"
    yield Row(
        "Train Fourier-MDS on 9,843 shapes",
        "Python",
        ours,
        answers,
        ("plain torch", peer),
        2,
        agrees=ours.answer > peer.answer - 1,
    )


def encoding(place: Place) -> Iterator[Row]:
    for name, shape in (("Fourier", (16, 16, 16)), ("ShapeDNA", (50,))):
        for batch in (1, 500):
            yield Row(f"Encode a {name} descriptor, {batch} at a time", "Python", isolated(_encode, shape, batch), "")


def searching(place: Place) -> Iterator[Row]:
    ours, peer = isolated(_search, 12_311), isolated(_flat_search, descriptors(place))
    yield Row("One 10-NN call, 12,311 codes", "Python", ours, "both exact", ("faiss flat, on Fourier", peer), 1000)
    yield Row("One 10-NN call, 1,000,000 codes", "Python", isolated(_search, 10**6), "")


def embedding(name: str, points: Array) -> Array:
    """(n, 2), by the step that the workflow and the index run."""
    from shapeseek.reduction.table import REDUCERS as TABLE
    from shapeseek.retrievers.embedding import embed
    from shapeseek.retrievers.specs import EmbeddingSpec, ScalingSpec

    spec = EmbeddingSpec(name, TABLE[name].settings, 2, ScalingSpec(), "l2")
    return embed(spec, points, np.zeros(len(points), int)).points[:, 0]


def _describe(path: Path, folder: Path) -> None:
    from shapeseek.core.machine import RunOptions
    from shapeseek.datasets.listing import Layout, list_dataset
    from shapeseek.descriptors.extraction import extract
    from shapeseek.descriptors.table import DESCRIPTORS

    entries = list_dataset(Layout(folder)).entries
    store = extract({entry.id: folder / entry.file for entry in entries}, DESCRIPTORS["fourier"], RunOptions.checked())
    np.savez(path, values=store.values, labels=[item.label for item in entries], split=[item.split for item in entries])


def _split(path: Path, split: str) -> tuple[Array, Array]:
    data = np.load(path)
    return data["values"][data["split"] == split], data["labels"][data["split"] == split].astype(object)


def _reduce(path: Path, name: str, count: int, is_ours: bool) -> Run:
    """scikit-learn's PCA gives classical MDS far faster than its MDS does. Its t-SNE gets the angle that ours takes."""
    from sklearn import decomposition, manifold

    from shapeseek.reduction.tsne import MOST_FOR_FINE_TREES

    model = {
        "isomap": manifold.Isomap(n_neighbors=10, n_jobs=-1),
        "mds": decomposition.PCA(2, svd_solver="arpack"),
        "laplacian": manifold.SpectralEmbedding(n_neighbors=11, n_jobs=-1),
        "tsne": manifold.TSNE(angle=0.8 if count > MOST_FOR_FINE_TREES else 0.5, n_jobs=-1),
    }[name]
    reduce = partial(embedding, name) if is_ours else model.fit_transform
    points = np.random.default_rng(0).permutation(_split(path, "train")[0])[:count].reshape(count, -1)
    reduce(points[:200])
    run = timed(lambda: reduce(points), 3 if count <= 1000 else 1)
    return Run(run.seconds, manifold.trustworthiness(points[:2000], run.answer[:2000], n_neighbors=10))


def _routine(path: Path, name: str, count: int, is_ours: bool) -> Run:
    from sklearn import decomposition, discriminant_analysis, neighbors

    from shapeseek.reduction.axes import principal_axes
    from shapeseek.reduction.sample import Sample
    from shapeseek.reduction.supervised import lda

    (values, labels), rows = _split(path, "train"), np.random.default_rng(0).permutation(9843)[:count]
    points, classes = values[rows].reshape(count, -1), np.unique(labels[rows], return_inverse=True)[1]
    exact, fisher = points.astype(np.float64), discriminant_analysis.LinearDiscriminantAnalysis("eigen", 1e-3)
    ours, peer = {
        "lda": (lambda: lda(Sample(points, "l2", classes), 2, ridge=1e-3), lambda: fisher.fit(exact, classes)),
        "neighbours": (lambda: Sample(points).nearest(10), lambda: neighbors.kneighbors_graph(points, 10, n_jobs=-1)),
        "axes": (lambda: principal_axes(exact - exact.mean(axis=0), 360), lambda: decomposition.PCA(360).fit(points)),
    }[name]
    return Run(timed(ours if is_ours else peer).seconds)


def _train(path: Path, work: Path, is_ours: bool) -> Run:
    """The same networks, batches and schedule. The plain loop has torch's default memory format and optimiser."""
    import torch

    from shapeseek.encoder.model import Architecture, Encoder
    from shapeseek.encoder.optimising import Schedule
    from shapeseek.encoder.training import train
    from shapeseek.evaluation.princeton import evaluate
    from shapeseek.retrievers.specs import TargetSpec
    from shapeseek.retrievers.targets import make_targets
    from shapeseek.search.distances import euclidean

    (inputs, labels), (tests, test_labels) = _split(path, "train"), _split(path, "test")
    points = make_targets(TargetSpec(), embedding("mds", inputs), np.unique(labels, return_inverse=True)[1]).points
    architecture, schedule = (
        Architecture(inputs.shape[1:], 2, 16, 100, False, True),
        Schedule(12 * len(inputs) // 64, 0),
    )

    def plainly() -> Encoder:
        torch.manual_seed(0)
        model = Encoder(architecture).to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
        model.calibrate(torch.from_numpy(inputs), points)
        prepared, targets = model.prepared(torch.from_numpy(inputs)), model.targets(points)
        optimiser = torch.optim.AdamW(model.parameters(), weight_decay=schedule.weight_decay)
        rates = torch.optim.lr_scheduler.OneCycleLR(optimiser, schedule.learning_rate, schedule.steps, pct_start=0.1)
        for rows in torch.cat([torch.randperm(len(inputs)) for _ in range(12)]).split(64)[: schedule.steps]:
            optimiser.zero_grad()
            outputs = torch.stack([network(prepared[rows]) for network in model.networks], dim=2)
            torch.nn.functional.cross_entropy(outputs, targets[rows]).backward()
            optimiser.step()
            rates.step()
        return model

    run = timed((lambda: train(inputs, points, architecture, schedule, torch.device("cpu"))) if is_ours else plainly)
    codes = run.answer.encode(tests)
    return Run(run.seconds, evaluate(lambda rows: euclidean(codes[rows], codes), test_labels, 0).means()["FT"])


def _encode(shape: tuple[int, ...], batch: int) -> Run:
    from shapeseek.encoder.model import Architecture, Encoder

    inputs = np.random.default_rng(0).random((500 // batch, batch, *shape), np.float32)
    encoder = Encoder(Architecture(shape, 2, 16, 100, False, True))
    return Run(timed(lambda: [encoder.encode(rows) for rows in inputs], 3).seconds / 500)


def _search(count: int) -> Run:
    """Codes are whole numbers of intervals, so many are equal."""
    from shapeseek.search.kdtree import CodeIndex

    random = np.random.default_rng(0)
    codes = random.integers(100 if count < 10**6 else 10**6, size=(count, 2)).astype(np.float64)
    queries, search = list(codes[random.integers(count, size=_CALLS), None]), CodeIndex(codes).nearest

    def all_calls() -> None:
        for query in queries:
            search(query, 10)

    return Run(timed(all_calls, 5).seconds / _CALLS)


def _flat_search(path: Path) -> Run:
    import faiss

    vectors = np.load(path)["values"].reshape(-1, 4096)
    index = faiss.IndexFlatL2(4096)
    index.add(vectors)
    return Run(timed(lambda: [index.search(query, 10) for query in vectors[:100, None]]).seconds / 100)


CASES = (reducers, routines, training, encoding, searching)
