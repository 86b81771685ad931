"""The command, and what it says about the pairs whose relation is known."""

import csv
import io
import json

import numpy as np
import pytest

from shapes import INPUTS, export
from shapeseek import UserError, compare
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.shape import Shape

PAIRS = INPUTS / "pairs"
EXPECTED = list(csv.DictReader((PAIRS / "expected.csv").read_text().splitlines()))


def files(name):
    return PAIRS / f"{name}-1.stl", PAIRS / f"{name}-2.stl"


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["pair"])
def test_known_pairs(row):
    found = compare(*files(row["pair"]))
    assert found.relation == row["relation"]
    for name in ("max_deviation", "added_volume", "removed_volume"):
        assert not row[name] or getattr(found, name) == pytest.approx(float(row[name]), rel=0.005)
    if found.relation == "different":
        growth = found.sizes[1].volume - found.sizes[0].volume
        changed = found.added_volume + found.removed_volume
        assert found.regions
        assert found.added_volume - found.removed_volume == pytest.approx(growth, abs=0.02 * changed)
    else:
        assert (found.regions, found.added_volume, found.removed_volume) == ((), 0, 0)
        assert found.distances(found.placed[1].vertices)[0].max() <= found.max_deviation * 1.001 + 1e-9


@pytest.mark.parametrize(
    ("name", "kind", "size", "deviation"),
    [
        ("bracket-longer", "added", (30, 5, 4), 5),
        ("bracket-pocket", "removed", (10, 8, 1.5), 1.5),
        ("sheet-gauge", "added", (2000, 800, 1), 1),
        ("screw-length", "added", (3, 3, 2), 2),
        ("grid-hole", "removed", (3.5, 3.5, 3), 0.5),
        ("rod-gauge", "added", (300, 3.175, 3.175), 0.0875),
    ],
)
def test_one_change_is_one_region(name, kind, size, deviation):
    (region,) = compare(*files(name)).regions
    assert region.kind == kind
    assert region.size == pytest.approx(size, rel=0.01)
    assert region.max_deviation == pytest.approx(deviation, rel=0.05)


def test_a_scaled_or_mirrored_copy_is_measured_once_that_is_undone():
    scaled, mirrored = compare(*files("spacer-inch")), compare(*files("bracket-hand"))
    assert max(scaled.scale, 1 / scaled.scale) == pytest.approx(25.4, rel=1e-4)
    assert np.linalg.det(scaled.transform) == pytest.approx(scaled.scale**-3, rel=1e-3)
    assert np.linalg.det(mirrored.transform) == pytest.approx(-1)
    assert max(scaled.max_deviation, mirrored.max_deviation) < 1e-3


def test_the_table(run):
    status, output, messages = run("compare", *files("bracket-boss"), "--units", "mm")
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert (status, messages) == (0, "")
    assert lines[2:6] == [
        "Relation different: 1 region changed",
        "Largest deviation 3 mm",
        "Added volume 150.4 mm³, in B and not in A",
        "Removed volume 0 mm³, in A and not in B",
    ]
    assert lines[-1] == "1 added 150.4 mm³ 3 mm 7.983 × 7.983 × 3 mm (30, 15, 5.5)"
    assert "mirror its x" in run("compare", *files("bracket-hand"))[1]
    assert "leave it where it is" in run("compare", *[files("sheet-pose")[0]] * 2)[1]


def test_json_and_csv(run):
    a, b = files("flange-pattern")
    record = json.loads(run("compare", a, b, "--format", "json")[1])
    assert (record["a"], record["relation"], record["units"]) == (str(a), "different", None)
    assert sorted(region["kind"] for region in record["regions"]) == ["added"] * 3 + ["removed"] * 3
    placed = np.column_stack([read_shape(b).vertices, np.ones(len(read_shape(b).vertices))]) @ np.transpose(
        record["transform"]
    )
    assert np.ptp(placed, axis=0) == pytest.approx([80, 80, 12, 0], abs=0.1)
    rows = list(csv.DictReader(io.StringIO(run("compare", a, b, "--format", "csv")[1])))
    assert [float(row["volume"]) for row in rows] == [region["volume"] for region in record["regions"]]
    (row,) = csv.DictReader(io.StringIO(run("compare", *files("sheet-pose"), "--format", "csv")[1]))
    assert (row["relation"], row["added_volume"], row["region"]) == ("same shape", "0.0", "")


def test_units(run, tmp_path):
    """A STEP file is in millimetres, and its longer revision is an STL file in inches."""
    block = read_shape(INPUTS / "block.step")
    (low, high), volume = block.bounds(), block.exact.volume
    longer = np.where(block.vertices > high - 1e-6, np.add(block.vertices, (2, 0, 0)), block.vertices)
    export(Shape(longer / 25.4, block.faces), tmp_path / "longer.stl")
    for a, b, kind in (
        (INPUTS / "block.step", tmp_path / "longer.stl", "added"),
        (tmp_path / "longer.stl", INPUTS / "block.step", "removed"),
    ):
        record = json.loads(run("compare", a, b, "--units", "in", "--format", "json")[1])
        assert (record["units"], record["max_deviation"]) == ("mm", pytest.approx(2, rel=1e-3))
        assert record[f"{kind}_volume"] == pytest.approx(2 * np.prod((high - low)[1:]), rel=1e-3)
        assert record[f"{kind}_volume"] < volume
        assert abs(np.log(np.linalg.det(record["transform"]))) == pytest.approx(3 * np.log(25.4))


def test_mistakes(run, tmp_path):
    good = files("bracket-boss")[0]
    (tmp_path / "page.stl").write_text("<html>")
    status, output, messages = run("compare", good, tmp_path / "page.stl")
    assert (status, output) == (1, "")
    assert "page.stl: not a mesh but a web page" in messages
    assert "it exists and is not a web page" in run("compare", good, good, "--html", tmp_path / "page.stl")[2]
    assert (tmp_path / "page.stl").read_text() == "<html>"
    with pytest.raises(UserError, match="tolerance must be"):
        compare(good, good, tolerance=-1)
    with pytest.raises(UserError, match="unknown unit"):
        compare(good, good, units="furlong")
