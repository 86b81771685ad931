"""The family of plain descriptors, which are compared as they are."""

from collections.abc import Sequence

from shapeseek.core.arrays import Array
from shapeseek.retrievers.features import fit_scaling, scaled
from shapeseek.retrievers.interface import FitOptions, Retriever
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import PlainSpec


class PlainRetriever(Retriever[PlainSpec]):
    """A code is the scaled descriptor, at the chosen resolutions."""

    def learn(self, training: DescribedShapes, options: FitOptions) -> None:
        """Only the scaling takes anything from the training shapes."""
        if self.spec.scaling.is_fitted:
            self.arrays |= fit_scaling(self.spec.scaling, training.descriptors()[0])

    def encode(self, descriptors: Sequence[Array]) -> Array:
        """float32 (m, levels, d)."""
        return scaled(self.spec.scaling, descriptors[0], self.arrays)[:, self.spec.levels or slice(None)]
