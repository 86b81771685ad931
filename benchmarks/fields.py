"""The 128³ signed distance field and CSD beside Open3D's RaycastingScene: CPU time, error and memory.

python benchmarks/fields.py FOLDER... [--count 30]
"""

import argparse
import multiprocessing
import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from shapeseek.core.arrays import Array
from shapeseek.datasets.files import shape_files
from shapeseek.descriptors.csd import csd
from shapeseek.descriptors.fourier import fourier
from shapeseek.geometry.distance_field import GRID, distance_field, in_cells
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

Result = TypeVar("Result")

_CHECKED_FACES = 20_000  # Open3D's test for self-intersection takes time in the square of the faces


def cpu_time(function: Callable[[], Result]) -> tuple[float, Result]:
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def compare(path: Path, nodes: Array) -> dict[str, Any]:
    import open3d

    shape = read_shape(path)
    cells = in_cells(shape)

    def peer() -> tuple[Any, Array]:
        scene = open3d.t.geometry.RaycastingScene()
        scene.add_triangles(*map(open3d.core.Tensor, (cells.vertices.astype("f4"), cells.faces.astype("u4"))))
        return scene, scene.compute_signed_distance(open3d.core.Tensor(nodes)).numpy()

    peer_s, (scene, exact) = cpu_time(peer)
    field_s, field = cpu_time(lambda: distance_field(shape))
    csd_s, _ = cpu_time(lambda: csd(shape))
    errors = np.abs(np.abs(field) - np.abs(exact))
    row = {"mesh": path.name, "faces": len(shape.faces), "open3d_s": peer_s, "field_s": field_s, "csd_s": csd_s}
    row |= {"field_ratio": peer_s / field_s, "csd_ratio": peer_s / csd_s}
    row |= {"mean_error": errors.mean(), "worst_error": errors.max(), "wrong_signs": np.nan}
    if topology(shape).watertight and len(shape.faces) <= _CHECKED_FACES:
        vectors = open3d.utility.Vector3dVector(cells.vertices), open3d.utility.Vector3iVector(cells.faces)
        if open3d.geometry.TriangleMesh(*vectors).is_watertight():
            # Open3D is negative inside. Its one ray can slip through an edge, so disputed nodes get eleven.
            disputed = (field * exact > 0) & (np.abs(exact) > 1)
            inside = scene.compute_occupancy(open3d.core.Tensor(nodes[disputed]), nsamples=11).numpy() > 0
            row["wrong_signs"] = np.count_nonzero(inside != (field[disputed] > 0))
    return row


def worker_peak_mb(paths: list[Path]) -> float:
    for path in paths:
        shape = read_shape(path)
        fourier(shape, block=16)
        csd(shape)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=20, help="random meshes from each folder, besides its largest")
    options = parser.parse_args()
    paths = []
    for folder in options.folders:
        files = list(shape_files(folder).values())
        chosen = np.random.default_rng(1).permutation(len(files))[: options.count]
        paths += [*(files[number] for number in chosen), max(files, key=lambda path: path.stat().st_size)]
    with multiprocessing.get_context("spawn").Pool(1) as pool:  # also fills numba's cache
        peak = pool.apply(worker_peak_mb, [paths])
    for path in paths[:3]:
        warm: Shape = read_shape(path)
        distance_field(warm), csd(warm)
    nodes = np.moveaxis(np.indices((GRID,) * 3, dtype=np.float32), 0, -1).copy()
    frame = pd.DataFrame([compare(path, nodes) for path in paths])
    print(frame.to_string(index=False, float_format="{:.3f}".format, na_rep="-"))
    print(
        frame.drop(columns="mesh").agg(["count", "min", "median", "max", "sum"]).to_string(float_format="{:.3f}".format)
    )
    print(f"peak memory of one worker on all these meshes: {peak:.0f} MB")


if __name__ == "__main__":
    main()
