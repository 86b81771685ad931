"""Using a checkpoint by itself: from a shape to its code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from shapeseek.core.arguments import StrPath, user_path
from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError, UserError
from shapeseek.descriptors.definition import NOT_BUILT_IN, DescriptorSpec
from shapeseek.descriptors.describing import begin, check_weights
from shapeseek.descriptors.table import descriptor_of
from shapeseek.retrievers.format1 import checkpoint_inputs

if TYPE_CHECKING:
    from shapeseek.meshes.objects import ShapeLike


@dataclass(frozen=True)
class ShapeEncoder:
    """A trained network, together with the descriptors and the scaling that it was trained on.

    `descriptors` names what it reads. `classes` are the names of a classifier's classes, and empty for other networks.
    """

    network: Callable[[Sequence[Array]], Array]  # from one array (n, ...) for each descriptor to the codes (n, dims)
    descriptors: list[DescriptorSpec]
    classes: list[str]
    model: str  # a folder with the pretrained vision model, or empty

    @property
    def takes_shapes(self) -> bool:
        """Whether its descriptors are built in. A checkpoint names no code of a user's own, nor imported values."""
        return all(spec.version != NOT_BUILT_IN for spec in self.descriptors)

    def encode(self, shape: "ShapeLike") -> Array:
        """The float32 code (dims,) of one shape. Unless it `takes_shapes`, this is `encode_rows` instead."""
        if not self.takes_shapes:
            return self.encode_rows(shape)  # type: ignore[arg-type]
        from shapeseek.meshes.objects import shape_of

        clean, rows = shape_of(shape), {}
        for spec in {spec.key: spec for spec in self.descriptors}.values():
            check_weights(descriptor := descriptor_of(spec, self.model), spec.weights, "checkpoint")
            rows[spec.key] = begin(clean, descriptor, "cpu")[None]
        return self.network([rows[spec.key] for spec in self.descriptors])[0]

    def encode_rows(self, rows: ArrayLike | Sequence[ArrayLike]) -> Array:
        """float32 (n, dims), from descriptors (n, ...) as a store holds them. Several inputs take a list of those."""
        wanted = f"rows of the descriptor {' and of '.join(spec.name for spec in self.descriptors)}"
        try:
            given = [rows] if len(self.descriptors) == 1 else rows
            arrays = [np.asarray(item, np.float32) for item in given]  # type: ignore[union-attr]
        except (TypeError, ValueError) as error:
            raise UserError(f"this checkpoint takes {wanted}, and not {rows!r:.80}") from error
        is_sound = all(item.ndim > 1 and 0 < len(item) == len(arrays[0]) and np.isfinite(item).all() for item in arrays)
        if len(arrays) != len(self.descriptors) or not is_sound:
            raise UserError(f"this checkpoint takes {wanted}: one row of finite numbers for each shape")
        return self.network(arrays)


def load_encoder(path: StrPath, *, model: StrPath | None = None) -> ShapeEncoder:
    """Load any checkpoint. That of a classifier gives the two numbers of `labelled-2d`.

    `model` is a folder with the pretrained vision model, if it is not where it was in training.
    """
    from shapeseek.encoder import checkpoint  # torch is slow to import
    from shapeseek.encoder.tensors import read_tensors
    from shapeseek.retrievers.classifier import TrainedClassifier

    path, folder = user_path(path), str(user_path(model, "model")) if model else ""
    notes = read_tensors(path)[1]
    if "architecture" not in notes and "classes" not in notes:
        raise FileError(path, "this is the progress of a training run, and not a finished checkpoint")
    descriptors = [item.descriptor for item in checkpoint_inputs(path, notes)]
    if "classes" in notes:
        classifier = TrainedClassifier(path)
        return ShapeEncoder(lambda rows: classifier.predict(rows)[:, :2], descriptors, classifier.classes, folder)
    networks = checkpoint.load_encoder(path)[0]
    return ShapeEncoder(lambda rows: networks.encode(rows[0]), descriptors, [], folder)
