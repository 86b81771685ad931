"""The kinds of vector that an index keeps for each shape beside its method's codes. Each kind is a section."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.descriptors.definition import DescriptorSpec
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.search.distances import unit_rows
from shapeseek.search.neighbours import CosineSearch
from shapeseek.search.ranking import CodeSearch


@dataclass(frozen=True)
class Vectors:
    """One descriptor of every shape, as unit vectors that are compared by their cosine.

    `arrays` holds the float16 "vectors" (n, d). It may hold a "projection" (D, d) that has shortened them, and a
    "compressed" copy for searching among them.
    """

    descriptor: DescriptorSpec
    arrays: dict[str, Array]

    @classmethod
    def searchable(cls, descriptor: DescriptorSpec, shapes: DescribedShapes) -> "Vectors":
        """For a kind of query of their own. The descriptor must have unit length."""
        vectors = shapes.map(lambda block: block[0].astype(np.float16))
        return cls(descriptor, {"vectors": vectors, "compressed": CosineSearch(vectors).compressed})

    @classmethod
    def shortened(cls, descriptor: DescriptorSpec, shapes: DescribedShapes, dims: int = 256) -> "Vectors":
        """For grading matches. A random projection to 256 numbers keeps their distances to within about 5%."""
        length = shapes.load(np.arange(1))[0].size
        axes = np.linalg.qr(np.random.default_rng(0).standard_normal((length, dims))).Q if length > dims else None
        short = cls(descriptor, {"projection": (np.eye(length) if axes is None else axes).astype(np.float32)})
        short.arrays["vectors"] = shapes.map(lambda block: short.encode(block[0]))
        return short

    def encode(self, descriptors: Array) -> Array:
        """The vectors (m, d) of descriptors (m, ...)."""
        if "projection" not in self.arrays:
            return descriptors
        return unit_rows(descriptors.reshape(len(descriptors), -1) @ self.arrays["projection"]).astype(np.float16)

    @cached_property
    def search(self) -> CodeSearch:
        """The search among them, for vectors that were made `searchable`."""
        vectors = self.arrays["vectors"]
        return CodeSearch(vectors[:, None], "cosine", CosineSearch(vectors, self.arrays["compressed"]))
