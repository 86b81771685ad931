"""The points of a mesh that are held against another mesh."""

from typing import NamedTuple

import numpy as np

from shapeseek.comparison.facets import Facets
from shapeseek.comparison.sag import SMOOTH
from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel
from shapeseek.meshes.shape import Shape

_SIDES = 4  # the most probes at one vertex
_ONE_SIDE = np.cos(SMOOTH)


class Probes(NamedTuple):
    """Points of a shape, each with the face that it stands for. A cloud's points stand for themselves."""

    points: Array  # (n, 3)
    faces: Array  # (n,)
    # bool (n, 3): whether it is taken to lie on the true surface, whether it is excused, and whether it surely lies on
    # that surface. An excused probe is taken to lie there only if that is sure.
    marks: Array

    def at(self, rows: Array | slice) -> "Probes":
        """Some of the probes."""
        return Probes(self.points[rows], self.faces[rows], self.marks[rows])

    def joined(self, other: "Probes") -> "Probes":
        """These probes, followed by the other ones."""
        return Probes(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def excused(self, rows: Array | slice) -> "Probes":
        """The same probes, of which these get the benefit of the doubt where a tessellation is irregular."""
        marks = self.marks.copy()
        marks[rows, 0], marks[rows, 1] = marks[rows, 2], True
        return self._replace(marks=marks)

    def some(self, count: int) -> "Probes":
        """At most this many of the probes, in random order, but the same ones in every run."""
        total = len(self.points)
        return self.at(np.random.default_rng(0).choice(total, min(count, total), replace=False))


def vertex_probes(shape: Shape, facets: Facets) -> Probes:
    """Every vertex, once for each of the true faces that meet there, so that a box's corner tests three planes."""
    if shape.is_cloud:
        return Probes(shape.vertices, np.arange(len(shape.vertices)), np.zeros((len(shape.vertices), 3), bool))
    order = np.argsort(-facets.sag, kind="stable")
    faces, counts = _sides(np.ascontiguousarray(shape.faces), order, facets.facet_of, facets.bands, len(shape.vertices))
    vertices, slots = np.nonzero(faces >= 0)
    # A program that cuts one mesh with another leaves vertices in the middle of facets, and on the borders between two.
    # The first are off the true surface. So are the second, unless the border runs along a cylinder or a cone.
    counts, is_on_rim = counts[vertices, slots], faces[vertices, 1] >= 0
    is_on_surface = facets.is_corner[vertices] & (counts >= 2)
    is_sure = is_on_surface & ((counts > 2) | ~is_on_rim | facets.is_strip[faces[vertices, slots]])
    marks = np.column_stack([is_on_surface, np.zeros_like(is_sure), is_sure])
    return Probes(shape.vertices[vertices], faces[vertices, slots], marks)


def centre_probes(shape: Shape) -> Probes:
    """The centre of every face, however small."""
    return Probes(np.mean(shape.corners(), axis=0), np.arange(len(shape.faces)), np.zeros((len(shape.faces), 3), bool))


def area_probes(shape: Shape, count: int) -> Probes:
    """Points that are spread evenly over a mesh, in the order of their faces."""
    ends, random = np.cumsum(shape.areas), np.random.default_rng(0)
    places = (np.arange(count) + random.random(count)) / count * ends[-1]
    faces = np.minimum(np.searchsorted(ends, places), len(ends) - 1)
    points = np.einsum("ij,ijk->ik", random.dirichlet(np.ones(3), count), shape.vertices[shape.faces[faces]])
    return Probes(points, faces, np.zeros((count, 3), bool))


@kernel
def _sides(faces: Array, order: Array, facet_of: Array, bands: Array, vertex_count: int) -> tuple[Array, Array]:
    """For each vertex, the first face in `order` of each direction that meets there, or -1, and its number of facets.

    Both are (V, 4). The facets of one direction are counted up to 3.
    """
    chosen, second = np.full((vertex_count, _SIDES), -1), np.full((vertex_count, _SIDES), -1)
    counts = np.ones((vertex_count, _SIDES), np.int8)
    for face in order:
        for vertex in faces[face]:
            for slot in range(_SIDES):
                if chosen[vertex, slot] < 0:
                    chosen[vertex, slot] = face
                other, cosine = chosen[vertex, slot], 0.0
                for axis in range(3):
                    cosine += bands[face, axis] * bands[other, axis]
                if other == face or abs(cosine) > _ONE_SIDE:
                    if facet_of[face] != facet_of[other] and facet_of[face] != second[vertex, slot]:
                        counts[vertex, slot], second[vertex, slot] = min(counts[vertex, slot] + 1, 3), facet_of[face]
                    break
    return chosen, counts
