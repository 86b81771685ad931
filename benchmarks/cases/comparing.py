"""`compare` beside Open3D's global registration, ICP and distance query. Both have one core, and are timed by CPU."""

import csv
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cases.harness import PROJECT, Place, Row, Run, isolated
from cases.inputs import save
from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape

_PAIRS = PROJECT / "tests/inputs/pairs"
_REVISIONS = 24
_ERROR = 0.05
_ALIGNED = 0.01  # the peer has aligned two copies if they deviate by less than this share of the diagonal


@dataclass(frozen=True)
class _Pair:
    a: Path
    b: Path
    relation: str
    figures: tuple[float, float, float] | None  # the largest deviation, the added volume and the removed one


@dataclass(frozen=True)
class _Settings:
    """Those of Open3D's tutorial on global registration. `cells` voxels fit along the diagonal."""

    method: str
    cells: int

    def __str__(self) -> str:
        return f"Open3D, {self.method}, {self.cells} voxels"


_PEERS = (_Settings("FGR", 40), _Settings("RANSAC", 25), _Settings("RANSAC", 40))


def comparing(place: Place) -> Iterator[Row]:
    folder = place.made("revisions", _make_revisions, place.data / "projects")
    for what, pairs in {
        "the 34 pairs": _known_pairs(),
        f"{_REVISIONS} revised real parts": _revisions(folder, "stl"),
    }.items():
        ours, peers = isolated(_ours, pairs), {settings: isolated(_open3d, pairs, settings) for settings in _PEERS}
        # The target is set against the fastest of the settings that are right most often.
        best = max(peers.values(), key=lambda run: (run.answer, -run.seconds))
        for settings, peer in peers.items():
            yield Row(
                f"`compare`, each of {what}",
                "Python",
                ours.each(len(pairs)),
                f"{ours.answer} right, against {peer.answer}",
                (str(settings), peer.each(len(pairs))),
                2 if peer is best else None,
                agrees=ours.answer >= peer.answer,
            )
    ours = _compared(_revisions(folder, "step"))  # Open CASCADE reads in a process of its own, which is not timed
    yield Row(
        "The same revisions against the parts' STEP files", "Python", ours.each(_REVISIONS), f"{ours.answer} right"
    )


def _known_pairs() -> list[_Pair]:
    pairs = []
    for name, relation, *figures in list(csv.reader((_PAIRS / "expected.csv").read_text().splitlines()))[1:]:
        known = (float(figures[0]), float(figures[1]), float(figures[2])) if figures[0] else None
        pairs.append(_Pair(_PAIRS / f"{name}-1.stl", _PAIRS / f"{name}-2.stl", relation, known))
    return pairs


def _revisions(folder: Path, original: str) -> list[_Pair]:
    """Each revised STL file, after the "stl" file that it was made from, or after the "step" file of that."""
    listed = json.loads((folder / "expected.json").read_text())
    return [
        _Pair(Path(files[original]), folder / f"{at}.stl", "different", tuple(figures))
        for at, (files, figures) in enumerate(listed)
    ]


def _make_revisions(folder: Path, projects: Path) -> None:
    """Give real parts a boss, a pocket, a hole or a shorter end, and a random pose. libigl measures the deviation."""
    import igl
    from manifold3d import Manifold, Mesh64
    from scipy.spatial.transform import Rotation

    from shapeseek.meshes.reading import read_shape
    from shapeseek.meshes.sampling import surface_points
    from shapeseek.meshes.topology import topology

    def farthest(shape: Shape, other: Shape) -> float:
        points = np.vstack([shape.vertices, surface_points(shape, 200_000)[0]])
        return float(np.sqrt(igl.point_mesh_squared_distance(points, other.vertices, other.faces)[0].max()))

    random, listed = np.random.default_rng(5), list[tuple[dict[str, str], list[float]]]()
    twins = list(csv.DictReader((projects / "twins.csv").read_text().splitlines()))
    for at in random.permutation(len(twins)):
        files = {kind: str(projects / twins[at][kind]) for kind in ("stl", "step")}
        shape = read_shape(files["stl"])
        if not ((links := topology(shape)).watertight and links.components == 1):
            continue
        old = Manifold(Mesh64(shape.vertices, shape.faces.astype(np.uint64)))
        point, normal = np.array(surface_points(shape, 100))[:, random.integers(100)]
        onto_surface = np.column_stack([Rotation.align_vectors(normal, (0, 0, 1))[0].as_matrix(), point])
        size, (low, high) = random.uniform(0.02, 0.06) * np.sqrt(shape.areas.sum()), shape.bounds()
        axis = (high - low).argmax()
        new = [
            old + Manifold.cylinder(1.5 * size, size, size, 32, True).transform(onto_surface),
            old - Manifold.cube((2 * size, 1.4 * size, size), True).transform(onto_surface),
            old - Manifold.cylinder(8 * size, size / 3, size / 3, 24, True).transform(onto_surface),
            old.trim_by_plane(tuple(np.eye(3)[axis]), low[axis] + 0.15 * (high - low)[axis]),
        ][len(listed) % 4]
        mesh, growth = new.to_mesh64(), new.volume() - old.volume()
        revised = Shape(np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.int64))
        vertices = Rotation.random(rng=random).apply(revised.vertices) + random.normal(0, 30, 3)
        save(Shape(vertices, revised.faces), folder / f"{len(listed)}.stl")
        deviation = max(farthest(shape, revised), farthest(revised, shape))
        listed.append((files, [deviation, max(growth, 0), max(-growth, 0)]))
        if len(listed) == _REVISIONS:
            break
    (folder / "expected.json").write_text(json.dumps(listed))


def _one_core() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def _ours(pairs: list[_Pair]) -> Run:
    _one_core()
    return _compared(pairs)


def _compared(pairs: list[_Pair]) -> Run:
    """The answer is the number of pairs whose relation is right, and whose known figures are all within 5%."""
    from threadpoolctl import threadpool_limits

    from shapeseek import compare

    with threadpool_limits(1):
        for pair in (pairs[0], pairs[-1]):  # loads the compiled kernels
            compare(pair.a, pair.b)
        start = time.process_time()
        answers = [compare(pair.a, pair.b) for pair in pairs]
        seconds, right = time.process_time() - start, 0
    for pair, found in zip(pairs, answers, strict=True):
        figures = np.array([found.max_deviation, found.added_volume, found.removed_volume], float)
        right += found.relation == pair.relation and (not pair.figures or np.allclose(figures, pair.figures, _ERROR, 0))
    return Run(seconds, right)


def _open3d(pairs: list[_Pair], settings: _Settings) -> Run:
    """Open3D names no relation and gives no volume, so only its deviation is judged, and only where that is known."""
    _one_core()
    import open3d

    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    open3d.utility.random.seed(0)
    _deviation(open3d, pairs[0], settings)
    start = time.process_time()
    answers = [_deviation(open3d, pair, settings) for pair in pairs]
    seconds, right = time.process_time() - start, 0
    for pair, (deviation, diagonal) in zip(pairs, answers, strict=True):
        if pair.figures:
            right += abs(deviation / pair.figures[0] - 1) <= _ERROR
        else:
            right += pair.relation != "same shape" or deviation < _ALIGNED * diagonal
    return Run(seconds, right)


def _deviation(open3d: Any, pair: _Pair, settings: _Settings) -> tuple[float, float]:
    """The largest distance between the meshes once Open3D has aligned them, and the length of A's diagonal."""
    tools, search = open3d.pipelines.registration, open3d.geometry.KDTreeSearchParamHybrid
    a, b = (open3d.io.read_triangle_mesh(str(file)) for file in (pair.a, pair.b))
    diagonal = float(np.linalg.norm(a.get_max_bound() - a.get_min_bound()))
    voxel = diagonal / settings.cells
    fixed, moving = (mesh.sample_points_uniformly(5 * settings.cells**2, use_triangle_normal=True) for mesh in (a, b))
    sparse = [cloud.voxel_down_sample(voxel).normalize_normals() for cloud in (moving, fixed)]
    features = [tools.compute_fpfh_feature(cloud, search(5 * voxel, 100)) for cloud in sparse]
    if settings.method == "FGR":
        option = tools.FastGlobalRegistrationOption(maximum_correspondence_distance=voxel / 2)
        rough = tools.registration_fgr_based_on_feature_matching(*sparse, *features, option)
    else:
        checks = [
            tools.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            tools.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
        ]
        estimation, criteria = (
            tools.TransformationEstimationPointToPoint(False),
            tools.RANSACConvergenceCriteria(100_000, 0.999),
        )
        rough = tools.registration_ransac_based_on_feature_matching(
            *sparse, *features, True, 1.5 * voxel, estimation, 3, checks, criteria
        )
    pose = tools.registration_icp(
        moving, fixed, 0.4 * voxel, rough.transformation, tools.TransformationEstimationPointToPlane()
    ).transformation
    b.transform(pose)
    moving.transform(pose)

    def distances(mesh: Any, cloud: Any, other: Any) -> Array:
        scene = open3d.t.geometry.RaycastingScene(nthreads=1)
        scene.add_triangles(open3d.t.geometry.TriangleMesh.from_legacy(other))
        return scene.compute_distance(np.vstack([mesh.vertices, cloud.points]).astype(np.float32), nthreads=1).numpy()

    return float(max(distances(a, fixed, b).max(), distances(b, moving, a).max())), diagonal


CASES = (comparing,)
