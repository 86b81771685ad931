"""The meshes that the page of a comparison draws, as JSON for `static/compare.js`."""

import base64

import numpy as np

from shapeseek.comparison.changes.results import Comparison
from shapeseek.core.arrays import Array
from shapeseek.geometry.cameras import all_round_cameras
from shapeseek.meshes.dimensions import box_frame
from shapeseek.meshes.shape import Shape
from shapeseek.web.preview import clustered

_MOST_FACES = 300_000  # of each part, and of all regions together
_MOST_POINTS = 200_000
_MOST_SPLITS = 15_000  # of the triangles of all regions, for smooth colours
_COLOUR_ERROR = 0.03  # as a share of the largest deviation


def scene_of(found: Comparison) -> dict[str, object]:
    """Both parts, laid over each other, and the pieces that changed. The origin is at the middle of all of them."""
    parts = found.placed
    both = Shape.cloud(np.vstack([part.vertices for part in parts]))
    middle = np.mean(both.bounds(), axis=0)
    return {
        "units": found.units,
        "radius": np.linalg.norm(both.vertices - middle, axis=1).max(),
        "axes": _first_view(found).tolist(),
        "parts": [_part(found, side, middle) for side in (0, 1)],
        "pieces": _pieces(found, middle),
        "regions": [
            {
                "centre": (region.centre - middle).tolist(),
                "radius": np.linalg.norm(region.size) / 2 + region.max_deviation,
            }
            for region in found.regions
        ],
    }


def _first_view(found: Comparison) -> Array:
    """(3, 3): a three-quarter view of A that faces the largest region, and has Z upwards as far as it can."""
    part = found.placed[0]
    frame = box_frame(part)
    frame = frame * np.sign(np.linalg.det(frame))
    cameras, points = all_round_cameras(), part.vertices @ frame.T
    sides = np.ptp(points, axis=0) + 1e-3 * np.ptp(points)
    breadths = np.abs(cameras[:, 2]) @ (sides.min() / sides)
    merits = (cameras @ frame)[:, 1, 2] + breadths
    if found.regions:
        outwards = (frame @ found.regions[0].centre - points.mean(axis=0)) / sides
        merits += 2 * cameras[:, 2] @ outwards / (np.linalg.norm(outwards) + 0.05)
    return cameras[merits.argmax()] @ frame


def _part(found: Comparison, side: int, middle: Array) -> dict[str, str]:
    shape = found.placed[side]
    if shape.is_cloud:
        points = _thinned(shape.vertices)
        return _encoded(vertices=points - middle, normals=found.nearest(points, side)[1])
    if len(shape.faces) > _MOST_FACES:
        shape = _simplified(shape, _MOST_FACES)
        return _encoded(vertices=shape.vertices - middle, faces=shape.faces)
    return _encoded(vertices=shape.vertices - middle, faces=shape.faces, edges=found.pair.sides[side].sharp_edges)


def _pieces(found: Comparison, middle: Array) -> list[dict[str, object]]:
    """What each region shows on A (side 0) and on B (side 1), with its deviations as shares of the largest."""
    pieces: list[dict[str, object]] = []
    faces, splits = sum(len(region.shape.faces) for region in found.regions), _MOST_SPLITS
    for number, region in enumerate(found.regions):
        shape = region.shape
        if shape.is_cloud:
            points = _thinned(shape.vertices)
            (to_a, on_a), (to_b, on_b) = found.nearest(points, 0), found.nearest(points, 1)
            for side, rows, distances, normals in ((0, to_a <= to_b, to_b, on_a), (1, to_a > to_b, to_a, on_b)):
                if rows.any():
                    values = distances[rows] / found.max_deviation
                    mesh = _encoded(vertices=points[rows] - middle, values=values, normals=normals[rows])
                    pieces.append({"region": number, "side": side, "mesh": mesh})
            continue
        shape = _simplified(shape, max(2000, len(shape.faces) * _MOST_FACES // faces))
        shape, values, used = _coloured(found, shape, splits // min(4, len(found.regions) - number))
        splits -= used
        mesh = _encoded(vertices=shape.vertices - middle, faces=shape.faces, values=values)
        pieces.append({"region": number, "side": int(region.kind == "added"), "mesh": mesh})
    return pieces


def _coloured(found: Comparison, shape: Shape, most_splits: int) -> tuple[Shape, Array, int]:
    """A finer copy of a piece, the deviations (V,) at its vertices, and the number of triangles that were split.

    Colours are blended between vertices, but the wall of a new hole deviates most halfway between its vertices. So a
    triangle is split into four for as long as blending gives the wrong colour at its centre or on one of its edges.
    """

    def shares(points: Array) -> Array:
        return found.distances(points.reshape(-1, 3)).max(axis=0).reshape(points.shape[:-1]) / found.max_deviation

    vertices, values, faces, finished, splits = shape.vertices, shares(shape.vertices), shape.faces, [], 0
    for _ in range(6):
        following = np.roll(faces, -1, axis=1)
        middles = (vertices[faces] + vertices[following]) / 2
        at_middles = shares(middles)
        errors = np.abs(at_middles - (values[faces] + values[following]) / 2).max(axis=1)
        errors = np.maximum(errors, np.abs(shares(middles.mean(axis=1)) - values[faces].mean(axis=1)))
        is_split = errors > _COLOUR_ERROR
        if not 0 < is_split.sum() <= most_splits - splits:
            break
        finished.append(faces[~is_split])
        new = len(vertices) + np.arange(3 * is_split.sum()).reshape(-1, 3)
        vertices, values = np.vstack([vertices, *middles[is_split]]), np.append(values, at_middles[is_split])
        tips = np.stack([faces[is_split], new, np.roll(new, 1, axis=1)], axis=2).reshape(-1, 3)
        faces, splits = np.vstack([tips, new]), splits + len(new)
    return Shape(vertices, np.vstack([*finished, faces])), values, splits


def _thinned(points: Array) -> Array:
    return points[:: 1 + len(points) // _MOST_POINTS]


def _simplified(shape: Shape, most_faces: int) -> Shape:
    low, high = shape.bounds()
    cells, fitted = 500, shape.fitted()
    while len(fitted.faces) > most_faces:
        fitted, cells = clustered(fitted, cells), int(cells / 1.3)
    return Shape(fitted.vertices * (high - low).max() + (low + high) / 2, fitted.faces)


def _encoded(**arrays: Array) -> dict[str, str]:
    """The arrays in Base64, as little-endian float32 or uint32."""
    return {
        name: base64.b64encode(array.astype("<f4" if array.dtype.kind == "f" else "<u4").tobytes()).decode()
        for name, array in arrays.items()
    }
