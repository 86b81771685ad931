"""Making an index, and finding duplicates."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cases.harness import Place, Row, Run, command, isolated, timed
from cases.inputs import copy_files, mixed_index, save
from shapeseek.core.arrays import Array

REAL_SHAPES = 300


def real_index(place: Place) -> Path:
    return place.made("psb.index", _build, place.made("psb", copy_files, place.sample("psb", REAL_SHAPES)))


def large_index(place: Place, count: int) -> Path:
    return place.made(f"mixed-{count}", mixed_index, real_index(place), count)


def indexing(place: Place) -> Iterator[Row]:
    files = place.sample("psb", REAL_SHAPES)
    peer = isolated(_peer_views, files[:12])
    for name, count in (("few", 12), ("psb", REAL_SHAPES)):
        folder, index = place.made(name, copy_files, files[:count]), place.work / f"{name}.index"
        shutil.rmtree(index, ignore_errors=True)
        ours = command("shapeseek", "index", folder, "-o", index).each(count)
        (place.work / f".{name}.index.done").touch()
        own = isolated(_stored_views, index, [folder / file.name for file in files[:12]]).answer
        likeness = min(np.corrcoef(a, b)[0, 1] for a, b in zip(own, peer.answer, strict=True))
        yield Row(
            f"`index`, each of {count} PSB meshes",
            "command",
            ours,
            f"views correlate {likeness:.3f}",
            ("Open3D and transformers", peer.each(12)),
            2,
            agrees=likeness > 0.98,
        )


def duplicates(place: Place) -> Iterator[Row]:
    for count in (200, 2000):
        ours = command("shapeseek", "duplicates", place.made(f"washers-{count}", _washers, count), "--format", "csv")
        found = ours.answer.count("copy.obj")
        yield Row(
            f"`duplicates`, {count:,} washers within 3% of each other",
            "command",
            ours,
            f"{found} of {count // 10} copies found",
            agrees=found == count // 10,
        )


def _build(index: Path, folder: Path) -> None:
    from shapeseek import Index

    Index.build(folder, index)


def _washers(folder: Path, count: int) -> None:
    from shapeseek.datasets.parts import circle, extruded
    from shapeseek.meshes.pose import random_pose

    random = np.random.default_rng(0)
    for number, (outer, inner, height) in enumerate((10, 5, 1.5) * (1 + 0.03 * random.random((count, 3)))):
        washer = extruded(circle(outer, 48), [circle(inner, 48)], height)
        for name in (".stl", " copy.obj")[: 1 + (number % 10 == 0)]:
            posed = random_pose(washer, random)
            save(
                posed.__class__(posed.vertices * np.sqrt(washer.areas.sum() / posed.areas.sum()), posed.faces),
                folder / f"{number}{name}",
            )


def _stored_views(path: Path, files: list[Path]) -> Run:
    from shapeseek import Index
    from shapeseek.index.contents import identify
    from shapeseek.index.descriptions import Descriptions

    with Descriptions.opened(path / "descriptions.sqlite") as known:
        return Run(
            0,
            known.arrays(Index(path).settings.for_meshes.descriptors[0].key, [identify(file)[1] for file in files])[0],
        )


def _peer_views(files: list[Path]) -> Run:
    """Only the views, on all cores, at our precision. The pose, the imports and loading the model are not timed."""
    import open3d
    import torch
    from transformers import Dinov2Model

    from shapeseek.descriptors.table import DESCRIPTORS
    from shapeseek.encoder.precision import fastest_dtype
    from shapeseek.geometry.cameras import all_round_cameras
    from shapeseek.meshes.natural_pose import natural_pose
    from shapeseek.meshes.reading import read_shape

    settings = DESCRIPTORS["views"].settings
    model = Dinov2Model.from_pretrained(
        str(settings["model"]), revision=str(settings["revision"]), dtype=fastest_dtype()
    )
    mean, deviation = (torch.tensor(row)[:, None, None] for row in ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
    right, down = np.meshgrid(*[(np.arange(280) - 139.5) / (0.94 * 280)] * 2)

    def picture(scene: open3d.t.geometry.RaycastingScene, vertices: Array, camera: Array) -> Array:
        seen = vertices @ camera.T
        middle, side = (seen.min(axis=0) + seen.max(axis=0)) / 2, np.ptp(seen, axis=0)[:2].max()
        origins = (middle + side * np.dstack([right, -down, np.full_like(right, 9)])) @ camera
        hits = scene.cast_rays(
            open3d.core.Tensor(np.dstack([origins, np.broadcast_to(-camera[2], origins.shape)]).astype("f4"))
        )
        normals, covered = hits["primitive_normals"].numpy() @ camera.T, np.isfinite(hits["t_hit"].numpy())
        lit = np.maximum(0, np.sign(normals[..., 2]) * (normals @ (-0.35, 0.55, 0.76)))
        return np.array([lit, covered]).reshape(2, 140, 2, 140, 2).mean(axis=(2, 4))

    @torch.inference_mode()
    def describe(vertices: Array, faces: Array) -> Array:
        scene = open3d.t.geometry.RaycastingScene()
        scene.add_triangles(*map(open3d.core.Tensor, (vertices.astype("f4"), faces.astype("u4"))))
        lit, covered = (
            torch.tensor(np.array([picture(scene, vertices, camera) for camera in all_round_cameras()]))
            .float()
            .unbind(1)
        )
        images = ((0.7 * lit + 1 - 0.9 * covered)[:, None] - mean) / deviation
        tokens = model(images.to(model.dtype)).last_hidden_state.float()
        weights = torch.nn.functional.max_pool2d(covered, 14).flatten(1)[:, :, None] + 1e-3
        features = torch.hstack([tokens[:, 0], (weights * tokens[:, 1:]).sum(dim=1) / weights.sum(dim=1)])
        return torch.cat([features.mean(dim=0), features.amax(dim=0)]).numpy()

    shapes = [natural_pose(read_shape(file)) for file in files]
    describe(shapes[0].vertices, shapes[0].faces)
    return timed(lambda: [describe(shape.vertices, shape.faces) for shape in shapes])


CASES = (indexing, duplicates)
