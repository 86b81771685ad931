import pytest

from shapeseek.core.errors import FileError
from shapeseek.datasets.files import scan_folder
from shapeseek.datasets.labels import read_labels

NAMES = ["a/pièce 1.stl", "a/m2.off", "b/nut.STL"]
EXPECTED = {"a/pièce 1.stl": "bolt", "a/m2.off": "bolt", "b/nut.STL": "nut"}
CLEAN = "path,label\na/pièce 1.stl,bolt\na/m2.off,bolt\nb/nut.STL,nut\n"
FORMS = {
    "clean": CLEAN,
    "no heading": CLEAN.partition("\n")[2],
    "excel": "\ufeff" + CLEAN.replace(",", ";").replace("/", "\\").replace("\n", "\r\n"),
    "title and gaps": "Parts, by kind;;\n;;\n" + CLEAN.replace(",", ";").replace("\n", ";\n\n;;\n"),
    "tabs": "sep=\t\n" + CLEAN.replace(",", "\t"),
    "typed": 'Class , File\nbolt, "pie\u0300ce 1"\n Bolt ,./a/m2.off\nnut,NUT.stl\n',
    "more columns": "no,file,mass,category\n1,C:\\x\\a\\pièce 1.stl,3,bolt\n2,m2,4,bolt\n3,nut,1,nut\n",
    "old mac": CLEAN.replace("\n", "\r"),
}


def labels(tmp_path, content, name="labels.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labels(str(tmp_path / name), NAMES)


@pytest.mark.parametrize("form", FORMS)
def test_spreadsheets(tmp_path, form):
    assert labels(tmp_path, FORMS[form]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "m2,nut\n", "line 5: a/m2.off is labelled both"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        ("m2,bolt,steel\nb/nut.STL,nut,brass\n", "several columns"),
        (CLEAN.replace("m2.off,bolt", "m2.off,bolt, long"), "line 3 has more cells"),
        ("x.stl,bolt\n", "no row has both"),
    ],
)
def test_ambiguity_is_named(tmp_path, content, cause):
    with pytest.raises(FileError, match=cause):
        labels(tmp_path, content)


def test_a_row_without_a_file_is_reported(tmp_path, caplog):
    assert labels(tmp_path, "gone.stl,bolt\n" + FORMS["no heading"]) == EXPECTED
    assert "line 1: 'gone.stl'" in caplog.text


def test_cla_and_folders(tmp_path):
    assert labels(tmp_path, "PSB 1\n2 2\nx 0 1\n2\ny 0 1\nnut\n", "a.cla") == {"a/m2.off": "x", "b/nut.STL": "y"}
    assert read_labels("folders", ["top.stl", "train/x/a.stl", "y/old/b.stl"]) == {
        "train/x/a.stl": "x",
        "y/old/b.stl": "y",
    }


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("old", "b.stl x/c.STL"),
        ("./old/", "b.stl x/c.STL x/old/d.stl"),
        ("**/c.stl", "b.stl old/a.stl x/old/d.stl"),
        ("x/*", "b.stl old/a.stl"),
    ],
)
def test_exclusion_and_links(tmp_path, pattern, left):
    for name in ("outside.stl", "in/old/a.stl", "in/b.stl", "in/x/c.STL", "in/x/old/d.stl", "in/._b.stl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "in/above").symlink_to("..")
    (tmp_path / "in/x/loop").symlink_to("..")
    assert list(scan_folder(tmp_path / "in", (".stl",), [pattern]).files) == left.split()
