"""The rules `encode`, `predict` and `project`, which fit a retriever of any family to a data set."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shapeseek.datasets.listing import QUERY, TEST, TRAIN
from shapeseek.reduction.sample import Embedding
from shapeseek.retrievers.interface import FitOptions, family_of
from shapeseek.retrievers.shapes import thinned
from shapeseek.retrievers.specs import LabelledSpec, MapSpec, MethodSpec, NetworkSpec, UnlabelledSpec
from shapeseek.storage.store import Store, read_store, write_store
from shapeseek.workflow.jobs.corpus import read_corpus
from shapeseek.workflow.jobs.inputs import described, read_inputs

_MOST_MAPPED = 4000  # training shapes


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
    training = described(stores).subset(np.flatnonzero(stores[0].split == TRAIN))
    if embedding and isinstance(spec, MapSpec):
        store = read_store(embedding, "embedding")
        training = described([read_corpus(corpus, splits, overlaps, spec.embedding.corpus_size)])
        options = FitOptions(embedding=Embedding(store.values, store.extras.get("projection")))
        used = {name: store.settings[name] for name in ("reducer_settings", "training_shapes", "test_shapes_in_corpus")}
    if isinstance(spec, UnlabelledSpec | LabelledSpec):
        stores = [store.without(TRAIN) for store in stores]
    shapes, is_query, family = described(stores), stores[0].split == QUERY, family_of(spec)
    start = time.process_time()
    retriever = family.fit(spec, training, shapes.subset(np.flatnonzero(~is_query)), options)
    values = np.empty_like(retriever.arrays["codes"], shape=(len(shapes), *retriever.arrays["codes"].shape[1:]))
    values[~is_query] = retriever.arrays["codes"]
    if is_query.any():
        values[is_query] = shapes.subset(np.flatnonzero(is_query)).map(retriever.encode)
    used |= {"encode_seconds": (time.process_time() - start) / len(values), "bytes": values[0].nbytes}
    # A kept checkpoint also records the data set as it was in training, which may have had other test shapes.
    used = retriever.report() | stores[0].settings | used | {"distance": retriever.distance}
    coded = stores[0].with_values(values, **used)
    if embedding and isinstance(spec, NetworkSpec):
        coded.settings["within_class"] = _order_within_classes(
            spec, stores[0], coded, read_store(embedding, "embedding")
        )
    write_store(codes, "codes", coded)


def _order_within_classes(spec: NetworkSpec, descriptors: Store, codes: Store, embedding: Store) -> float | None:
    """How well the test shapes' codes keep the order that the embedding gives the shapes within each class.

    Test shapes are not in the embedding, so they are placed in it by the map that the baselines use.
    """
    from shapeseek.evaluation.within_classes import within_class_correlation  # SciPy's statistics are slow to import

    known = embedding.rows(thinned(len(embedding), _MOST_MAPPED))
    mapping = MapSpec(spec.name, spec.inputs, spec.embedding, None, "l2", spread=1.0, ridge=1e-3)
    training, test = described([descriptors.with_ids(known.ids)]), descriptors.only(TEST)
    if not len(test):
        return None
    placed = family_of(mapping).fit(mapping, training, described([test]), FitOptions(embedding=Embedding(known.values)))
    return within_class_correlation(codes.only(TEST).values[:, 0], placed.arrays["codes"][:, 0], test.labels)
