import numpy as np
import pytest

from shapes import icosphere, turned
from shapeseek.datasets.generation import generated_part
from shapeseek.datasets.parts import PARTS
from shapeseek.descriptors.heat import heat
from shapeseek.descriptors.interior import interior
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.topology import topology


@pytest.mark.parametrize("number", range(len(PARTS)), ids=[part.__name__ for part in PARTS])
def test_parts_are_watertight_and_only_hollow_ones_have_a_chamber(number):
    for index in range(3):
        part = clean(generated_part(number, index))
        chamber, _ = interior(part)
        assert topology(part).watertight
        assert chamber > 0.15 if "hollow" in PARTS[number].__name__ else chamber < 0.01


def test_heat_on_a_sphere():
    values = np.exp(heat(turned(icosphere(4))))
    degrees = np.arange(7)
    exact = (2 * degrees + 1) @ np.exp(-np.outer(4 * np.pi * degrees * (degrees + 1), np.geomspace(0.006, 0.2, 6)))
    np.testing.assert_allclose(values[:3], 8 * np.pi, rtol=0.01)
    np.testing.assert_allclose(values[50:].reshape(16, 6), np.tile(exact, (16, 1)), rtol=0.03)
