"""Reducers, networks and the search among 2-descriptors, on the Fourier descriptors of ModelNet40's point clouds."""

from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from cases.harness import Place, Row, Run, isolated, timed
from shapeseek.core.arrays import Array

REDUCERS = ("isomap", "mds", "laplacian", "tsne")
_CALLS = 20_000


def descriptors(place: Place) -> Path:
    return place.made("modelnet40.npz", _describe, place.data / "modelnet40_points")


def reducers(place: Place) -> Iterator[Row]:
    for count in (1000, 9843):
        ours, peer = (isolated(_reduce, descriptors(place), count, is_ours) for is_ours in (True, False))
        loss = max(np.subtract(peer.answer, ours.answer))
        answers = f"trustworthiness at most {max(loss, 0):.3f} lower"
        yield Row(
            f"Four reducers, {count:,} × 4,096", "Python", ours, answers, ("scikit-learn", peer), 3, agrees=loss <= 0.01
        )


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
        ours, peer = (isolated(_encode, shape, is_ours) for is_ours in (True, False))
        share = np.mean(ours.answer == peer.answer)
        yield Row(
            f"Encode one {name} descriptor",
            "Python",
            ours,
            f"{share:.0%} equal",
            ("eager torch", peer),
            3,
            agrees=share > 0.98,
        )


def searching(place: Place) -> Iterator[Row]:
    cases = {"12,311 codes": (12_311, 10**6), "12,311 codes in 9 cells": (12_311, 3), "1,000,000 codes": (10**6, 10**6)}
    for what, (count, cells) in cases.items():
        ours, peer = (isolated(_search, count, cells, is_ours) for is_ours in (True, False))
        is_same = np.allclose(ours.answer, peer.answer)
        yield Row(f"One 10-NN call, {what}", "Python", ours, "same distances", ("pykdtree", peer), 1, agrees=is_same)
    ours, peer = isolated(_search, 12_311, 100, True), isolated(_flat_search, descriptors(place))
    yield Row("The same against the Fourier descriptor", "Python", ours, "both exact", ("faiss flat", peer), 1000)


def embedding(name: str, sample: Any) -> Array:
    from shapeseek.reduction.table import REDUCERS as TABLE

    return resolve_name(TABLE[name].function)(sample, 2, **TABLE[name].settings).points


def _describe(path: Path, folder: Path) -> None:
    from shapeseek.datasets.listing import Layout, list_dataset
    from shapeseek.descriptors.extraction import extract
    from shapeseek.descriptors.table import DESCRIPTORS
    from shapeseek.core.machine import cores

    entries = list_dataset(Layout(folder)).entries
    store = extract({entry.id: folder / entry.file for entry in entries}, DESCRIPTORS["fourier"].call(), cores(), 600)
    np.savez(path, values=store.values, labels=[item.label for item in entries], split=[item.split for item in entries])


def _part(path: Path, split: str) -> tuple[Array, Array]:
    data = np.load(path)
    return data["values"][data["split"] == split], data["labels"][data["split"] == split].astype(object)


def _reduce(path: Path, count: int, is_ours: bool) -> Run:
    """PCA gives classical MDS far faster than scikit-learn's own MDS does."""
    from sklearn import decomposition, manifold

    from shapeseek.reduction.sample import Sample

    def reduced(points: Array) -> list[Array]:
        if is_ours:
            sample = Sample(points)
            return [embedding(name, sample) for name in REDUCERS]
        models = (
            manifold.Isomap(n_neighbors=10),
            decomposition.PCA(2),
            manifold.SpectralEmbedding(n_neighbors=11),
            manifold.TSNE(n_jobs=-1),
        )
        return [model.fit_transform(points) for model in models]

    points = np.random.default_rng(0).permutation(_part(path, "train")[0])[:count].reshape(count, -1)
    reduced(points[:100])
    run = timed(lambda: reduced(points))
    return Run(
        run.seconds, [manifold.trustworthiness(points[:2000], found[:2000], n_neighbors=10) for found in run.answer]
    )


def _train(path: Path, work: Path, is_ours: bool) -> Run:
    """The same networks, batches and schedule. The plain loop has torch's default memory format and optimiser."""
    import torch

    from shapeseek.encoder.model import Architecture, Encoder
    from shapeseek.encoder.optimising import Schedule
    from shapeseek.encoder.training import train
    from shapeseek.evaluation.princeton import evaluate
    from shapeseek.labels.stage import refined
    from shapeseek.reduction.sample import Sample
    from shapeseek.search.distances import euclidean
    from shapeseek.storage.store import Store

    (inputs, labels), (tests, test_labels) = _part(path, "train"), _part(path, "test")
    store = Store(labels, labels, labels, embedding("mds", Sample(inputs.reshape(len(inputs), -1)))[:, None])
    points = refined(store, remove_outliers=False, attraction=True, scale=None, sigma=None, k=12, iterations=200).values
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


def _encode(shape: tuple[int, ...], is_ours: bool) -> Run:
    import torch

    from shapeseek.encoder.model import Architecture
    from shapeseek.encoder.optimising import Schedule
    from shapeseek.encoder.training import train

    inputs = np.random.default_rng(0).random((500, *shape), np.float32)
    points = inputs.reshape(500, -1)[:, :2].astype(np.float64)
    encoder = train(inputs, points, Architecture(shape, 2, 16, 100, False, True), Schedule(30, 0), torch.device("cpu"))
    intervals = encoder.intervals

    @torch.inference_mode()
    def eagerly(one: Array) -> Array:
        return intervals.decode(encoder(encoder.prepared(torch.from_numpy(one))).numpy().argmax(axis=1)).astype(
            np.float32
        )

    encode = encoder.encode if is_ours else eagerly
    return timed(lambda: np.concatenate([encode(one) for one in inputs[:, None]]), 3).each(len(inputs))


def _search(count: int, cells: int, is_ours: bool) -> Run:
    from pykdtree.kdtree import KDTree

    from shapeseek.search.kdtree import CodeIndex

    random = np.random.default_rng(0)
    codes = random.integers(cells, size=(count, 2)).astype(np.float64)
    queries = list(codes[random.integers(count, size=_CALLS), None])
    search = CodeIndex(codes).nearest if is_ours else KDTree(codes).query

    def all_calls() -> None:
        for query in queries:
            search(query, 10)

    return Run(timed(all_calls, 5).seconds / _CALLS, search(np.concatenate(queries[:500]), 10)[0])


def _flat_search(path: Path) -> Run:
    import faiss

    vectors = np.load(path)["values"].reshape(-1, 4096)
    index = faiss.IndexFlatL2(4096)
    index.add(vectors)
    return Run(timed(lambda: [index.search(query, 10) for query in vectors[:100, None]]).seconds / 100)


CASES = (reducers, training, encoding, searching)
