"""The family of Kobayashi et al.: an embedding of a corpus, and a map that places any shape in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.reduction.regression import RbfMap, fit_rbf, median_distance
from shapeseek.retrievers.embedding import embed
from shapeseek.retrievers.features import fit_scaling, scaled
from shapeseek.retrievers.interface import FitOptions, Retriever
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import MapSpec

_RBF_ARRAYS = ("weights", "offset", "sigma")


class MapRetriever(Retriever[MapSpec]):
    """Each resolution has its own map: the projection of a linear reducer, or else an RBF network."""

    def learn(self, training: DescribedShapes, options: FitOptions) -> None:
        """Embed the training shapes, and fit the maps. An RBF network's σ is `spread` times the median distance."""
        spec, descriptors = self.spec, training.descriptors()[0]
        embedding = options.embedding or embed(spec.embedding, descriptors, training.classes)
        self.arrays |= fit_scaling(spec.embedding.scaling, descriptors)
        known = scaled(spec.embedding.scaling, descriptors, self.arrays)
        levels = self.arrays["levels"] = np.array(spec.levels or range(known.shape[1]))
        if embedding.projection is not None:
            self.arrays["centre"] = known[:, levels].mean(axis=0, dtype=np.float64)
            self.arrays["projection"] = embedding.projection[:, levels]
            return
        maps = [
            fit_rbf(known[:, at], embedding.points[:, at], spec.spread * median_distance(known[:, at]), spec.ridge)
            for at in levels
        ]
        self.arrays |= {name: np.array([getattr(item, name) for item in maps]) for name in _RBF_ARRAYS}
        self.arrays["known"] = known[:, levels]

    def encode(self, descriptors: Sequence[Array]) -> Array:
        """float32 (m, levels, dims)."""
        arrays, codes = self.arrays, []
        features = scaled(self.spec.embedding.scaling, descriptors[0], arrays)
        for number, level in enumerate(arrays["levels"]):
            if "projection" in arrays:
                codes.append((features[:, level] - arrays["centre"][number]) @ arrays["projection"][:, number])
            else:
                fitted = (arrays[name][number] for name in _RBF_ARRAYS)
                codes.append(RbfMap(arrays["known"][:, number].astype(np.float64), *fitted)(features[:, level]))
        return np.stack(codes, axis=1).astype(np.float32)

    def report(self) -> dict[str, Any]:
        """The settings of the RBF networks, if there are any."""
        return {} if "projection" in self.arrays else {"rbf_spread": self.spec.spread, "rbf_ridge": self.spec.ridge}
