import gzip
import stat
import tempfile
import zipfile

import pytest
import trimesh

from shapes import INPUTS
from shapeseek.core.errors import FileError
from shapeseek.meshes.reading import read_assembly, read_shape

REPORTED = INPUTS / "reported"
PRISM = (INPUTS / "text.stl").read_bytes()


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_what_is_not_a_model_does_not_count(tmp_path):
    link = zipfile.ZipInfo("link.stl")
    link.external_attr = stat.S_IFLNK << 16
    others = dict.fromkeys(["__MACOSX/a/._b.STL", "._b.stl", "notes.pdf", "b.sldprt", "old.zip", link], "x")
    assert read_shape(zipped(tmp_path / "a.zip", {"a\\b.STL": PRISM, **others})).areas.sum() == pytest.approx(13)


@pytest.mark.parametrize("name", ["../../escaped.stl", "..\\..\\escaped.stl", "{}/escaped.stl"])
def test_nothing_is_written_outside_the_temporary_folder(tmp_path, monkeypatch, name):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    path = zipped(tmp_path / "a.zip", {name.format(tmp_path): PRISM})
    assert read_shape(path).areas.sum() == pytest.approx(13)
    assert sorted(tmp_path.rglob("*")) == [path, scratch]


def test_several_models_are_parts_without_a_whole(tmp_path):
    files = trimesh.Scene({"lid": trimesh.creation.box(), "pin": trimesh.creation.icosahedron()}).export(
        file_type="gltf"
    )
    members = {f"kit/{name}": content for name, content in files.items()}
    path = zipped(tmp_path / "a.zip", {"a.stl": PRISM, "cut.stl": PRISM[:300], "b.sldprt": "x", **members})
    assembly = read_assembly(path)
    units = {part.name: part.shape.unit for part in assembly.parts}
    assert units == {"a.stl": None, "kit/model.gltf/lid": 1000, "kit/model.gltf/pin": 1000}
    assert [(part.name, part.reason[:9]) for part in assembly.refused] == [
        ("cut.stl", "cut short"),
        ("b.sldprt", "not a sup"),
    ]
    with pytest.raises(FileError, match=r"3 models \(a.stl, cut.stl, kit/model.gltf\)"):
        read_shape(path)


def test_a_linked_part_is_not_a_second_model(tmp_path):
    members = {f"cad/{file.name}": file.read_bytes() for file in REPORTED.glob("step-linked-*")}
    assert read_shape(zipped(tmp_path / "a.zip", members)).areas.sum() == pytest.approx(16700)


def test_gzipped_step(tmp_path):
    data = gzip.compress((REPORTED / "step-linked-part.stp").read_bytes())
    (tmp_path / "a.stpZ").write_bytes(data)
    assert read_shape(tmp_path / "a.stpZ").areas.sum() == pytest.approx(5200)
    (tmp_path / "a.stpZ").write_bytes(data[:-100])
    with pytest.raises(FileError, match="cut short"):
        read_shape(tmp_path / "a.stpZ")


def test_only_models_count_against_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("shapeseek.meshes.limits.MOST_BYTES", 3000)
    assert read_shape(zipped(tmp_path / "a.zip", {"a.stl": PRISM, "film.mp4": bytes(9000)})).areas.sum() > 0
    (tmp_path / "c.stpz").write_bytes(gzip.compress(bytes(9000)))
    for path in (zipped(tmp_path / "b.zip", {"a.stl": PRISM, "b.stl": PRISM}), tmp_path / "c.stpz"):
        with pytest.raises(FileError, match="unpacks to more than the limit"):
            read_shape(path)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"letter.docx": "x"}, "no model in this archive"),
        ({"a.sldprt": "x"}, "its member a.sldprt: not a supported format"),
        ({"inner.zip": "x"}, "its member inner.zip: an archive within an archive"),
        ({"a.stl": PRISM[:300]}, "its member a.stl: cut short"),
        ({f"{number}.stl": "" for number in range(4)}, "more models in one archive"),
    ],
)
def test_refusals(tmp_path, monkeypatch, members, cause):
    monkeypatch.setattr("shapeseek.meshes.limits.MOST_MEMBERS", 3)
    with pytest.raises(FileError, match=cause):
        read_shape(zipped(tmp_path / "a.zip", members))


def test_an_encrypted_member_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("secret.stl", PRISM)
        archive.getinfo("secret.stl").flag_bits |= 1
    with pytest.raises(FileError, match=r"secret\.stl: it is encrypted"):
        read_shape(tmp_path / "a.zip")
