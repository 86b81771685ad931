"""The files that were made after public bug reports. Those of plain STEP and IGES are with the other tests of CAD."""

import csv

import numpy as np
import pytest

from shapes import INPUTS
from shapeseek.core.errors import FileError
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.suffixes import CAD_SUFFIXES
from shapeseek.meshes.topology import topology

REPORTED = INPUTS / "reported"
ROWS = csv.DictReader((REPORTED / "expected.csv").read_text().splitlines())
READ = {row["file"]: row for row in ROWS if row["outcome"] == "read" and not row["file"].endswith(CAD_SUFFIXES)}


@pytest.mark.parametrize("name", READ)
def test_reported_file_is_read_as_expected(name):
    shape, expected = read_shape(REPORTED / name), READ[name]
    if expected["area"]:
        assert shape.areas.sum() == pytest.approx(float(expected["area"]), rel=1e-4)
        assert topology(shape).components == int(expected["components"])
    elif expected["extent"]:
        assert np.ptp(shape.vertices, axis=0) == pytest.approx(list(map(float, expected["extent"].split())))
    else:
        assert f"cloud of {len(shape.vertices)} points" in expected["note"]


@pytest.mark.parametrize(("name", "cause"), [("gltf-version1-a.gltf", "version 1"), ("3mf-beams-a.3mf", "lattice")])
def test_reported_file_is_refused_by_name(name, cause):
    with pytest.raises(FileError) as refusal:
        read_shape(REPORTED / name)
    assert cause in refusal.value.cause
