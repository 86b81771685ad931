"""Ranking an index's rows for a query."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.descriptors.definition import DescriptorSpec
from shapeseek.index.closeness import Closeness, grades
from shapeseek.index.manifest import Manifest
from shapeseek.index.settings import SHELLS
from shapeseek.index.sizes import Sizes
from shapeseek.index.vectors import Vectors
from shapeseek.retrievers.interface import Retriever, load_retriever
from shapeseek.storage.arrays import load_arrays


@dataclass(frozen=True)
class Query:
    """A shape, encoded for one index.

    A point cloud that is searched for among meshes, or a mesh among point clouds, has no code of the method. It has
    only its `vector`, which is then of the descriptor `shells`.
    """

    measures: Array  # one record
    code: Array | None  # (levels, d)
    vector: Array  # (d,): the one that grades its matches


class Hit(NamedTuple):
    """One row in the answer to a query."""

    row: int
    distance: float
    closeness: Closeness


@dataclass(frozen=True)
class Model:
    """The sections of an index that have one row for each shape."""

    retriever: Retriever[Any]
    sizes: Sizes
    shells: Vectors
    closeness: Vectors
    of_clouds: bool  # most of the shapes are point clouds

    @classmethod
    def load(cls, path: Path, manifest: Manifest) -> "Model":
        """Map the sections of the index at `path` into memory."""
        if manifest.format_version == 1:
            from shapeseek.index.format1 import load_model

            return load_model(path, manifest)
        sections = manifest.sections
        sizes, shells, closeness = (
            load_arrays(path / sections[kind].folder, sections[kind].files) for kind in ("sizes", "shells", "closeness")
        )
        retriever = load_retriever(path / sections["model"].folder, list(sections["model"].files))
        graded = Vectors(sections["closeness"].descriptor or SHELLS, closeness)
        return cls(
            retriever, Sizes(sizes["measures"], sizes["lengths"]), Vectors(SHELLS, shells), graded, manifest.of_clouds
        )

    def __len__(self) -> int:
        return len(self.sizes.measures)

    @property
    def descriptors(self) -> list[DescriptorSpec]:
        """Those that the method needs of a query."""
        return [*self.retriever.spec.descriptors, self.closeness.descriptor]

    def indexed_query(self, row: int, measures: Array | None = None) -> Query:
        """The query by an indexed shape, from what is stored. `measures` are those of another copy of it."""
        own = self.sizes.measures[row] if measures is None else measures
        if (own["faces"] == 0) != self.of_clouds:
            return Query(own, None, self.shells.arrays["vectors"][row])
        return Query(own, self.retriever.arrays["codes"][row], self.closeness.arrays["vectors"][row])

    def new_query(self, measures: Array, descriptors: Mapping[str, Array]) -> Query:
        """The query by a shape that the index does not hold, from its descriptors by their keys."""
        if (measures["faces"] == 0) != self.of_clouds:
            return Query(measures, None, descriptors[SHELLS.key])
        *inputs, graded = (descriptors[spec.key][None] for spec in self.descriptors)
        return Query(measures, self.retriever.encode(inputs)[0], self.closeness.encode(graded)[0])

    def search(self, query: Query, count: int, allowed: Array | None = None) -> list[Hit]:
        """The best rows by the method, nearest first. `allowed` (n,) says which rows may be among them."""
        kind = self.shells if query.code is None else self.closeness
        vectors, vector = kind.arrays["vectors"], query.vector
        if query.code is None:
            rows, distances = kind.search.nearest(vector[None], count, allowed)
        else:  # where codes tie, the descriptor that grades the matches decides
            opposite = -vector.astype(np.float32)
            rows, distances = self.retriever.rank(query.code, count, allowed, lambda tied: vectors[tied] @ opposite)
        return list(map(Hit, rows.tolist(), distances.tolist(), grades(kind.descriptor, vector, vectors[rows])))
