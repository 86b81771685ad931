"""Does re-ranking also help a query that is not in the database?

    python benchmarks/outside_queries.py results/psb --method unlabelled

Each tenth of the test shapes in turn queries the other nine tenths, which alone are whitened and diffused.
"""

import argparse
from pathlib import Path

import numpy as np

from shapeseek.adaptive.model import adapted_codes
from shapeseek.retrievers.recipes.own import recipes
from shapeseek.retrievers.recipes.schema import Adaptive
from shapeseek.search.distances import code_distances
from shapeseek.storage.codes import read_inputs

_FOLDS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a data set's folder, once the method has run on it")
    parser.add_argument("--method", default="unlabelled")
    options = parser.parse_args()
    recipe = Adaptive(**recipes()[options.method])
    stores = read_inputs([options.results / f"descriptors/{item.descriptor}.test.h5" for item in recipe.ingredients])
    ingredients, classes = [item.model_dump() for item in recipe.ingredients], stores[0].classes
    nearest: dict[str, list[float]] = {"plain": [], "re-ranked": []}
    first_tier: dict[str, list[float]] = {"plain": [], "re-ranked": []}
    for fold in range(_FOLDS):
        outside = np.arange(len(classes)) % _FOLDS == fold
        database, queries = ([store.values[chosen] for store in stores] for chosen in (~outside, outside))
        items, asked = adapted_codes(ingredients, database, queries, recipe.neighbours, recipe.diffusion)
        plain = code_distances(asked[:, :1], items[:, :1], "cosine")
        for name, distances in (("plain", plain), ("re-ranked", code_distances(asked, items, "reranked"))):
            for hits in classes[~outside][np.argsort(distances)] == classes[outside, None]:
                if hits.any():
                    nearest[name].append(hits[0])
                    first_tier[name].append(hits[: hits.sum()].mean())
    for name in nearest:
        print(f"{name}: NN {100 * np.mean(nearest[name]):.1f}, FT {100 * np.mean(first_tier[name]):.1f}")


if __name__ == "__main__":
    main()
