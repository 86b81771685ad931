"""The rule `embed`."""

from collections.abc import Sequence
from pathlib import Path

from shapeseek.retrievers.embedding import embed
from shapeseek.retrievers.specs import EmbeddingSpec
from shapeseek.storage.store import write_store
from shapeseek.workflow.jobs.corpus import read_corpus


def embed_corpus(
    embedding: Path, corpus: list[Path], splits: list[str], spec: EmbeddingSpec, overlaps: Sequence[Path] = ()
) -> None:
    """Write the embedding of a method's training shapes."""
    training = read_corpus(corpus, splits, overlaps, spec.corpus_size)
    found = embed(spec, training.values, training.classes)
    store = training.with_values(found.points, reducer_settings=spec.settings, training_shapes=len(training))
    if found.projection is not None:
        store.extras["projection"] = found.projection
    write_store(embedding, "embedding", store)
