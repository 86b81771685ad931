import numpy as np
import pytest
import trimesh

from shapes import from_trimesh, icosphere, sheet, turned
from shapeseek.geometry.bodies import mesh_bodies
from shapeseek.meshes.assembly import joined
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.shape import Shape


def at(shape, *shift):
    return Shape(shape.vertices + shift, shape.faces)


def box(*sides):
    return from_trimesh(trimesh.creation.box(sides))


def ring(inner, outer, height):
    return from_trimesh(trimesh.creation.annulus(inner, outer, height))


def link(turn):
    shape = from_trimesh(trimesh.creation.torus(5, 1))
    return Shape(np.roll(shape.vertices, 0, 1)[:, [0, 2, 1] if turn else [0, 1, 2]], shape.faces)


CASES = {
    "a plate": ([box(9, 8, 7), at(box(3, 3, 3), 20, 0, -2), at(icosphere(1), 0, 20, 0)], 3),
    "a part within a ring on the bed": ([ring(8, 10, 4), at(box(4, 4, 2), 0, 0, -1)], 2),
    "a hollow part on a plate": ([box(9, 9, 9), box(4, 4, 4), at(box(3, 3, 3), 20, 0, -3)], 2),
    "touching bodies": ([box(4, 4, 4), at(box(2, 2, 2), 3, 0, 0)], 0),
    "bars that cross on the bed": ([box(40, 2, 2), at(box(2, 40, 4), 0, 0, 1)], 0),
    "a hinge that is printed in place": ([ring(5.05, 10, 8), ring(2, 5, 8)], 0),
    "a cavity": ([box(9, 9, 9), box(4, 4, 4)], 0),
    "links of a chain": ([link(False), at(link(True), 5, 0, 0)], 0),
    "a speck of debris": ([box(90, 90, 90), at(box(0.1, 0.1, 0.1), 60, 0, 0)], 0),
    "polygon soup": ([at(sheet(), 0, 0, 3 * height) for height in range(4)] + [at(box(0.5, 0.5, 0.5), 9, 0, 0)], 0),
}


@pytest.mark.parametrize("name", CASES)
def test_only_separate_solids_are_bodies(name):
    pieces, count = CASES[name]
    bodies = mesh_bodies(shape := clean(joined(pieces)))
    assert len(bodies) == count
    assert sum(body.areas.sum() for body in bodies) == pytest.approx(shape.areas.sum() if count else 0)


def test_a_plate_may_lie_in_any_pose():
    assert len(mesh_bodies(clean(turned(joined([at(box(30, 2, 2), 0, 3 * row, 0) for row in range(4)]))))) == 4
