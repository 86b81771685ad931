from collections import Counter

import pytest

from shapeseek.core.errors import FileError
from shapeseek.datasets.cla import cla_text, read_cla
from shapeseek.datasets.listing import Layout, list_dataset

CLA = "PSB 1\n3 7\n\nthings 0 0\nA things 3\n0\n1\n2\nB things 4\n3 4 5 6\n"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def entries(folder, **settings):
    return list_dataset(Layout(folder, **settings)).entries


def test_class_folders_with_a_split_litter_and_a_loop(tmp_path):
    touch(
        tmp_path,
        "bed/train/a.off",
        "bed/Test/b.OBJ",
        "train/sofa/c.stl",
        "README.txt",
        "bed/train/._a.off",
        "__MACOSX/bed/x.off",
    )
    (tmp_path / "bed/train/up").symlink_to(tmp_path)
    (tmp_path / "bed/train/self").symlink_to("self")
    assert [(entry.id, entry.label, entry.split) for entry in entries(tmp_path)] == [
        ("bed/Test/b.OBJ", "bed", "test"),
        ("bed/train/a.off", "bed", "train"),
        ("train/sofa/c.stl", "sofa", "train"),
    ]


def test_random_third_is_drawn_within_each_class_by_the_seed(tmp_path):
    touch(
        tmp_path, *(f"{label}/train/{n}.obj" for label, size in (("a", 24), ("b", 20), ("c", 1)) for n in range(size))
    )
    first, again, other = (entries(tmp_path, random_split=True, split_seed=seed) for seed in (0, 0, 1))
    assert Counter(entry.label for entry in first if entry.split == "test") == {"a": 8, "b": 7}
    assert first == again != other


@pytest.mark.parametrize(
    ("names", "cause"),
    [([], "holds no shape"), (["a.off"], "class folder"), (["a/train/x.off", "a/y.off"], "neither a train nor a test")],
)
def test_unclear_folders_are_refused(tmp_path, names, cause):
    touch(tmp_path, *names)
    with pytest.raises(FileError, match=cause):
        entries(tmp_path)


def test_cla_layout_keeps_its_order_and_notes_missing_files(tmp_path):
    touch(tmp_path, *(f"db/m{n}/m{n}.off" for n in range(6)))
    (tmp_path / "all.cla").write_bytes(b"\xef\xbb\xbf" + CLA.replace("\n", "\r\n").encode())
    listing = list_dataset(Layout(tmp_path, {"all": "all.cla"}, "m{id}"))
    assert [entry.label for entry in listing.entries] == list("AAABBBB")
    assert [entry.file for entry in listing.entries][-2:] == ["db/m5/m5.off", ""]
    assert listing.parents == {"A": "things", "B": "things"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must start"),
        (CLA.replace("3 7", "3 8"), "declares 3 classes and 8"),
        (CLA.replace("B things", "B stuff"), "parent"),
        (CLA.replace("B things", "A things"), "twice"),
        (CLA.replace("3 4 5", "0 4 5"), "listed twice"),
        (CLA[:-4], "fewer models"),
        (CLA.replace("A things", "A b things"), "expected the number"),
    ],
)
def test_broken_cla_files(tmp_path, text, cause):
    (tmp_path / "x.cla").write_text(text)
    with pytest.raises(FileError, match=cause):
        read_cla(tmp_path / "x.cla")


def test_names_with_blanks_survive_a_cla_file(tmp_path):
    (tmp_path / "x.cla").write_text(cla_text(["a b.off", "c.off"], ["night stand", "bed"]))
    assert read_cla(tmp_path / "x.cla").labels == {"a%20b.off": "night%20stand", "c.off": "bed"}
