"""Where the true surface may lie beside each facet of a mesh.

An exporter puts a facet's corners on the true surface, and between them a curved surface bulges away from the facet, by
a distance that is called its *sag*. The bends against the neighbouring facets show how far, and to which side.
"""

from typing import NamedTuple

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.geometry.bvh import ABOVE, ASIDE, BAND_COLUMNS, BELOW, DOUBT, HIDDEN, IS_SLIVER

# A sharper bend is a real edge of the part, so that a hexagon or an octagon is not taken for a coarse circle.
SMOOTH = np.radians(39)
OPEN, BRANCHED = -1, -2  # in the place of a neighbour: the edge has no other face, or it has several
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
_IRREGULAR_DOUBT = 1.5  # the doubt of any other facet is at most this many times the largest clear sag of the mesh
_FEW_LOOSE_ENDS, _LOOSE_ENDS = 4, 0.01  # an export has at most so many loose ends, plus this share of its corners
_NEARLY_SHARP = np.radians(33)


class FacetedMesh(NamedTuple):
    """A mesh of F faces that form n facets. `comparison.facets.Facets` explains the fields that it has too."""

    vertices: Array
    faces: Array
    normals: Array  # (F, 3)
    noise: Array  # (F,): the angle by which rounding can tilt each face
    neighbours: Array
    bends: Array
    facet_of: Array
    members: Array  # (F,): the faces, sorted by their facets. The first of each facet has the surest normal.
    starts: Array  # (n + 1,): where each facet starts among the members
    is_corner: Array


class Sag(NamedTuple):
    """What `sag_of` estimates for a mesh of F faces."""

    likely: Array  # (F,): about how far the true surface lies from each face. The bands allow for more.
    bands: Array  # (F, BAND_COLUMNS): where it may lie, in the columns that `geometry.bvh` names
    is_strip: Array  # bool (F,): whether the face belongs to an even strip of a cylinder or a cone
    of_rims: float  # the most that the curved rim of a sheet may lie beside the edges that draw it
    curving: float  # the sum of the squared bends between curved facets


def sag_of(mesh: FacetedMesh, is_sliver: Array, rounding: float) -> Sag:
    """The sag of a mesh whose vertices may be off by `rounding`. `is_sliver` (F,) marks faces with unsure normals."""
    sides, spans, is_irregular, is_strip, evident, curving = _estimates(mesh)
    # An exporter keeps all its facets within one limit, so a far larger estimate comes from a shallow real edge.
    sides, arcs, facet_of = np.minimum(sides, 2 * evident), spans * _LONE_ARC / 8, mesh.facet_of
    sag, hidden, of_rims = sides.max(axis=1), np.minimum(arcs, evident), 0.0
    bands = np.zeros((len(facet_of), BAND_COLUMNS))
    bands[:, :3], bands[:, IS_SLIVER] = mesh.normals[mesh.members[mesh.starts[facet_of]]], is_sliver
    ends = np.array([mesh.faces.ravel(), np.roll(mesh.faces, -1, axis=1).ravel()])
    if not _is_rough(mesh, ends, int(is_strip.sum())):
        sides[is_strip] *= _STRIP_GIVE / (2 * _GIVE)  # each of its two bends has added the whole sag
        wide_doubt = np.maximum(np.minimum(arcs, _IRREGULAR_DOUBT * evident), sag)
        doubt = np.where(is_irregular, wide_doubt, _REGULAR_DOUBT * sides.max(axis=1))
        bands[:, [ABOVE, BELOW, HIDDEN, DOUBT]] = np.column_stack([sides, hidden, doubt])[facet_of]
        # A sliver's normal says little, so its band reaches as far as those of its neighbours, and to both sides.
        bands[is_sliver, ABOVE] = bands[is_sliver, BELOW] = _largest_around(mesh.faces, sag[facet_of])[is_sliver]
        of_rims = _rim_sag(mesh.vertices, ends[:, mesh.neighbours.ravel() == OPEN], rounding)
        asides = _asides(mesh, np.maximum(sag, hidden)[facet_of], sag[facet_of] > 0, of_rims)
        # Over a ridge between two facets that curve both ways, the surface lies above neither of them.
        over_ridges = np.sin(SMOOTH) * np.maximum(sag, doubt) * ~is_strip
        bands[:, ASIDE] = (np.maximum.reduceat(asides[mesh.members], mesh.starts[:-1]) + over_ridges)[facet_of]
    return Sag(sag[facet_of] / _GENEROSITY, bands, is_strip[facet_of], of_rims, curving)


def _is_rough(mesh: FacetedMesh, ends: Array, strips: int) -> bool:
    """Whether many of the mesh's sharp edges end nowhere, as those of a decimated or a coarsely sculpted mesh do.

    The edges of a part run in loops and meet at corners, and its curves are drawn with even `strips`. A mesh that lacks
    this order is no export of a smooth surface. Nothing is known of such a surface, so the mesh stands for itself.
    """
    # Each edge counts twice, once for each face. One that is nearly sharp may continue a sharp one.
    sharp, nearly = (
        np.bincount(ends[:, mesh.bends.ravel() >= bend].ravel(), minlength=len(mesh.vertices))
        for bend in (SMOOTH, _NEARLY_SHARP)
    )
    sharp[ends[:, mesh.neighbours.ravel() < 0]] = 0
    loose_ends = ((sharp == 2) & (nearly == 2)).sum()
    return bool(loose_ends > max(strips, _FEW_LOOSE_ENDS + _LOOSE_ENDS * mesh.is_corner.sum()))


def _asides(mesh: FacetedMesh, sags: Array, is_curved: Array, rim_sag: float) -> Array:
    """(F,): how far the true face may reach beyond each triangle's rims, given the `sags` (F,) of the faces.

    A rim is a sharp edge, or one between a curved face and a plane. Two surfaces cross there, so it moves when either
    of them does, and the more the flatter they cross.
    """
    beyond = np.where(mesh.neighbours >= 0, sags[mesh.neighbours], _largest_around(mesh.faces, sags)[:, None])
    moves = (beyond + sags[:, None] * np.abs(np.cos(mesh.bends))) / np.maximum(np.sin(mesh.bends), 0.25)
    is_rim = (mesh.bends >= SMOOTH) | (is_curved[:, None] != is_curved[mesh.neighbours])
    return (np.maximum(moves, rim_sag * (mesh.neighbours == OPEN)) * is_rim).max(axis=1)


def _largest_around(faces: Array, values: Array) -> Array:
    """(F,): for each face, the largest of the `values` (F,) of the faces with which it shares a vertex."""
    largest = np.zeros(faces.max() + 1)
    np.maximum.at(largest, faces.ravel(), np.repeat(values, 3))
    return largest[faces].max(axis=1)


def _rim_sag(vertices: Array, ends: Array, rounding: float) -> float:
    """The largest sag of the curved rims of a sheet, from the `ends` (2, n) of the edges that have only one face."""
    here, there = ends.ravel(), ends[::-1].ravel()
    order = np.argsort(here, kind="stable")
    order = order[np.bincount(here)[here[order]] == 2]
    arms = (vertices[there[order]] - vertices[here[order]]).reshape(-1, 2, 3)
    lengths = np.linalg.norm(arms, axis=2)
    turns = np.arccos(np.clip(-np.einsum("ij,ij->i", arms[:, 0], arms[:, 1]) / lengths.prod(axis=1), -1, 1))
    short, long = np.sort(lengths, axis=1).T
    is_curved = (turns < SMOOTH) & (turns * short > 4 * rounding)
    return float(_GIVE * (np.where(long < _UNEVEN * short, long, short) * turns / 8)[is_curved].max(initial=0))


@kernel
def _estimates(mesh: FacetedMesh) -> tuple[Array, Array, Array, Array, float, float]:
    """Estimate generously how far the true surface lies above and below each of n facets (n, 2).

    If chords of length w approximate an arc, and turn by θ from each to the next, then each lies up to wθ/8 from the
    arc. Every gentle bend against a neighbour adds that much, where w is the facet's width across their border. It adds
    it above the facet if the neighbour falls away, and below if it rises.

    The other results are the span (n,) of each facet that may hide more sag than that, which facets (n,) are too
    irregular for the estimate to be sure, which (n,) are even strips of a cylinder or a cone, the largest sag of those
    that are clearly curved, and the sum of the squared bends between those.
    """
    vertices, faces, normals, noise, neighbours, bends, facet_of, members, starts, is_corner = mesh
    count, evident, curving = len(starts) - 1, 0.0, 0.0
    sags, spans, met = np.zeros((count, 2)), np.zeros(count), np.full(count, -1)
    is_irregular, is_strip = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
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
