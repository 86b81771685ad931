"""The family `unlabelled`: several descriptors, joined, whitened and re-ranked on the database that is searched."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.reduction.whitening import FITTED_SHAPES, Whitening
from shapeseek.retrievers.features import input_vectors
from shapeseek.retrievers.interface import FitOptions, Retriever
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import UnlabelledSpec
from shapeseek.search.diffusion import Diffusion
from shapeseek.search.distances import unit_rows
from shapeseek.search.neighbours import CosineSearch
from shapeseek.search.ranking import CodeSearch

LEAST_ADAPTED = 16  # fewer shapes span too few axes: every query would seem to lie among them


class UnlabelledRetriever(Retriever[UnlabelledSpec]):
    """A code is float16: the joined unit vector and, where the database is re-ranked, its diffused form below it."""

    def learn(self, training: DescribedShapes, options: FitOptions) -> None:
        """This family needs no training shapes. It adapts to the database instead."""

    def add_database(self, database: DescribedShapes) -> None:
        """Fit the whitening of each input and the diffusion to the database, and store its codes."""
        is_large_enough = len(database) >= LEAST_ADAPTED
        if is_large_enough:
            sample = database.load(np.arange(0, len(database), -(-len(database) // FITTED_SHAPES)))
            for number, (item, values) in enumerate(zip(self.spec.inputs, sample, strict=True)):
                if item.dims:
                    whitening = Whitening.fit(input_vectors(item, values), item.dims, item.whitening)
                    self.arrays |= {f"mean{number}": whitening.mean, f"projection{number}": whitening.projection}
        self.add_vectors(database.map(self.joined), is_large_enough and self.spec.diffusion > 0)

    def add_vectors(self, vectors: Array, reranked: bool) -> None:
        """Store the database's codes, from its joined vectors (n, d)."""
        search = CosineSearch(vectors)
        self.arrays["compressed"] = search.compressed
        if reranked:
            diffusion = Diffusion.fit(vectors, search, self.spec.neighbours, self.spec.diffusion)
            self.arrays |= {"codes": diffusion.codes, "nodes": diffusion.nodes}
        else:
            self.arrays["codes"] = vectors[:, None].astype(np.float16)

    def joined(self, descriptors: Sequence[Array]) -> Array:
        """float32 (m, d), of unit length: the inputs, whitened and weighted, side by side."""
        blocks = []
        for number, (item, values) in enumerate(zip(self.spec.inputs, descriptors, strict=True)):
            block = input_vectors(item, values)
            if f"mean{number}" in self.arrays:
                block = Whitening(self.arrays[f"mean{number}"], self.arrays[f"projection{number}"])(block)
            elif item.dims:
                block = unit_rows(block)
            blocks.append(item.weight**0.5 * block)
        return unit_rows(np.hstack(blocks).astype(np.float32))

    def encode(self, descriptors: Sequence[Array]) -> Array:
        """float16 (m, 1 or 2, d), for shapes from outside the database, which they do not change."""
        return self.encode_vectors(self.joined(descriptors))

    def encode_vectors(self, vectors: Array) -> Array:
        """The same from joined vectors (m, d)."""
        if "nodes" not in self.arrays:
            return vectors[:, None].astype(np.float16)
        diffusion = Diffusion(self.arrays["codes"], self.arrays["nodes"], self.spec.neighbours, self.spec.diffusion)
        return np.array([diffusion.query_code(vector, self._neighbours) for vector in vectors], np.float16)

    @property
    def distance(self) -> str:
        """The cosine distance, or with re-ranking its geometric mean before and after diffusion."""
        return "reranked" if "nodes" in self.arrays else self.spec.distance

    @cached_property
    def search(self) -> CodeSearch:
        """The plain cosine proposes the rows that `distance` then orders."""
        return CodeSearch(self.arrays["codes"], self.distance, self._neighbours)

    def report(self) -> dict[str, Any]:
        """With re-ranking, a shape's bytes include its place in the graph, which a query from outside needs."""
        if "nodes" not in self.arrays:
            return {}
        size = self.arrays["codes"][0].nbytes + self.arrays["nodes"][0].nbytes
        return {"neighbours": self.spec.neighbours, "diffusion": self.spec.diffusion, "bytes": size}

    @cached_property
    def _neighbours(self) -> CosineSearch:
        return CosineSearch(self.arrays["codes"][:, 0], self.arrays["compressed"])
