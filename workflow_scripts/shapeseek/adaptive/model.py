"""From several descriptors to codes that are adapted to one database."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapeseek.adaptive.diffusion import Diffusion
from shapeseek.adaptive.whitening import Whitening
from shapeseek.arrays import Array
from shapeseek.search.distances import unit_rows

Ingredient = dict[str, Any]  # the fields of `recipes.Ingredient`


@dataclass(frozen=True)
class Joiner:
    ingredients: Sequence[Ingredient]
    whitenings: Sequence[Whitening | None]

    @classmethod
    def fit(cls, ingredients: Sequence[Ingredient], descriptors: Sequence[Array]) -> "Joiner":
        whitenings = [
            Whitening.fit(features(item, values), item["dims"], item["whitening"]) if item["dims"] else None
            for item, values in zip(ingredients, descriptors, strict=True)
        ]
        return cls(ingredients, whitenings)

    def __call__(self, descriptors: Sequence[Array]) -> Array:
        """float32 (n, d), of unit length. `descriptors` has an array (n, ...) for each ingredient."""
        blocks = [
            np.sqrt(item["weight"]) * (whitening(features(item, values)) if whitening else features(item, values))
            for item, whitening, values in zip(self.ingredients, self.whitenings, descriptors, strict=True)
        ]
        return unit_rows(np.hstack(blocks).astype(np.float32))


def features(ingredient: Ingredient, values: Array) -> Array:
    rows = values.reshape(len(values), -1)[:, slice(*ingredient["columns"] or [None])]
    return np.sign(rows) * np.sqrt(np.abs(rows)) if ingredient["square_root"] else rows


def adapted_codes(
    ingredients: Sequence[Ingredient],
    database: Sequence[Array],
    queries: Sequence[Array],
    neighbours: int,
    strength: float,
) -> tuple[Array, Array]:
    """float16 codes (n, levels, d) of the database and of the queries, which play no part in the fit.

    With `strength` 0 there is one level, for the cosine distance. Otherwise there are two, for "reranked".
    """
    join = Joiner.fit(ingredients, database)
    vectors = join(database)
    outside = join(queries) if len(queries[0]) else vectors[:0]
    if strength == 0:
        return vectors[:, None].astype(np.float16), outside[:, None].astype(np.float16)
    diffusion = Diffusion.fit(vectors, neighbours, strength)
    codes = diffusion.codes()
    return codes.astype(np.float16), (diffusion.query_codes(outside) if len(outside) else codes[:0]).astype(np.float16)
