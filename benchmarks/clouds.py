"""How often a point cloud of a shape, in a random pose, finds that shape's mesh.

python benchmarks/clouds.py INDEX... --count 200
"""

import argparse

import numpy as np
import trimesh

from shapeseek import Index
from shapeseek.meshes.pose import random_pose
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.shape import Shape

_CASES = ((1024, 0.0), (4096, 0.0), (4096, 0.005), (30_000, 0.0))  # points, and noise as a share of the longest side


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("indexes", nargs="+")
    parser.add_argument("--count", type=int, default=200)
    options, random = parser.parse_args(), np.random.default_rng(0)
    for index in map(Index, options.indexes):
        rows = random.permutation(len(index))[: options.count]
        shapes = [read_shape(index.root / index.catalogue.of_row(int(row))[0].file).fitted() for row in rows]
        for count, noise in _CASES:
            clouds = (
                trimesh.sample.sample_surface(trimesh.Trimesh(shape.vertices, shape.faces), count, seed=0)[0]
                + noise * random.normal(size=(count, 3))
                for shape in shapes
            )
            answers = index.query_many(random_pose(Shape.cloud(points), random) for points in clouds)
            hits = np.array([[match.id for match in answer.matches] for answer in answers]) == rows[:, None]
            first, among = hits[:, 0].mean(), hits.any(axis=1).mean()
            print(
                f"{index.path}: {count} points, noise {noise:.1%}: first {first:.1%}, among ten {among:.1%}", flush=True
            )


if __name__ == "__main__":
    main()
