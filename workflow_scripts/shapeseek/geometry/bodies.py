"""The separate bodies in one mesh, such as the parts on a print plate.

Pieces belong to one body if they touch or overlap, or if one reaches into the convex hull of the other, as a cavity or
a link of a chain does. Only pieces that stand on one bed can lie in each other's hulls and still be separate.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import build_bvh, nearest
from shapeseek.meshes.assembly import joined
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

MOST_PIECES = 10_000  # a mesh of more is foliage, a lattice or the like
_SOLID_SHARE = 0.9  # a mesh is polygon soup unless this share of its area lies in closed pieces
_NEARLY_CLOSED = 0.5  # the length of a piece's open edges, in square roots of its area
# The least gap between two bodies, as a share of the geometric mean of their diagonals. Those that do not stand on one
# bed need more, since the knobs and legs of a model are often drawn a little apart from it.
_GAP_ON_BED, _GAP = 0.005, 0.025
_ON_BED = 1e-4  # of the whole's diagonal
_DEBRIS = 0.01  # of the largest body's diagonal
_HULL_STEPS = 40
_MOST_TRIANGLES = 500_000  # where more are needed to prove a gap, the pieces count as touching


def mesh_bodies(shape: Shape) -> list[Shape]:
    """The separate solid bodies of a clean mesh, in the mesh's coordinates, or none unless there are several."""
    links = None if shape.is_cloud else topology(shape)
    if links is None or not 1 < links.components <= MOST_PIECES:
        return []
    areas = np.bincount(links.component, shape.areas)
    is_closed = links.rim <= _NEARLY_CLOSED * np.sqrt(areas)
    if areas[is_closed].sum() < _SOLID_SHARE * areas.sum():
        return []
    order = np.argsort(links.component, kind="stable")
    pieces = [
        _piece(shape, faces) for faces in np.split(shape.faces[order], np.cumsum(np.bincount(links.component))[:-1])
    ]
    groups = [group for group in separate_bodies(pieces) if is_closed[group].any()]
    return [joined([pieces[at] for at in group]) for group in groups] if len(groups) > 1 else []


def separate_bodies(pieces: Sequence[Shape]) -> list[Array]:
    """The numbers of the pieces that form each body. Specks of debris are left out."""
    groups, bodies = [np.array([at]) for at in range(len(pieces))], [_Body(piece) for piece in pieces]
    whole = np.array([np.min([body.box[0] for body in bodies], 0), np.max([body.box[1] for body in bodies], 0)])
    while len(groups) > 1:  # joined pieces have a larger hull, which may take in further ones
        count, labels = connected_components(_links(bodies, whole), directed=False)
        if count == len(groups):
            break
        members = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
        groups = [np.concatenate([groups[at] for at in some]) for some in members]
        bodies = [_Body(joined([bodies[at].shape for at in some])) for some in members]
    largest = max(body.diagonal for body in bodies)
    return [group for group, body in zip(groups, bodies, strict=True) if body.diagonal >= _DEBRIS * largest]


class _Body:
    def __init__(self, shape: Shape) -> None:
        self.shape, self.box = shape, np.array(shape.bounds())
        self.diagonal = float(np.linalg.norm(self.box[1] - self.box[0]))

    @cached_property
    def triangles(self) -> Array:
        return self.shape.vertices[self.shape.faces]


def _piece(shape: Shape, faces: Array) -> Shape:
    used, renumbered = np.unique(faces, return_inverse=True)
    return Shape(shape.vertices[used], renumbered.reshape(-1, 3))


def _links(bodies: Sequence[_Body], whole: Array) -> coo_array:
    """A graph in which two bodies are connected if they belong together. `whole` is the box around all."""
    boxes, diagonals = np.array([body.box for body in bodies]), np.array([body.diagonal for body in bodies])
    sides = boxes[:, 0] - whole[0] <= _ON_BED * np.linalg.norm(whole[1] - whole[0])  # any axis may point up
    is_free, pairs = np.ones(len(bodies), bool), [(0, 0)]
    for start in range(len(bodies)):
        waiting, is_free[start] = [start] * int(is_free[start]), False
        while waiting:
            one, others = waiting.pop(), np.flatnonzero(is_free)
            on_one_bed = (sides[others] & sides[one]).any(axis=1)
            gaps = np.where(on_one_bed, _GAP_ON_BED, _GAP) * np.sqrt(diagonals[others] * diagonals[one])
            apart = np.maximum(boxes[others, 0] - boxes[one, 1], boxes[one, 0] - boxes[others, 1]).max(axis=1)
            for at in np.flatnonzero(apart <= gaps):
                other, gap = others[at], gaps[at]
                first, second = bodies[one], bodies[other]
                if _hulls_are_apart(first.shape.vertices, second.shape.vertices, gap):
                    continue
                if not on_one_bed[at] or _touch(first, second, gap):
                    is_free[other] = False
                    waiting.append(other)
                    pairs.append((one, other))
    return coo_array((np.ones(len(pairs)), tuple(np.transpose(pairs))), (len(bodies),) * 2)


def _hulls_are_apart(first: Array, second: Array, gap: float) -> bool:
    """Whether Gilbert's algorithm finds a slab of this thickness between two sets of points."""
    offset = first.mean(axis=0) - second.mean(axis=0)
    for _ in range(_HULL_STEPS):
        if (length := np.linalg.norm(offset)) <= gap:
            return False
        extreme = first[np.argmin(first @ offset)] - second[np.argmax(second @ offset)]
        if extreme @ offset > gap * length:
            return True
        step = extreme - offset
        offset = offset + step * min(1.0, -(offset @ step) / (step @ step))
    return False


def _touch(first: _Body, second: _Body, gap: float) -> bool:
    """Whether two surfaces come within about `gap`. Triangles that might are halved until it is clear."""
    first, second = sorted((first, second), key=lambda body: body.diagonal)
    triangles, tree = first.triangles, build_bvh(second.triangles)
    while len(triangles):
        centres = triangles.mean(axis=1)
        distances = np.linalg.norm(nearest(centres, tree)[0] - centres, axis=1)
        triangles = triangles[distances <= np.linalg.norm(triangles - centres[:, None], axis=2).max(axis=1) + gap / 2]
        if distances.min() <= gap or len(triangles) > _MOST_TRIANGLES:
            return True
        longest = np.square(triangles - np.roll(triangles, -1, axis=1)).sum(axis=2).argmax(axis=1)
        a, b, c = (triangles[np.arange(len(triangles)), (longest + step) % 3] for step in range(3))
        triangles = np.concatenate([np.stack([a, (a + b) / 2, c], axis=1), np.stack([(a + b) / 2, b, c], axis=1)])
    return False
