"""The rules `train`, `encode`, `predict` and `project`, which fit a retriever of any family to a data set."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from shapeseek.datasets.listing import QUERY, TRAIN
from shapeseek.reduction.sample import Embedding
from shapeseek.retrievers.interface import FitOptions, family_of
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import LabelledSpec, MapSpec, MethodSpec, UnlabelledSpec
from shapeseek.retrievers.targets import Targets
from shapeseek.storage.store import Store, aligned, read_store, write_store
from shapeseek.workflow.jobs.corpus import read_corpus


def train(
    checkpoint: Path,
    descriptors: list[Path],
    spec: MethodSpec,
    seed: int,
    device: str,
    code_version: str,
    targets: Path | None = None,
) -> None:
    """Run the first half of a fit on the training split, which writes the checkpoint."""
    stores, known = [store.only(TRAIN) for store in read_inputs(descriptors)], None
    if targets:
        points = read_store(targets, "targets")
        stores[0] = stores[0].with_ids(points.ids)
        known = Targets(np.arange(len(points)), points.values, points.settings)
    weights = [store.settings["descriptor_settings"].get("weights_sha256", "") for store in stores]
    spec = spec.with_descriptors(lambda item: replace(item, weights=weights[spec.descriptors.index(item)]))
    options = FitOptions(checkpoint, targets=known, seed=seed, device=device, code_version=code_version)
    family_of(spec)(spec, {}, checkpoint).learn(_described(stores), options)


def encode(
    codes: Path,
    descriptors: list[Path],
    spec: MethodSpec,
    checkpoint: Path = FitOptions.checkpoint,
    embedding: Path | None = None,
    corpus: Sequence[Path] = (),
    overlaps: Sequence[Path] = (),
    splits: Sequence[str] = (),
) -> None:
    """Finish a fit from the steps that are kept as files, and write the codes.

    The database is all shapes but any separate queries. Our own methods also leave out the training shapes: one would
    adapt to them, and the other has no use for their codes.
    """
    stores, options, used = read_inputs(descriptors), FitOptions(checkpoint), {}
    training = _described(stores).subset(np.flatnonzero(stores[0].split == TRAIN))
    if embedding and isinstance(spec, MapSpec):
        store = read_store(embedding, "embedding")
        training = _described([read_corpus(corpus, splits, overlaps, spec.embedding.corpus_size)])
        options = FitOptions(embedding=Embedding(store.values, store.extras.get("projection")))
        used = {name: store.settings[name] for name in ("reducer_settings", "training_shapes", "test_shapes_in_corpus")}
    if isinstance(spec, UnlabelledSpec | LabelledSpec):
        stores = [store.without(TRAIN) for store in stores]
    shapes, is_query, family = _described(stores), stores[0].split == QUERY, family_of(spec)
    start = time.process_time()
    retriever = family.fit(spec, training, shapes.subset(np.flatnonzero(~is_query)), options)
    values = np.empty_like(retriever.arrays["codes"], shape=(len(shapes), *retriever.arrays["codes"].shape[1:]))
    values[~is_query] = retriever.arrays["codes"]
    if is_query.any():
        values[is_query] = shapes.subset(np.flatnonzero(is_query)).map(retriever.encode)
    used |= {"encode_seconds": (time.process_time() - start) / len(values), "bytes": values[0].nbytes}
    write_store(codes, "codes", stores[0].with_values(values, **used | retriever.report(), distance=retriever.distance))


def read_inputs(paths: Sequence[Path]) -> list[Store]:
    """Stores of several descriptors, cut to the same shapes. The first records the time that all of them take."""
    stores = aligned([read_store(path, "descriptors") for path in paths])
    seconds = {path: store.settings.get("describe_seconds") or 0 for path, store in zip(paths, stores, strict=True)}
    stores[0].settings["describe_seconds"] = sum(seconds.values())
    return stores


def _described(stores: Sequence[Store]) -> DescribedShapes:
    return DescribedShapes.of(stores[0].labels, [store.values for store in stores])
