"""Fitting the method to an index's shapes."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.core.messages import counted
from shapeseek.descriptors.definition import DescriptorSpec
from shapeseek.index.descriptions import Descriptions
from shapeseek.retrievers.interface import CHECKPOINT, FitOptions, family_of
from shapeseek.retrievers.shapes import LEAST_TRAINING_SHAPES, DescribedShapes, thinned
from shapeseek.retrievers.specs import MapSpec, MethodSpec, NetworkSpec, PlainSpec
from shapeseek.storage.atomic import copy_file

_MOST_LEARNED = {PlainSpec: 10_000, MapSpec: 5000, NetworkSpec: 10_000}  # shapes; this bounds the reducers' matrices
_TYPICAL_SHAPES = 1000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rows:
    """The n different shapes of a collection, in the order of the index's rows."""

    contents: list[str]  # the names of their descriptions
    measures: Array  # (n,) records
    labels: Array  # (n,) of str; empty for a shape without one, and for all if the method learns no classes
    by_name: Array  # (n,): the rows in the order of their files' names
    descriptions: Descriptions

    @property
    def of_clouds(self) -> bool:
        """Whether most of them are point clouds."""
        return bool(2 * np.count_nonzero(self.measures["faces"] == 0) > len(self.measures))

    def described(self, specs: Sequence[DescriptorSpec]) -> DescribedShapes:
        """The shapes with these descriptors, which are read from disk on demand."""
        return DescribedShapes(self.labels, lambda rows: [self._values(spec.key, rows) for spec in specs])

    def _values(self, key: str, rows: Array) -> Array:
        """A point cloud among meshes gets the meshes' mean for a descriptor that needs a surface."""
        values, present = self.descriptions.arrays(key, [self.contents[row] for row in rows])
        if present.all():
            return values
        typical = self._values(key, np.flatnonzero(self.measures["faces"])[:_TYPICAL_SHAPES]).mean(axis=0)
        whole = np.repeat(typical[None], len(rows), axis=0)
        whole[present] = values if present.any() else 0
        return whole


def check_classes(spec: MethodSpec, classes: Collection[str]) -> None:
    """Refuse labels from which a method that needs them cannot learn."""
    if spec.needs_labels and len(classes) < 2:
        raise UserError(f"{spec.name} needs shapes of at least two classes, and the labels give fewer")


def fit_method(folder: Path, spec: MethodSpec, rows: Rows, device: str, kept: Path | None = None) -> None:
    """Fit a retriever and save it in `folder`. The collection is both its training set and its database.

    A network is taken from the checkpoint `kept` if that exists, and is copied there if it does not.
    """
    check_classes(spec, set(rows.labels) - {""})
    # What a network learns depends on the order of its examples, so it gets them in the order that the workflow does.
    learned = rows.by_name[rows.labels[rows.by_name] != ""] if spec.needs_labels else np.arange(len(rows.labels))
    most = _MOST_LEARNED.get(type(spec), len(learned))
    if isinstance(spec, MapSpec | NetworkSpec):
        most = min(most, spec.embedding.corpus_size or most)
        if len(learned) < LEAST_TRAINING_SHAPES:
            _log.warning("too few shapes to learn from: until there are four, their descriptors are compared directly")
            levels = spec.levels if isinstance(spec, MapSpec) else None
            spec = PlainSpec(spec.name, spec.inputs, spec.embedding.scaling, levels, spec.embedding.distance)
    if len(rows.labels) > _TYPICAL_SHAPES or spec.needs_labels:
        _log.info("fitting %s to %s", spec.name, counted(len(rows.labels), "shape"))
    if kept and spec.trains_network:
        from shapeseek.encoder.tensors import is_sound  # only a method with a network loads torch

        if is_sound(kept):
            copy_file(kept, folder / CHECKPOINT)
    shapes, options = rows.described(spec.descriptors), FitOptions(folder / CHECKPOINT, device=device)
    family_of(spec).fit(spec, shapes.subset(learned[thinned(len(learned), most)]), shapes, options).save(folder)
    if kept and spec.trains_network:
        copy_file(folder / CHECKPOINT, kept)
