"""The rule `refine`."""

from pathlib import Path

from shapeseek.core.errors import FileError
from shapeseek.retrievers.specs import TargetSpec
from shapeseek.retrievers.targets import make_targets
from shapeseek.storage.store import read_store, write_store


def refine(targets: Path, embedding: Path, spec: TargetSpec) -> None:
    """Write the points after attraction and repulsion. The store's extras give every earlier step, for Figure 2."""
    store = read_store(embedding, "embedding")
    if len(set(store.labels)) < 2:
        raise FileError(embedding, "attraction and repulsion needs training shapes of at least two classes")
    found = make_targets(spec, store.values[:, 0], store.classes)
    store = store.rows(found.rows).with_values(found.points, **found.settings)
    store.extras.update({name: getattr(found.refinement, name) for name in ("offsets", "centres", "shrinkage")})
    write_store(targets, "targets", store)
