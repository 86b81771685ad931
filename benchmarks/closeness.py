"""Where to draw "close" and "fair": how often a query's nearest shape is of its class, by the plain cosine.

    python benchmarks/closeness.py INDEX...

Each index is of training shapes in class folders. Every shape is asked for once among all others, and once with its
own class taken away, when nothing should be close.
"""

import sys

import numpy as np

from shapeseek import Index
from shapeseek.datasets.listing import class_and_split
from shapeseek.index.closeness import LIMITS
from shapeseek.search.distances import cosine


def main() -> None:
    for index in map(Index, sys.argv[1:]):
        labels = np.array([class_and_split(index.catalogue.of_row(row)[0].name)[0] for row in range(len(index))])
        is_same = labels[:, None] == labels
        for kind in (index.model.closeness, index.model.shells):
            name = kind.descriptor.name
            distances = cosine(*[kind.arrays["vectors"].astype(np.float64)] * 2) + 9 * np.eye(len(labels))
            kin, stranger = (np.where(chosen, distances, np.inf).min(axis=1) for chosen in (is_same, ~is_same))
            print(f"{index.path}, {name}")
            for what, nearest in (("own class", kin), ("other classes", stranger)):
                shares = [f"{np.mean(nearest <= limit):.0%}" for limit in LIMITS[name]]
                spread = " ".join(f"{value:.2g}" for value in np.quantile(nearest, [0.05, 0.1, 0.25, 0.5, 0.75, 0.9]))
                print(f"  nearest of {what}: {shares[0]} close, {shares[1]} fair or closer; 5 to 90%: {spread}")


if __name__ == "__main__":
    main()
