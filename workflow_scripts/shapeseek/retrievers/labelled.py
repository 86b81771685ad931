"""The family `labelled`: a classifier, whose predictions give two numbers, a class or a long descriptor."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.retrievers.interface import FitOptions, Retriever
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import ClassifierCode, LabelledSpec

if TYPE_CHECKING:  # a query by an indexed shape needs no torch
    from shapeseek.retrievers.classifier import TrainedClassifier

# A "prediction" holds the two numbers, 1 if they can be trusted and else 0, the long descriptor, and the class.
_COLUMNS = {"plane": np.s_[:2], "class": np.s_[-1:], "features": np.s_[3:-1], "two-stage": np.s_[:-1]}


class LabelledRetriever(Retriever[LabelledSpec]):
    """Four methods share one classifier, and differ in the `code` that they keep of its prediction."""

    def learn(self, training: DescribedShapes, options: FitOptions) -> None:
        """Train the classifier."""
        if not options.checkpoint.exists():
            from shapeseek.retrievers.classifier import train_and_save

            train_and_save(self.spec, training, options)

    def encode(self, descriptors: Sequence[Array]) -> Array:
        """(m, 1, d), where d depends on the spec's `code`."""
        return cut_code(self._classifier.predict(descriptors)[:, None], self.spec.code)

    def report(self) -> dict[str, Any]:
        """The settings of the training, from the checkpoint."""
        return self._classifier.settings

    @cached_property
    def _classifier(self) -> "TrainedClassifier":
        from shapeseek.retrievers.classifier import TrainedClassifier

        return TrainedClassifier(self.checkpoint)


def cut_code(predictions: Array, code: ClassifierCode) -> Array:
    """The codes of one kind (m, 1, d), from whole predictions (m, 1, D). A class is uint16, and all else float32."""
    return predictions[:, :, _COLUMNS.get(code, np.s_[:])].astype(np.uint16 if code == "class" else np.float32)
