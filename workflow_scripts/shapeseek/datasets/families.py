"""Ten families of everyday shapes, with Z up.

Each function builds one member of its family. `vary(x)` gives a random length near x, and `n` is the number of segments
around a round surface.
"""

from collections.abc import Callable

import numpy as np

from shapeseek.datasets.solids import box, cylinder, joined, lathe, moved, sphere, torus
from shapeseek.meshes.shape import Shape

Vary = Callable[[float], float]  # from a nominal length to a random one near it


def _on_legs(width: float, depth: float, height: float, thickness: float, leg: float) -> Shape:
    places = [(x * (width - 1.5 * leg) / 2, y * (depth - 1.5 * leg) / 2, height / 2) for x in (-1, 1) for y in (-1, 1)]
    return joined(box((width, depth, thickness), (0, 0, height)), *(box((leg, leg, height), place) for place in places))


def airplane(vary: Vary, n: int) -> Shape:
    """An ellipsoid along X as the fuselage, with flat wings, a tailplane and a fin."""
    length, girth, fin = vary(1.0), vary(0.11), vary(0.3)
    return joined(
        moved(sphere(1, n), (0, 0, 0), "zxy", (length, girth, girth)),
        box((vary(0.3), vary(1.9), 0.03), (vary(0.1), 0, 0)),
        box((0.16, vary(0.6), 0.02), (-0.82 * length, 0, 0)),
        box((0.18, 0.02, fin), (-0.82 * length, 0, fin / 2)),
    )


def bottle(vary: Vary, n: int) -> Shape:
    """A solid of revolution with a body, a shoulder and a narrow neck."""
    radius, neck, body = vary(0.3), vary(0.09), vary(1.0)
    shoulder = body + vary(0.25)
    top = shoulder + vary(0.35)
    return lathe([(0, 0), (radius, 0), (radius * vary(1.0), body), (neck, shoulder), (neck, top), (0, top)], n)


def chair(vary: Vary, n: int) -> Shape:
    """A seat on four legs, with a backrest."""
    width, depth, height, back = vary(0.5), vary(0.5), vary(0.45), vary(0.55)
    rest = box((width * 0.98, vary(0.05), back), (0, depth * 0.44, height + back / 2))
    return joined(_on_legs(width, depth, height, vary(0.06), vary(0.05)), rest)


def dumbbell(vary: Vary, n: int) -> Shape:
    """Two balls at the ends of a bar along X."""
    reach, ball = vary(0.7), sphere(vary(0.28), n)
    bar = moved(cylinder(vary(0.07), -reach, reach, n), (0, 0, 0), "zxy")
    return joined(bar, moved(ball, (reach, 0, 0)), moved(ball, (-reach, 0, 0)))


def gear(vary: Vary, n: int) -> Shape:
    """A disc with a bore and about twelve teeth. The number of teeth sets its tessellation, and `n` is not used."""
    teeth, bore, thickness = round(vary(12)), vary(0.25), vary(0.25)
    rim = np.tile([1, 1, 1 + vary(0.2), 1 + vary(0.2)], teeth)
    scale = np.array([np.ones_like(rim), rim, rim, np.ones_like(rim)])
    return lathe([(bore, 0), (1, 0), (1, thickness), (bore, thickness)], 4 * teeth, scale)


def lamp(vary: Vary, n: int) -> Shape:
    """A conical shade on a pole with a round base."""
    height, wide, narrow, shade = vary(1.1), vary(0.42), vary(0.18), vary(0.4)
    cone = lathe([(0, height), (wide, height), (narrow, height + shade), (0, height + shade)], n)
    return joined(cylinder(vary(0.25), 0, 0.05, n), cylinder(vary(0.03), 0.02, height + 0.02, n), cone)


def mug(vary: Vary, n: int) -> Shape:
    """An open cup with a torus as its handle."""
    radius, height, wall = vary(0.42), vary(1.0), vary(0.05)
    cup = lathe([(0, 0), (radius, 0), (radius, height), (radius - wall, height), (radius - wall, wall), (0, wall)], n)
    loop = height * vary(0.24)
    return joined(cup, moved(torus(loop, vary(0.05), n), (radius + 0.9 * loop, 0, height / 2), "xzy"))


def ring(vary: Vary, n: int) -> Shape:
    """A torus, stretched a little along X and Z."""
    return moved(torus(1, vary(0.2), n), (0, 0, 0), scale=(vary(1.0), 1, vary(1.0)))


def shelf(vary: Vary, n: int) -> Shape:
    """About five boards between two upright sides."""
    width, depth, height = vary(0.9), vary(0.3), vary(1.6)
    boards = [box((width, depth, 0.03), (0, 0, z)) for z in np.linspace(0.03, height - 0.03, max(2, round(vary(5))))]
    return joined(*boards, *(box((0.03, depth * 1.02, height), (x * width / 2, 0, height / 2)) for x in (-1, 1)))


def table(vary: Vary, n: int) -> Shape:
    """A rectangular top on four legs."""
    return _on_legs(vary(1.5), vary(0.9), vary(0.7), vary(0.05), vary(0.08))


FAMILIES = (airplane, bottle, chair, dumbbell, gear, lamp, mug, ring, shelf, table)
