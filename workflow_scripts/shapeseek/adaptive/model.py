"""From several descriptors to codes that are adapted to one database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shapeseek.adaptive.diffusion import Diffusion
from shapeseek.adaptive.whitening import Whitening
from shapeseek.arrays import Array
from shapeseek.search.distances import unit_rows
from shapeseek.search.neighbours import CosineSearch

Ingredient = dict[str, Any]  # the fields of `recipes.Ingredient`

LEAST_ADAPTED = 16  # fewer shapes span too few axes: every query would seem to lie among them


@dataclass(frozen=True)
class Joiner:
    ingredients: Sequence[Ingredient]
    whitenings: Mapping[int, Whitening]  # by the ingredient's number

    @classmethod
    def fit(cls, ingredients: Sequence[Ingredient], descriptors: Sequence[Array]) -> "Joiner":
        whitenings = {
            number: Whitening.fit(features(item, values), item["dims"], item["whitening"])
            for number, (item, values) in enumerate(zip(ingredients, descriptors, strict=True))
            if item["dims"] and len(values) >= LEAST_ADAPTED
        }
        return cls(ingredients, whitenings)

    def __call__(self, descriptors: Sequence[Array]) -> Array:
        """float32 (n, d), of unit length. `descriptors` has an array (n, ...) for each ingredient."""
        blocks = []
        for number, (item, values) in enumerate(zip(self.ingredients, descriptors, strict=True)):
            block = features(item, values)
            block = self.whitenings.get(number, unit_rows)(block) if item["dims"] else block
            blocks.append(item["weight"] ** 0.5 * block)
        return unit_rows(np.hstack(blocks).astype(np.float32))


def features(ingredient: Ingredient, values: Array) -> Array:
    rows = values.reshape(len(values), -1)[:, slice(*ingredient["columns"] or [None])]
    return np.copysign(np.sqrt(np.abs(rows)), rows) if ingredient["square_root"] else rows


class Database:
    """Joined vectors, re-ranked if `strength` is not 0 and there are enough of them."""

    def __init__(self, arrays: Mapping[str, Array], neighbours: int, strength: float) -> None:
        self.arrays, self.codes = arrays, arrays["codes"]
        self.search = CosineSearch(self.codes[:, 0], arrays["compressed"])
        self._diffusion = Diffusion(self.codes, arrays["nodes"], neighbours, strength) if "nodes" in arrays else None
        self.distance = "reranked" if self._diffusion else "cosine"

    @classmethod
    def fit(cls, vectors: Array, neighbours: int, strength: float) -> "Database":
        search = CosineSearch(vectors)
        if strength == 0 or len(vectors) < LEAST_ADAPTED:
            arrays = {"codes": vectors[:, None].astype(np.float16)}
        else:
            diffusion = Diffusion.fit(vectors, search, neighbours, strength)
            arrays = {"codes": diffusion.codes, "nodes": diffusion.nodes}
        return cls(arrays | {"compressed": search.compressed}, neighbours, strength)

    def query_codes(self, vectors: Array) -> Array:
        """float16 (q, levels, d), for joined vectors from outside."""
        codes = [self._diffusion.query_code(vector, self.search) if self._diffusion else [vector] for vector in vectors]
        return np.array(codes, np.float16).reshape(-1, *self.codes.shape[1:])


def adapted_codes(
    ingredients: Sequence[Ingredient],
    database: Sequence[Array],
    queries: Sequence[Array],
    neighbours: int,
    strength: float,
) -> tuple[Array, Array]:
    """float16 codes (n, levels, d) of the database and of the queries, which play no part in the fit.

    One level is for the cosine distance, and two are for "reranked".
    """
    join = Joiner.fit(ingredients, database)
    fitted = Database.fit(join(database), neighbours, strength)
    return fitted.codes, fitted.query_codes(join(queries)) if len(queries[0]) else fitted.codes[:0]
