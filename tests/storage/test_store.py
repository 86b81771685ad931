import h5py
import numpy as np
import pytest

from shapeseek.core.errors import FileError
from shapeseek.storage.atomic import replacing
from shapeseek.storage.store import Store, read_store, strings, write_store

STORE = Store(
    strings(["ø.off", "b.off"]),
    strings(["x", "y"]),
    strings(["train", "test"]),
    np.full((2, 500), 1.5, np.float32),
    {"block": 16},
    {"c.off": "cut short"},
    {"more": np.arange(3)},
)


@pytest.fixture
def path(tmp_path):
    write_store(tmp_path / "s.h5", "descriptors", STORE)
    return tmp_path / "s.h5"


def test_round_trip(path):
    np.testing.assert_equal(vars(read_store(path, "descriptors")), vars(STORE))


@pytest.mark.parametrize("damage", [lambda data: data[:-500], lambda data: data.replace(b"\0\0\xc0?", b"\0\0\xc1?", 1)])
def test_damage_is_noticed(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(FileError, match=r"s\.h5: damaged"):
        read_store(path, "descriptors")


def test_a_later_format_is_refused(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(FileError, match="later version"):
        read_store(path, "descriptors")


def test_a_failed_write_leaves_the_old_file_alone(path):
    with pytest.raises(FileError, match=r"s\.h5: cannot be written: the disk is full"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError("the disk is full")
    assert len(read_store(path, "descriptors")) == 2
    assert list(path.parent.iterdir()) == [path]
