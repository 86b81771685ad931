"""Twelve families of mechanical parts. Two pairs of them differ only on the inside.

Each family's function takes `vary` and `n`, as in `datasets.families`, and builds one part.
"""

from collections.abc import Sequence

import numpy as np
from mapbox_earcut import triangulate_float64

from shapeseek.core.arrays import Array
from shapeseek.datasets.families import Vary, gear
from shapeseek.datasets.solids import box, cylinder, joined, lathe, moved
from shapeseek.meshes.shape import Shape


def circle(radius: float, n: int, x: float = 0, y: float = 0) -> Array:
    """(n, 2): the corners of a regular polygon around (x, y), anticlockwise."""
    # Each circle starts at an angle of its own, because ear clipping leaves cracks where corners line up.
    angles = np.arange(n) * 2 * np.pi / n + radius + x + 2 * y
    return radius * np.column_stack([np.cos(angles), np.sin(angles)]) + (x, y)


def extruded(outline: Array, holes: Sequence[Array], thickness: float) -> Shape:
    """A plate from z = 0 to `thickness`. Its outline and its holes are polygons (n, 2) that all run anticlockwise."""
    rings = [outline, *(hole[::-1] for hole in holes)]
    flat, ends = np.concatenate(rings).astype(float), np.cumsum([len(ring) for ring in rings])
    cap, count = triangulate_float64(flat, ends.astype(np.uint32)).reshape(-1, 3).astype(np.int64), len(flat)
    here = np.arange(count)
    following = np.concatenate([np.roll(ring, -1) for ring in np.split(here, ends[:-1])])
    walls = np.column_stack([here, following, following + count, here, following + count, here + count])
    vertices = np.column_stack([np.tile(flat, (2, 1)), np.repeat([0, thickness], count)])
    return Shape(vertices, np.concatenate([cap[:, ::-1], cap + count, walls.reshape(-1, 3)]))


def _leaf(vary: Vary, n: int, length: float, width: float, thickness: float) -> Shape:
    """A rectangular plate that starts at x = 0 and has two bolt holes."""
    outline = np.array([[0, -1], [2, -1], [2, 1], [0, 1]]) * (length / 2, width / 2)
    radius = min(vary(0.07), width / 6, length / 5)
    return extruded(outline, [circle(radius, n, 0.65 * length, side * width / 4) for side in (-1, 1)], thickness)


def angle_bracket(vary: Vary, n: int) -> Shape:
    """Two plates that form an L, each with two bolt holes."""
    width, thickness = vary(0.8), vary(0.08)
    upright = moved(_leaf(vary, n, vary(0.9), width * 0.998, thickness), (-0.001, 0, 0.001), "zyx")
    return joined(_leaf(vary, n, vary(1.0), width, thickness), upright)


def channel_bracket(vary: Vary, n: int) -> Shape:
    """Three plates that form a U, each with two bolt holes."""
    length, width, thickness = vary(1.1), vary(0.7), vary(0.07)
    side = _leaf(vary, n, vary(0.7), width * 0.998, thickness)
    sides = (moved(side, (x, 0, 0.001), "zyx") for x in (-0.001, length - thickness + 0.001))
    return joined(_leaf(vary, n, length, width, thickness), *sides)


def flange(vary: Vary, n: int) -> Shape:
    """A disc with a bore, a raised hub and a ring of about six bolt holes."""
    bore, thickness = vary(0.28), vary(0.14)
    hub, top = bore + vary(0.13), thickness + vary(0.35)
    bolts = [circle(0.07, n, *centre) for centre in circle(0.8, round(vary(6)))]
    neck = lathe([(bore, 0.001), (hub, 0.001), (hub, top), (bore, top)], n)
    return joined(extruded(circle(1, 2 * n), [circle(bore + 0.01, n), *bolts], thickness), neck)


def spur_gear(vary: Vary, n: int) -> Shape:
    """The gear of `datasets.families`, under the name that its class has among the parts."""
    return gear(vary, n)


def hex_bolt(vary: Vary, n: int) -> Shape:
    """A hexagonal head on a plain cylindrical shank."""
    return joined(extruded(circle(vary(0.45), 6), [], vary(0.3)), cylinder(vary(0.22), -vary(1.8), 0.01, n))


def countersunk_screw(vary: Vary, n: int) -> Shape:
    """A conical head on a shank whose ridges stand for the thread."""
    radius, head, length = vary(0.18), vary(0.42), vary(1.8)
    thread = [(radius * (1 + 0.25 * (step % 2)), z) for step, z in enumerate(np.linspace(0.3, length, 17))]
    return lathe([(0, 0), *thread, (head, length + 0.25), (0, length + 0.25)], n)


def hex_nut(vary: Vary, n: int) -> Shape:
    """A hexagonal prism with a plain round hole."""
    return extruded(circle(1, 6), [circle(vary(0.5), n)], vary(0.8))


def washer(vary: Vary, n: int) -> Shape:
    """A thin disc with a round hole."""
    return extruded(circle(1, 2 * n), [circle(vary(0.48), n)], vary(0.14))


def _block(vary: Vary, hollow: bool) -> Shape:
    size, wall = (vary(1.3), vary(0.9), vary(0.7)), vary(0.08)
    foot = box((size[0] + vary(0.4), size[1] * 1.02, 0.08), (0, 0, -size[2] / 2 - 0.039))
    cavity = moved(box((size[0] - 2 * wall, size[1] - 2 * wall, size[2] - 2 * wall)), (0, 0, 0), scale=(-1, 1, 1))
    return joined(box(size), foot, *[cavity] * hollow)


def _barrel(vary: Vary, n: int, hollow: bool) -> Shape:
    """A cylinder with a port at each end. Between them runs a narrow bore or, if it is `hollow`, a wide chamber."""
    radius, length, port, wall = vary(0.5), vary(1.2), vary(0.06), vary(0.07)
    outside = [(port, -0.15), (0.18, -0.15), (0.18, 0), (radius, 0), (radius, length), (port, length)]
    chamber = [(port, length - wall), (radius - wall, length - wall), (radius - wall, wall), (port, wall)]
    return lathe(outside + chamber * hollow, n)


def solid_block_housing(vary: Vary, n: int) -> Shape:
    """A solid block on a flat foot."""
    return _block(vary, hollow=False)


def hollow_block_housing(vary: Vary, n: int) -> Shape:
    """A block that looks like `solid_block_housing` from outside, but has a sealed cavity."""
    return _block(vary, hollow=True)


def solid_barrel_housing(vary: Vary, n: int) -> Shape:
    """A cylinder with a narrow bore between the ports at its ends."""
    return _barrel(vary, n, hollow=False)


def hollow_barrel_housing(vary: Vary, n: int) -> Shape:
    """A cylinder that looks like `solid_barrel_housing` from outside, but has a wide chamber between its ports."""
    return _barrel(vary, n, hollow=True)


PARTS = (
    *(angle_bracket, channel_bracket, flange, spur_gear, hex_bolt, countersunk_screw, hex_nut, washer),
    *(solid_block_housing, hollow_block_housing, solid_barrel_housing, hollow_barrel_housing),
)
