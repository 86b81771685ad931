"""An index that was made from objects holds their only copy."""

import pytest

from shapes import export, part
from shapeseek import FileError, Index

NAMES = ["bolt", "nut", "washer"]


@pytest.fixture
def path(tmp_path):
    shapes = dict(zip(NAMES, map(part, (4, 6, 7)), strict=True))
    return Index.build(shapes, tmp_path / "index", method="SR-D2-L1", labels={"nut": "small"}).path


def held(index):
    return sorted((match.path, match.label) for match in index.query(part(0)).matches)


@pytest.mark.parametrize("pattern", ["shapeseek-index.json", "catalogue-*/files.sqlite", "model-*/codes.npy"])
def test_following_the_advice_mends_any_damage_and_loses_nothing(path, pattern):
    expected, file = held(Index(path)), next(path.glob(pattern))
    file.write_bytes(b"damaged")
    with pytest.raises(FileError, match=r"Index\.build\(\[\], ") as fault:
        Index(path)
    if "delete this one file" in str(fault.value):
        file.unlink()
        with pytest.raises(FileError, match=r"manifest is missing; call Index\.build"):
            Index(path)
    assert (
        held(Index.build([], path, method="SR-D2-L1"))
        == expected
        == [("bolt", None), ("nut", "small"), ("washer", None)]
    )


def test_other_ways_to_rebuild_lose_nothing_either(path, tmp_path):
    (path / "shapeseek-index.json").unlink()
    (path / "names.json").unlink()  # format 1 had none
    with pytest.raises(FileError, match="shapes that a program gave"):
        Index.build(export(part(1), tmp_path / "in/a.stl").parent, path, method="SR-D2-L1")
    assert [name for name, _ in held(Index.build({"gear": part(3)}, path, method="SR-D2-L1"))] == sorted(
        [*NAMES, "gear"]
    )


def test_building_a_sound_index_again_replaces_its_shapes(path):
    assert [name for name, _ in held(Index.build({"nut": part(6), "gear": part(3)}, path))] == ["gear", "nut"]
    assert len(list((path / "shapes").iterdir())) == 2


def test_a_users_own_folder_named_shapes_is_no_index(tmp_path):
    export(part(1), tmp_path / "shapes/mine.ply")
    with pytest.raises(FileError, match="not a shapeseek index"):
        Index.build([part(2)], tmp_path, method="SR-D2-L1")
