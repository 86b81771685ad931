from itertools import combinations

from shapeseek.comparison.surface import Surface
from shapeseek.comparison.verdicts import relate
from shapeseek.datasets.generation import generate
from shapeseek.meshes.reading import read_shape


def test_coarse_bottles_of_other_proportions_are_no_copies_of_each_other(tmp_path):
    generate(tmp_path / "things", classes=6, per_class=9)
    bottles = [Surface(read_shape(file)) for file in sorted(tmp_path.glob("things/bottle/*/*.off"))]
    assert len(bottles) == 9
    assert [verdict.relation for pair in combinations(bottles, 2) if (verdict := relate(*pair))] == []
