"""A mesh's flat facets, and where the true surface may lie beside each of them.

A *facet* is a connected set of coplanar triangles. An exporter puts its corners on the true surface, and between them a
curved surface bulges away from it, by a distance that is called its *sag*. Splitting a triangle changes neither the
facets nor their sag, so a subdivided copy is judged in the same way as its original.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.geometry.bvh import ABOVE, ASIDE, BAND_COLUMNS, BELOW, DOUBT, HIDDEN, IS_SLIVER
from shapeseek.meshes.shape import Shape

# A sharper bend is a real edge of the part, so that a hexagon or an octagon is not taken for a coarse circle.
SMOOTH = np.radians(39)
_NEARLY_SHARP = np.radians(33)
_MOST_NOISE = 0.02  # radians; rounding never excuses a larger bend within a facet
_UNEVEN = 4  # a facet this many times as wide as its neighbour is a true plane, which that neighbour only touches
# A facet with more than a few corners is curved only if it is a strip that another mesh has cut. One with very many
# is a true plane.
_FEW_CORNERS, _MOST_CORNERS = 8, 64
_GIVE = 2.0  # an arc's facet turns by twice its bend against a plane that the arc touches
# The sag of a strip is known well if its two neighbours are about as wide, bend alike and run alongside it.
_EVEN, _ALONGSIDE, _STRIP_GIVE = 1.2, np.cos(np.radians(35)), 1.3
_LONE_ARC = np.radians(30)  # exporters draw an arc that turns by less than this with a single facet
_GENEROSITY = 3  # the give, and adding up the bends on all sides, make a band about this many times as high as the sag
_REGULAR_DOUBT = 0.25  # the share of a regular facet's band by which its other side is in doubt
# A facet's normal says little if it is a triangle whose edges are all this many times its height, or if its height is
# less than this many times the rounding. A face that is narrower than this share of the shape may be missing elsewhere.
_SLIVER, _BLURRED, _HAIR = 4, 10, 1e-5
_FEW_LOOSE_ENDS, _LOOSE_ENDS = 4, 0.01  # an export has at most this number plus this share of its corners
_OPEN, _BRANCHED = -1, -2  # in the place of a neighbour: the edge has no other face, or it has several


@dataclass(frozen=True)
class Facets:
    """What `facets_of` finds in a mesh of V vertices and F faces. `count` is the number of its facets.

    The `bands` say for each face where the true surface may lie, in the columns that `geometry.bvh` names.
    """

    count: int
    facet_of: Array  # (F,): the number of each face's facet
    sag: Array  # (F,): about how far the true surface lies from each face. The bands allow for more.
    is_strip: Array  # bool (F,): whether the face belongs to an even strip of a cylinder or a cone
    bands: Array  # (F, BAND_COLUMNS)
    rim_sag: float  # the most that the curved rim of a sheet may lie beside the edges that draw it
    is_corner: Array  # bool (V,): whether three facets meet there, or two at the rim of a sheet
    neighbours: Array  # (F, 3): the face beyond the edge from each corner to the next. It is negative if there is none.
    bends: Array  # (F, 3): the angle between the two faces at each of those edges, or π/2 if there are not two
    curving: float  # the sum of the squared bends between curved facets

    @property
    def heights(self) -> Array:
        """(F,): the most that each band reaches from its face, on either side."""
        return self.bands[:, ABOVE:ASIDE].max(axis=1)

    @property
    def is_sharp(self) -> Array:
        """bool (F, 3): which edges are real edges of the part."""
        return self.bends >= SMOOTH

    @property
    def is_open(self) -> Array:
        """bool (F, 3): which edges have only one face."""
        return self.neighbours == _OPEN

    @property
    def is_watertight(self) -> bool:
        """Whether every edge has exactly two faces."""
        return bool(len(self.neighbours) and self.neighbours.min() >= 0)


def facets_of(shape: Shape, rounding: float) -> Facets:
    """Find a clean mesh's facets and estimate their sag. Each vertex may be off by the distance `rounding`.

    A point cloud has no facets. It gets an empty band for each point, and all its points are corners.
    """
    vertices, faces = shape.vertices, np.ascontiguousarray(shape.faces)
    bands = np.zeros((len(faces) or len(vertices), BAND_COLUMNS))
    if shape.is_cloud:
        bands[:, IS_SLIVER], empty = 1, np.zeros((0, 3))
        return Facets(
            0, faces[:, 0], empty[:, 0], empty[:, 0] > 0, bands, 0.0, np.ones(len(vertices), bool), faces, empty, 0.0
        )
    ends = np.array([faces.ravel(), np.roll(faces, -1, axis=1).ravel()])
    keys, normals = (
        ends.min(axis=0) * len(vertices) + ends.max(axis=0),
        shape.area_vectors / (shape.areas[:, None] + 1e-300),
    )
    neighbours, bends = _joints(ends[0], keys, np.argsort(keys), normals)
    lengths = np.linalg.norm(vertices[ends[0]] - vertices[ends[1]], axis=1).reshape(-1, 3)
    heights = 2 * shape.areas / lengths.max(axis=1)
    mesh = _Mesh(vertices, faces, normals, 2 * rounding / (heights + 1e-300), neighbours, bends)
    facet_of, members, starts = _grown(mesh, np.argsort(-heights, kind="stable"))
    seeds, rims = members[starts[:-1]], ends[:, neighbours.ravel() == _OPEN]
    is_corner = _corners(faces, members, starts, rims[0], len(vertices))
    sags, spans, is_irregular, is_strip, evident, curving = _sags(mesh, facet_of, members, starts, is_corner)
    # An exporter keeps all its facets within one limit, so a far larger estimate comes from a shallow real edge.
    sags, arcs = np.minimum(sags, 2 * evident), spans * _LONE_ARC / 8
    sag, hidden = sags.max(axis=1), np.minimum(arcs, evident)
    is_sliver = (np.diff(starts) == 1) & (lengths[seeds].min(axis=1) > _SLIVER * heights[seeds])
    is_sliver |= heights[seeds] < _BLURRED * rounding
    is_hair = heights < _HAIR * np.ptp(shape.bounds(), axis=0).max()
    bands[:, :3], bands[:, IS_SLIVER] = normals[seeds][facet_of], is_sliver[facet_of] | is_hair
    rim_sag = 0.0
    if not _is_rough(mesh, ends, is_corner, int(is_strip.sum())):
        sags[is_strip] *= _STRIP_GIVE / (2 * _GIVE)  # each of its two bends has added the whole sag
        doubt = np.where(
            is_irregular, np.maximum(np.minimum(arcs, 1.5 * evident), sag), _REGULAR_DOUBT * sags.max(axis=1)
        )
        bands[:, [ABOVE, BELOW, HIDDEN, DOUBT]] = np.column_stack([sags, hidden, doubt])[facet_of]
        # A sliver's normal says little, so its band reaches as far as those of its neighbours, and to both sides.
        slivers = np.flatnonzero(bands[:, IS_SLIVER])
        bands[slivers, ABOVE] = bands[slivers, BELOW] = _largest_around(faces, sag[facet_of])[slivers]
        rim_sag = _rim_sag(vertices, rims[0], rims[1], rounding)
        asides = _asides(mesh, np.maximum(sag, hidden)[facet_of], sag[facet_of] > 0, rim_sag)
        # Over a ridge between two facets that curve both ways, the surface lies above neither of them.
        asides = np.maximum.reduceat(asides[members], starts[:-1]) + np.sin(SMOOTH) * np.maximum(sag, doubt) * ~is_strip
        bands[:, ASIDE] = asides[facet_of]
    return Facets(
        len(seeds),
        facet_of,
        sag[facet_of] / _GENEROSITY,
        is_strip[facet_of],
        bands,
        rim_sag,
        is_corner,
        neighbours,
        bends,
        curving,
    )


class _Mesh(NamedTuple):
    """What the kernels need to know. `noise` (F,) is the angle by which rounding can tilt each face."""

    vertices: Array
    faces: Array
    normals: Array
    noise: Array
    neighbours: Array
    bends: Array


def _is_rough(mesh: _Mesh, ends: Array, is_corner: Array, strips: int) -> bool:
    """Whether many of the mesh's sharp edges end nowhere, as those of a decimated or a coarsely sculpted mesh do.

    The edges of a part run in loops and meet at corners, and its curves are drawn with even `strips`. A mesh that lacks
    this order is no export of a smooth surface. Nothing is known of such a surface, so the mesh stands for itself.
    """
    # Each edge counts twice, once for each face. One that is nearly sharp may continue a sharp one.
    sharp, nearly = (
        np.bincount(ends[:, mesh.bends.ravel() >= bend].ravel(), minlength=len(is_corner))
        for bend in (SMOOTH, _NEARLY_SHARP)
    )
    sharp[ends[:, mesh.neighbours.ravel() < 0]] = 0
    return bool(((sharp == 2) & (nearly == 2)).sum() > max(strips, _FEW_LOOSE_ENDS + _LOOSE_ENDS * is_corner.sum()))


def _asides(mesh: _Mesh, sags: Array, is_curved: Array, rim_sag: float) -> Array:
    """(F,): how far the true face may reach beyond each triangle's rims, given the `sags` (F,) of the faces.

    A rim is a sharp edge, or one between a curved face and a plane. Two surfaces cross there, so it moves when either
    of them does, and the more the flatter they cross.
    """
    beyond = np.where(mesh.neighbours >= 0, sags[mesh.neighbours], _largest_around(mesh.faces, sags)[:, None])
    moves = (beyond + sags[:, None] * np.abs(np.cos(mesh.bends))) / np.maximum(np.sin(mesh.bends), 0.25)
    is_rim = (mesh.bends >= SMOOTH) | (is_curved[:, None] != is_curved[mesh.neighbours])
    return (np.maximum(moves, rim_sag * (mesh.neighbours == _OPEN)) * is_rim).max(axis=1)


def _largest_around(faces: Array, values: Array) -> Array:
    """(F,): for each face, the largest of the `values` (F,) of the faces with which it shares a vertex."""
    largest = np.zeros(faces.max() + 1)
    np.maximum.at(largest, faces.ravel(), np.repeat(values, 3))
    return largest[faces].max(axis=1)


def _rim_sag(vertices: Array, start: Array, end: Array, rounding: float) -> float:
    """The largest sag of the curved rims of a sheet, from the edges that have only one face."""
    here, there = np.concatenate([start, end]), np.concatenate([end, start])
    order = np.argsort(here, kind="stable")
    order = order[np.bincount(here)[here[order]] == 2]
    arms = (vertices[there[order]] - vertices[here[order]]).reshape(-1, 2, 3)
    lengths = np.linalg.norm(arms, axis=2)
    turns = np.arccos(np.clip(-np.einsum("ij,ij->i", arms[:, 0], arms[:, 1]) / lengths.prod(axis=1), -1, 1))
    short, long = np.sort(lengths, axis=1).T
    is_curved = (turns < SMOOTH) & (turns * short > 4 * rounding)
    return float(_GIVE * (np.where(long < _UNEVEN * short, long, short) * turns / 8)[is_curved].max(initial=0))


@kernel
def _joints(start: Array, keys: Array, order: Array, normals: Array) -> tuple[Array, Array]:
    """`Facets.neighbours` and `Facets.bends`, from each half-edge's first vertex, its edge's key, and their order."""
    neighbours, bends = np.full((len(normals), 3), _OPEN), np.full((len(normals), 3), np.pi / 2)
    begin = 0
    while begin < len(order):
        stop = begin + 1
        while stop < len(order) and keys[order[stop]] == keys[order[begin]]:
            stop += 1
        if stop - begin == 2:
            one, two = order[begin], order[begin + 1]
            cosine = _dot(normals, one // 3, two // 3) * (-1 if start[one] == start[two] else 1)
            neighbours[one // 3, one % 3], neighbours[two // 3, two % 3] = two // 3, one // 3
            bends[one // 3, one % 3] = bends[two // 3, two % 3] = np.arccos(min(max(cosine, -1.0), 1.0))
        elif stop - begin > 2:
            for at in range(begin, stop):
                neighbours[order[at] // 3, order[at] % 3] = _BRANCHED
        begin = stop
    return neighbours, bends


@kernel
def _dot(vectors: Array, one: int, two: int) -> float:
    return vectors[one, 0] * vectors[two, 0] + vectors[one, 1] * vectors[two, 1] + vectors[one, 2] * vectors[two, 2]


@kernel
def _grown(mesh: _Mesh, order: Array) -> tuple[Array, Array, Array]:
    """Grow a facet from each face in `order` that is in none yet, over the faces that are parallel to that first one.

    Returns each face's facet, the faces sorted by their facets, and where each facet starts among those, followed by F.
    """
    _, _, normals, noise, neighbours, bends = mesh
    facet_of, members, starts = np.full(len(order), -1), np.empty_like(order), np.zeros(len(order) + 1, np.int64)
    count = filled = 0
    for seed in order:
        if facet_of[seed] >= 0:
            continue
        facet_of[seed], members[filled], done = count, seed, filled
        filled += 1
        while done < filled:
            for side in range(3):
                other = neighbours[members[done], side]
                if other >= 0 and facet_of[other] < 0 and bends[members[done], side] < SMOOTH:
                    angle = min(noise[seed] + noise[other], _MOST_NOISE)
                    if abs(_dot(normals, seed, other)) > 1 - angle**2 / 2:
                        facet_of[other], members[filled] = count, other
                        filled += 1
            done += 1
        count += 1
        starts[count] = filled
    return facet_of, members, starts[: count + 1]


@kernel
def _corners(faces: Array, members: Array, starts: Array, on_rims: Array, vertex_count: int) -> Array:
    meetings, last = np.zeros(vertex_count, np.int64), np.full(vertex_count, -1)
    for vertex in on_rims:
        meetings[vertex] = 1
    for facet in range(len(starts) - 1):
        for at in range(starts[facet], starts[facet + 1]):
            for side in range(3):
                vertex = faces[members[at], side]
                meetings[vertex] += last[vertex] != facet
                last[vertex] = facet
    return meetings >= 3


@kernel
def _sags(
    mesh: _Mesh, facet_of: Array, members: Array, starts: Array, is_corner: Array
) -> tuple[Array, Array, Array, Array, float, float]:
    """Estimate generously how far the true surface lies above and below each of n facets (n, 2).

    If chords of length w approximate an arc, and turn by θ from each to the next, then each lies up to wθ/8 from the
    arc. Every gentle bend against a neighbour adds that much, where w is the facet's width across their border. It adds
    it above the facet if the neighbour falls away, and below if it rises.

    The other results are the span (n,) of each facet that may hide more sag than that, which facets (n,) are too
    irregular for the estimate to be sure, which (n,) are even strips of a cylinder or a cone, the largest sag of those
    that are clearly curved, and `Facets.curving`.
    """
    vertices, faces, normals, noise, neighbours, bends = mesh
    count, evident, curving = len(starts) - 1, 0.0, 0.0
    sags, spans, is_irregular, met = (
        np.zeros((count, 2)),
        np.zeros(count),
        np.zeros(count, np.bool_),
        np.full(count, -1),
    )
    is_strip = np.zeros(count, np.bool_)
    corners, offsets = _outlines(faces, members, starts, is_corner)
    sizes = np.diff(offsets)
    for facet in np.flatnonzero(sizes <= _MOST_CORNERS):
        seed, outline = members[starts[facet]], corners[offsets[facet] : offsets[facet + 1]]
        largest, runner_up, gentle, narrow, even, ruling = 0.0, 0.0, 0, 0, 0, (0, 0)
        for edge in range(3 * starts[facet], 3 * starts[facet + 1]):
            face, side = members[edge // 3], edge % 3
            other, bend = neighbours[face, side], bends[face, side]
            if bend >= SMOOTH or facet_of[other] == facet or met[facet_of[other]] == facet:
                continue
            beyond, first, second = facet_of[other], faces[face, side], faces[face, (side + 1) % 3]
            met[beyond], gentle = facet, gentle + 1
            own = _width(vertices, outline, first, second)
            theirs = _width(vertices, corners[offsets[beyond] : offsets[beyond + 1]][:_MOST_CORNERS], first, second)
            theirs = max(theirs, _width(vertices, faces[other], first, second))
            if own >= _UNEVEN * theirs:
                narrow += 1
            elif bend > noise[seed] + noise[other]:
                tip, rise, sag = faces[other].sum() - first - second, 0.0, _GIVE * own * bend / 8
                for axis in range(3):
                    rise += (vertices[tip, axis] - vertices[first, axis]) * normals[seed, axis]
                sags[facet, int(rise > 0)] += sag
                if theirs < _UNEVEN * own:
                    curving += bend**2
                    largest, runner_up = max(largest, sag), max(runner_up, min(largest, sag))
                if max(own, theirs) < _EVEN * min(own, theirs):
                    even += even == 0 or abs(_cosine(vertices, ruling, (first, second))) > _ALONGSIDE
                    ruling = first, second
        # One gentle bend may be a real edge of the part. A second shows a curve, as does the use of triangles.
        is_triangle, is_saddle = sizes[facet] <= 3, sags[facet].min() > 0.1 * sags[facet].max()
        evident = max(evident, largest if is_triangle and gentle >= 2 else runner_up)
        is_irregular[facet] = is_saddle or 0 < narrow < gentle or (is_triangle and gentle > 0)
        is_strip[facet] = gentle == even == 2 and largest < _EVEN * runner_up and not is_irregular[facet]
        if is_irregular[facet] or (runner_up == 0 and sizes[facet] <= _FEW_CORNERS):
            for one in outline:
                for two in outline:
                    spans[facet] = max(spans[facet], _distance(vertices, one, two))
    return sags, spans, is_irregular, is_strip, evident, curving


@kernel
def _outlines(faces: Array, members: Array, starts: Array, is_corner: Array) -> tuple[Array, Array]:
    """The corners of all facets in a row, and where those of each facet start. A lone triangle's vertices all count."""
    corners, offsets, last = np.empty(faces.size, np.int64), np.zeros_like(starts), np.full(len(is_corner), -1)
    for facet in range(len(starts) - 1):
        filled = offsets[facet]
        for at in range(starts[facet], starts[facet + 1]):
            for vertex in faces[members[at]]:
                if last[vertex] != facet and (is_corner[vertex] or starts[facet + 1] - starts[facet] == 1):
                    corners[filled], last[vertex], filled = vertex, facet, filled + 1
        offsets[facet + 1] = filled
    return corners, offsets


@kernel
def _distance(vertices: Array, one: int, two: int) -> float:
    total = 0.0
    for axis in range(3):
        total += (vertices[one, axis] - vertices[two, axis]) ** 2
    return np.sqrt(total)


@kernel
def _cosine(vertices: Array, one: tuple[int, int], two: tuple[int, int]) -> float:
    """The cosine of the angle between two edges, each given by its vertices."""
    total = 0.0
    for axis in range(3):
        total += (vertices[one[1], axis] - vertices[one[0], axis]) * (vertices[two[1], axis] - vertices[two[0], axis])
    return total / (_distance(vertices, *one) * _distance(vertices, *two) + 1e-300)


@kernel
def _width(vertices: Array, outline: Array, first: int, second: int) -> float:
    """The largest distance of the vertices in `outline` from the line through the vertices `first` and `second`."""
    largest = 0.0
    for vertex in outline:
        cosine = _cosine(vertices, (first, vertex), (first, second))
        largest = max(largest, _distance(vertices, first, vertex) ** 2 * (1 - cosine**2))
    return np.sqrt(largest)
