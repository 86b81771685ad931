"""Which nodes of a grid lie inside a surface that may be open, flipped, double-sided or self-overlapping.

The surface is split into *pieces*. Each component that is closed or nearly so is one piece, and all other components
(the loose patches) together are one more. A ray is within a piece after it has crossed that piece an odd number of
times. Overlapping pieces are united, and a piece that lies wholly within others is a cavity.

The six axis-parallel rays that end at a node then vote, so a hole in the surface misleads only one of them. On a
watertight mesh that does not intersect itself, this is the exact parity rule.
"""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel, vector_kernel
from shapeseek.geometry.rasterisation import line_crossings
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import Topology

# Rays pass this far beside the nodes, so that they miss the edges of meshes with round coordinates.
_RAY_SHIFT = np.array([1.37e-5, 2.93e-5, 4.71e-5])
_SAME_SHEET = 1e-3  # cells; two tessellations of one open surface lie closer than this
# A component is nearly closed if its boundary's length ÷ √area is at most this. The ratio is 1.8 for a cube without its
# lid, 2.5 for a hemisphere and 3.5 for a disc.
_NEARLY_CLOSED = 2.0
_BLOCKED = 8  # a tally is _BLOCKED × (rays that met a face) + (rays that ended inside)
_UNSEEN = 1 << 30


@dataclass(frozen=True)
class Rays:
    """Where the lines of a grid with `size` nodes along each axis cross a surface.

    `crossings` has a tuple (starts, depths, pieces) for each axis. The crossings of line i are the entries
    `starts[i]:starts[i + 1]` of the other two arrays, which give their positions along the line, in ascending order,
    and the pieces that are crossed. Component c is piece c + 1, unless it is a loose patch and so belongs to piece 0.
    """

    size: int
    crossings: list[tuple[Array, Array, Array]]
    weights: Array  # (components + 1,): for each piece, +1 if it is a body and -1 if it is a cavity


def cast_rays(shape: Shape, links: Topology, size: int) -> Rays:
    """Find where all grid lines cross a mesh that is given in grid coordinates. `links` is the mesh's topology."""
    areas = np.bincount(links.component, shape.areas)
    piece_of_component = np.where(links.rim <= _NEARLY_CLOSED * np.sqrt(areas), np.arange(links.components) + 1, 0)
    piece_of_face = piece_of_component[links.component].astype(np.int32)
    closed = np.concatenate([[False], links.closed])
    nesting = np.full(len(closed), _UNSEEN)
    crossings = []
    for axis in range(3):
        starts, depths, faces = line_crossings(shape.vertices + _RAY_SHIFT, shape.faces, axis, size)
        crossings.append(_ordered(starts, depths, piece_of_face[faces], closed))
        _lower_nesting(crossings[-1][0], crossings[-1][2], nesting)
    return Rays(size, crossings, 1 - 2 * (nesting % 2))


def inside_nodes(rays: Rays) -> Array:
    """bool (size, size, size): which nodes are inside the surface.

    A node is inside if at least four of its six rays end inside. Two are enough if all six have met a face, which means
    that the node is walled in on every side.
    """
    steps = np.zeros((3, rays.size, rays.size, rays.size), np.int8)
    for axis, crossings in enumerate(rays.crossings):
        _vote(*crossings, rays.weights, axis, steps[axis])
    return _count_votes(steps)


@kernel
def _ordered(starts: Array, depths: Array, pieces: Array, closed: Array) -> tuple[Array, Array, Array]:
    """Sort each line's crossings by depth, and count the coincident sheets of an open piece only once."""
    kept_starts = np.zeros_like(starts)
    last_line, last_depth = np.full(len(closed), -1), np.zeros(len(closed))
    kept = 0
    for line in range(len(starts) - 1):
        begin, end = starts[line], starts[line + 1]
        gap = 1
        while 9 * gap < end - begin:
            gap = 3 * gap + 1
        while gap:  # Shell sort: most lines are short, and a library call for each would cost more than the sort
            for i in range(begin + gap, end):
                depth, piece, j = depths[i], pieces[i], i
                while j >= begin + gap and depths[j - gap] > depth:
                    depths[j], pieces[j] = depths[j - gap], pieces[j - gap]
                    j -= gap
                depths[j], pieces[j] = depth, piece
            gap //= 3
        for i in range(begin, end):
            depth, piece = depths[i], pieces[i]
            if closed[piece] or last_line[piece] != line or depth - last_depth[piece] > _SAME_SHEET:
                last_line[piece], last_depth[piece] = line, depth
                depths[kept], pieces[kept] = depth, piece
                kept += 1
        kept_starts[line + 1] = kept
    return kept_starts, depths[:kept], pieces[:kept]


@kernel
def _lower_nesting(starts: Array, pieces: Array, nesting: Array) -> None:
    """Reduce each piece's entry in `nesting` to the least number of other pieces around any of its crossings."""
    within = np.zeros(len(nesting), np.int64)
    around = np.zeros(len(pieces), np.int32)
    for line in range(len(starts) - 1):
        begin, end = starts[line], starts[line + 1]
        for first, stop, step in ((begin, end, 1), (end - 1, begin - 1, -1)):
            depth = 0
            for i in range(first, stop, step):
                piece = pieces[i]
                around[i] = max(around[i], depth - within[piece])  # a hole hides a wall from one direction only
                depth += 1 - 2 * within[piece]
                within[piece] ^= 1
            for i in range(begin, end):
                within[pieces[i]] = 0
        for i in range(begin, end):
            nesting[pieces[i]] = min(nesting[pieces[i]], around[i])


@kernel
def _vote(starts: Array, depths: Array, pieces: Array, weights: Array, axis: int, steps: Array) -> None:
    """Write how the tally of the two rays along this axis changes from each node to the next."""
    size = len(steps)
    flat = steps.reshape(-1)
    strides = (size * size, size, 1)
    within = np.zeros(len(weights), np.int64)
    for line in range(len(starts) - 1):
        begin, end = starts[line], starts[line + 1]
        origin = line // size * strides[(axis + 1) % 3] + line % size * strides[(axis + 2) % 3]
        for first, stop, step in ((begin, end, 1), (end - 1, begin - 1, -1)):
            winding = tally = 0
            for i in range(first, stop, step):
                piece = pieces[i]
                winding += weights[piece] * (1 - 2 * within[piece])
                within[piece] ^= 1
                change = _BLOCKED + (winding > 0) - tally
                tally += change
                beyond = max(0, int(np.floor(depths[i])) + 1)
                if beyond < size:
                    flat[origin + beyond * strides[axis]] += step * change
            if step < 0:
                flat[origin] += tally
            for i in range(begin, end):
                within[pieces[i]] = 0


@vector_kernel
def _count_votes(steps: Array) -> Array:
    size = steps.shape[1]
    inside = np.empty((size, size, size), np.bool_)
    along_x, along_y, along_z = np.zeros((size, size), np.int8), np.zeros(size, np.int8), np.empty(size, np.int8)
    for i in range(size):
        along_y[:] = 0
        for j in range(size):
            running = 0
            for k in range(size):
                running += steps[2, i, j, k]
                along_z[k] = running
            for k in range(size):
                along_x[j, k] += steps[0, i, j, k]
                along_y[k] += steps[1, i, j, k]
            for k in range(size):
                tally = np.int8(along_x[j, k] + along_y[k] + along_z[k])
                inside[i, j, k] = ((tally & (_BLOCKED - 1)) >= 4) | (tally >= 6 * _BLOCKED + 2)
    return inside
