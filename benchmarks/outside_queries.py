"""Does re-ranking also help a query that is not in the database?

    python benchmarks/outside_queries.py results/psb --method unlabelled

Each tenth of the test shapes in turn queries the other nine tenths, which alone are whitened and diffused.
"""

import argparse
from pathlib import Path

import numpy as np

from shapeseek.retrievers.interface import FitOptions, family_of
from shapeseek.retrievers.recipes.catalogue import CollectionKind, MethodCatalogue
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.search.distances import code_distances
from shapeseek.workflow.jobs.retrieval import read_inputs

_FOLDS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a data set's folder, once the method has run on it")
    parser.add_argument("--method", default="unlabelled")
    options = parser.parse_args()
    spec = MethodCatalogue().resolve(options.method, CollectionKind())
    stores = read_inputs([options.results / f"descriptors/{item.name}.test.h5" for item in spec.descriptors])
    classes = stores[0].classes
    nearest: dict[str, list[float]] = {"plain": [], "re-ranked": []}
    first_tier: dict[str, list[float]] = {"plain": [], "re-ranked": []}
    for fold in range(_FOLDS):
        outside = np.arange(len(classes)) % _FOLDS == fold
        database, queries = ([store.values[chosen] for store in stores] for chosen in (~outside, outside))
        shapes = DescribedShapes.of(stores[0].labels[~outside], database)
        retriever = family_of(spec).fit(spec, shapes, shapes, FitOptions())
        items, codes = retriever.arrays["codes"], retriever.encode(queries)
        plain = code_distances(codes[:, :1], items[:, :1], "cosine")
        for name, distances in (("plain", plain), ("re-ranked", code_distances(codes, items, "reranked"))):
            for hits in classes[~outside][np.argsort(distances)] == classes[outside, None]:
                if hits.any():
                    nearest[name].append(hits[0])
                    first_tier[name].append(hits[: hits.sum()].mean())
    for name in nearest:
        print(f"{name}: NN {100 * np.mean(nearest[name]):.1f}, FT {100 * np.mean(first_tier[name]):.1f}")


if __name__ == "__main__":
    main()
