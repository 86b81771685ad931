"""Closing the cracks of a mesh that is watertight in all but its topology.

Exporters leave hairline cracks where they tessellate two faces separately. Cleaning leaves others, when it drops a face
without area.
"""

from collections import defaultdict

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape

_MOST_AREA = 1e-4  # of all cracks together, as a share of the mesh's area
_MOST_EDGES = 5000


def sealed(shape: Shape) -> Shape | None:
    """A consistently oriented mesh with further faces that close its cracks, or None if it has real openings.

    An edge is in order if as many faces run along it one way as the other, so two bodies may also share one.
    """
    start, end, count = shape.faces.ravel(), np.roll(shape.faces, -1, axis=1).ravel(), len(shape.vertices)
    keys, edge = np.unique(np.minimum(start, end) * count + np.maximum(start, end), return_inverse=True)
    surplus = np.bincount(edge, np.sign(end - start)).astype(np.int64)
    if np.abs(surplus).sum() > _MOST_EDGES:
        return None
    missing = np.repeat(np.column_stack(np.divmod(keys, count)), np.abs(surplus), axis=0)
    missing = np.where(np.repeat(surplus, np.abs(surplus))[:, None] > 0, missing[:, ::-1], missing)
    faces, allowed = [shape.faces], _MOST_AREA * shape.areas.sum()
    for loop in _loops(missing):
        while len(loop) > 2:
            # Cutting off the corner with the least area each time zips up a crack, however it winds.
            arms = shape.vertices[np.roll(loop, 1)] - shape.vertices[loop]
            areas = np.linalg.norm(np.cross(arms, np.roll(arms, -1, axis=0)), axis=1) / 2
            at = areas.argmin()
            if (allowed := allowed - areas[at]) < 0:
                return None
            faces.append(loop.take([[at - 1, at, at + 1]], mode="wrap"))
            loop = np.delete(loop, at)
    return Shape(shape.vertices, np.vstack(faces))


def _loops(edges: Array) -> list[Array]:
    """The cycles of distinct vertices that directed edges (n, 2) form. As many must leave each vertex as reach it."""
    leaving, loops = defaultdict(list), []
    for start, end in edges.tolist():
        leaving[start].append(end)
    for first in list(leaving):
        path, places = [first], {first: 0}
        while leaving[path[-1]]:
            vertex = leaving[path[-1]].pop()
            if vertex in places:
                loops.append(np.array(path[places[vertex] :]))
                while path[-1] != vertex:
                    del places[path.pop()]
            else:
                places[vertex] = len(path)
                path.append(vertex)
    return loops
