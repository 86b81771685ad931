import shutil

import pytest

from shapes import export, lopsided, part, turned
from shapeseek import Index
from shapeseek.index.answers import ordered
from shapeseek.index.model import Hit
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.shape import Shape

MUG = lopsided().fitted(50)


@pytest.fixture(scope="module")
def mugs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mugs") / "files"
    export(MUG, folder / "mug.stl")
    export(turned(subdivided(MUG), scale=1), folder / "finer.ply")
    export(turned(MUG, scale=25.4), folder / "large.stl")
    export(Shape(MUG.vertices * (1, 1, -1), MUG.faces), folder / "left.stl")
    export(Shape(MUG.vertices * (1, 1, 1.02), MUG.faces), folder / "taller.stl")
    export(part(2), folder / "flange.stl")
    return Index.build(folder, folder.with_name("index"), method="SR-D2-L1", jobs=1)


@pytest.mark.parametrize("is_indexed", [False, True])
def test_matches_have_their_relations_and_only_the_same_shape_is_folded(mugs, is_indexed):
    first, *others = mugs.query(mugs.root / "mug.stl" if is_indexed else turned(MUG, 3, scale=1)).matches
    assert (first.path, first.copies, first.relation, first.closeness) == (
        "mug.stl",
        ("finer.ply",),
        "same shape",
        "same",
    )
    relations = {"large.stl": "scaled", "left.stl": "mirrored", "taller.stl": "different", "flange.stl": "different"}
    assert [(match.path, match.relation) for match in others] == list(relations.items())
    assert "same" not in [match.closeness for match in others]


def test_what_cannot_be_reached_is_not_called_the_same(mugs, run, tmp_path, monkeypatch):
    index = Index(shutil.copytree(mugs.path, tmp_path / "index"))
    monkeypatch.setattr(Index, "root", tmp_path / "unmounted")
    answer = index.query(turned(MUG, 3, scale=1))
    assert "mug.stl" in answer.unverified
    assert not [
        match for match in answer.matches if match.closeness == "same" or match.relation not in (None, "different")
    ]
    assert "not verified against" in run("query", index.path, export(MUG, tmp_path / "new.obj"))[2]


def test_verified_copies_come_first_and_grades_never_improve():
    hits = [Hit(0, 0.1, "close"), Hit(1, 0.2, "fair"), Hit(2, 0.3, "close"), Hit(3, 0.4, "fair"), Hit(4, 0.5, "weak")]
    found = ordered(hits, {0: "different", 3: "mirrored", 9: "same shape"}, 5)
    assert found == [(9, 0, "same"), (3, 0.1, "close"), (0, 0.1, "close"), (1, 0.2, "fair"), (2, 0.3, "fair")]
