"""3MF projects, CAD files, point clouds, and the limits."""

import io
import json
import tracemalloc
import zipfile

import numpy as np
import pytest
import trimesh

from shapes import INPUTS
from shapeseek.core.errors import FileError
from shapeseek.datasets.solids import box
from shapeseek.geometry.measures import Size
from shapeseek.geometry.measuring import measure
from shapeseek.meshes.reading import read_shape

POINTS = np.array([[1.5, -2, 3.25], [4, 5.5, 6], [0.125, 8, 9], [1, 0, 0]])


def mesh(*sides):
    vertices = np.vstack([box((side,) * 3).vertices for side in sides])
    faces = np.vstack([box((1, 1, 1)).faces + 8 * number for number in range(len(sides))])
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in vertices)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in faces)
    return f"<mesh><vertices>{points}</vertices><triangles>{triangles}</triangles></mesh>"


def model(objects, build='<item objectid="1"/>', unit="millimeter"):
    return f'<model unit="{unit}" xmlns:p="p"><resources>{objects}</resources><build>{build}</build></model>'


def package(path, root, others=()):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {"3D/3dmodel.model": root, **dict(others)}.items():
            archive.writestr(name, text)
    return path


def size_of(path):
    return Size.of(measure(read_shape(path)))


def test_a_bambu_project_is_its_part_without_the_modifier(tmp_path):
    link = '<component p:path="/3D/Objects/a.model" objectid="{}" transform="2 0 0 0 1 0 0 0 1 5 0 0"/>'
    root = model(f'<object id="1"><components>{link.format(1)}{link.format(2)}</components></object>')
    modifier = '<part id="2" subtype="modifier_part"/>'
    others = {
        "3D/Objects/a.model": model(f'<object id="1">{mesh(10)}</object><object id="2">{mesh(30)}</object>', ""),
        "Metadata/model_settings.config": f'<config><object id="1">{modifier}</object></config>',
    }
    assert size_of(package(tmp_path / "a.3mf", root, others)) == Size((20, 10, 10), 1000, 2000, "mm")


def test_a_prusa_project_in_inches_is_its_part_without_the_blocker(tmp_path):
    volume = '<volume firstid="12" lastid="23"><metadata key="volume_type" value="SupportBlocker"/></volume>'
    others = {"Metadata/Slic3r_PE_model.config": f'<config><object id="1">{volume}</object></config>'}
    path = package(tmp_path / "a.3mf", model(f'<object id="1">{mesh(1, 3)}</object>', unit="inch"), others)
    assert size_of(path).dimensions == (25.4, 25.4, 25.4)


def nested(levels):
    pair = '<object id="{0}"><components><component objectid="{1}"/><component objectid="{1}"/></components></object>'
    return "".join(pair.format(n, n + 1) for n in range(1, levels)) + f'<object id="{levels}">{mesh(1)}</object>'


@pytest.mark.parametrize(
    ("root", "cause"),
    [
        (model(nested(60)), "limit"),
        (model('<object id="1"><components><component objectid="1"/></components></object>'), "contains itself"),
        (model(""), "object 1, which is not there"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + model(""), "DOCTYPE"),
    ],
)
def test_bad_3mf(tmp_path, root, cause):
    with pytest.raises(FileError, match=cause):
        read_shape(package(tmp_path / "a.3mf", root))


@pytest.mark.parametrize("name", ["block.step", "block_inches.stp", "block.igs"])
def test_cad_files_are_in_millimetres_and_print_nothing(name, capfd, tmp_path):
    size = size_of(INPUTS / name)
    assert (size.dimensions, size.units) == (pytest.approx((40, 20, 10), rel=1e-5), "mm")
    assert size.volume == pytest.approx(8000 - np.pi * 160, rel=1e-3)
    assert capfd.readouterr() == ("", "")
    (tmp_path / name).write_bytes((INPUTS / name).read_bytes()[:-900])
    with pytest.raises(FileError, match="cut short"):
        read_shape(tmp_path / name)


def test_gltf_is_in_metres(tmp_path):
    trimesh.creation.box((0.04, 0.02, 0.01)).export(tmp_path / "a.glb")
    assert size_of(tmp_path / "a.glb").dimensions == (40, 20, 10)


@pytest.mark.parametrize(
    ("heading", "separator", "decimal", "more"),
    [
        ("", " ", ".", 0),
        ("\ufeffx,y,z\n", ",", ".", 0),
        ("4\n", "\t", ".", 3),
        ("//X;Y;Z\n", ";", ",", 0),
        ("", " ", ",", 1),
        ("", ", ", ".", 0),
    ],
)
def test_xyz_as_people_save_it(tmp_path, heading, separator, decimal, more):
    lines = [separator.join(f"{x:g}".replace(".", decimal) for x in [*row, *[255] * more]) for row in POINTS]
    (tmp_path / "a.xyz").write_text(heading + "\r\n".join(lines), encoding="utf-8")
    np.testing.assert_array_equal(read_shape(tmp_path / "a.xyz").vertices, POINTS)


def test_npy(tmp_path):
    points = np.random.default_rng(0).normal(size=(20, 3))
    for array in (points, points.T, points[None], np.hstack([points, points]).astype(">f8")):
        np.save(tmp_path / "a.npy", array)
        np.testing.assert_array_equal(read_shape(tmp_path / "a.npy").vertices, points)
    for array in (np.zeros((32, 32, 32)), np.array([{"a": 1}]), np.zeros((100, 512))):
        np.save(tmp_path / "a.npy", array)
        with pytest.raises(FileError, match="not a"):
            read_shape(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("a.stl", bytes(80) + (60_000_000).to_bytes(4, "little")),
        ("a.ply", b"ply\nformat binary_little_endian 1.0\nelement face 60000000\n"),
        ("a.off", b"OFF\n# a scan\n30000000 60000000 0\n"),
    ],
)
def test_too_many_faces_are_refused_in_little_memory(tmp_path, name, opening):
    with (tmp_path / name).open("wb") as file:
        file.write(opening)
        file.truncate(84 + 50 * 60_000_000)
    tracemalloc.start()
    with pytest.raises(FileError, match="limit of 50,000,000"):
        read_shape(tmp_path / name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_instances_count_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("shapeseek.meshes.limits.MOST_FACES", 30)
    with pytest.raises(FileError, match="limit"):
        read_shape(INPUTS / "instances.glb")


def originals():
    np.save(array := io.BytesIO(), POINTS)
    text = trimesh.creation.box().scene().export(file_type="gltf", embed_buffers=True)["model.gltf"]
    return {
        "a.npy": array.getvalue(),
        "a.xyz": b"x y z\n1 2 3\n4.5 5 6\n7 8e1 9\n",
        "a.3mf": (INPUTS / "print.3mf").read_bytes(),
        "inner.3mf": model(nested(3)).encode(),
        "a.glb": (INPUTS / "instances.glb").read_bytes(),
        "a.gltf": json.dumps(json.loads(text)).encode(),
    }


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", originals())
def test_damaged_bytes_are_read_or_refused_but_never_crash(tmp_path, name):
    original, random, refused = np.frombuffer(originals()[name], np.uint8), np.random.default_rng(0), 0
    for _ in range(300):
        damaged = original.copy()
        places = random.integers(len(damaged), size=random.integers(1, 4))
        damaged[places] = random.choice([*b'0123456789-.e,;"<[ \n', 0, 255], len(places))
        if name == "inner.3mf":
            package(tmp_path / name, damaged.tobytes())
        else:
            (tmp_path / name).write_bytes(damaged.tobytes())
        try:
            assert np.isfinite(read_shape(tmp_path / name).vertices).all()
        except FileError:
            refused += 1
    assert 0 < refused < 300
