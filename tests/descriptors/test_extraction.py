import h5py
import numpy as np
import pytest

from shapes import INPUTS, icosphere, save, sheet, tetrahedron
from shapeseek.core.errors import FileError
from shapeseek.core.machine import RunOptions
from shapeseek.datasets.listing import Layout
from shapeseek.datasets.solids import box
from shapeseek.descriptors.definition import Descriptor
from shapeseek.descriptors.extraction import extract
from shapeseek.storage.store import read_store
from shapeseek.workflow.jobs.importing import import_descriptors


def test_a_bad_file_costs_that_file_alone(tmp_path):
    shapes = {"first": box((1, 1, 1)), "crash": tetrahedron(), "hang": sheet(), "raise": icosphere(0)}
    shapes |= {"nan": icosphere(1), "last": icosphere(2)}
    files = {name: save(shape, tmp_path / f"{name}.off") for name, shape in shapes.items()}
    files |= {"cut": INPUTS / "truncated.off", "gone": tmp_path / "gone.off"}
    call = Descriptor("faulty:describe")
    extract({"warm": files["first"]}, call, RunOptions(1))  # fills numba's cache, outside the time limit
    store = extract(files, call, RunOptions(2, 10))
    assert dict(zip(store.ids, store.values[:, 0], strict=True)) == {"first": 12, "last": 320}
    causes = {"crash": "crashed", "hang": "10 seconds", "raise": "no convergence", "nan": "not finite"}
    causes |= {"cut": "fewer faces", "gone": "No such file"}
    assert store.left_out.keys() == causes.keys()
    assert all(cause in store.left_out[name] for name, cause in causes.items())


@pytest.fixture
def layout(tmp_path):
    for name in ("a/train/one", "a/test/two", "b/train/three", "b/test/two"):
        save(box((1, 1, 1)), tmp_path / "set" / f"{name}.off")
    return Layout(tmp_path / "set")


def imported(layout, ids, values):
    path = layout.folder.parent / ("mine.npy" if ids is None else "mine.h5")
    if ids is None:
        np.save(path, values)
    else:
        with h5py.File(path, "w") as file:
            file["ids"], file["descriptors"] = ids, values
    import_descriptors(path.with_name("out.h5"), path, layout, "mine")
    return read_store(path.with_name("out.h5"), "descriptors")


def test_imported_rows_are_matched_by_name(layout):
    store = imported(layout, ["three", "/elsewhere/set/a/test/two.off", "a\\train\\one.off"], [[3], [2], [1]])
    assert dict(zip(store.ids, store.values[:, 0], strict=True)) == {
        "a/test/two.off": 2,
        "a/train/one.off": 1,
        "b/train/three.off": 3,
    }
    assert list(store.left_out) == ["b/test/two.off"]


@pytest.mark.parametrize(
    ("ids", "values", "cause"),
    [
        (["two"], [[1]], "could be"),
        (["four"], [[1]], "no shape"),
        (["one", "one.off"], [[1], [2]], "twice"),
        (None, np.ones((3, 2)), "3 rows"),
        (None, np.ones(4), "a row of numbers"),
        (None, np.array([[{}]] * 4), "cannot be read"),
    ],
)
def test_unclear_imports_are_refused(layout, ids, values, cause):
    with pytest.raises(FileError, match=cause):
        imported(layout, ids, values)
