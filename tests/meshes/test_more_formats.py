"""3MF projects, point clouds, and the limits."""

import io
import json
import re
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
from shapeseek.meshes.reading import read_assembly, read_shape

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
        (model("").replace("xmlns:p", 'requiredextensions="v" xmlns:v="urn:volumetric" xmlns:p'), "urn:volumetric"),
        (model(f'<object id="1">{mesh(1)}<bo:booleanshape/></object>'), "boolean operations"),
        (model(""), "object 1, which is not there"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + model(""), "DOCTYPE"),
    ],
)
def test_bad_3mf(tmp_path, root, cause):
    with pytest.raises(FileError, match=cause):
        read_shape(package(tmp_path / "a.3mf", root))


def components(*links):
    return (
        "<components>" + "".join(f'<component objectid="{n}" transform="{at}"/>' for n, at in links) + "</components>"
    )


STILL = "1 0 0 0 1 0 0 0 1 0 0 0"


def bambu_settings(*subtypes):
    volumes = "".join(f'<part id="{number}" subtype="{subtype}"/>' for number, subtype in subtypes)
    config = f'<config><object id="1"><metadata key="name" value="bracket"/>{volumes}</object></config>'
    return {"Metadata/model_settings.config": config}


def test_components_are_parts_that_are_defined_once(tmp_path):
    objects = f'<object id="2" name="bolt">{mesh(1)}</object><object id="3">{mesh(2)}</object>'
    objects += f'<object id="4" name="plate">{components((3, STILL))}</object>'
    objects += f'<object id="1">{components((2, STILL), (2, "0 1 0 -1 0 0 0 0 1 5 0 0"), (4, STILL))}</object>'
    build = '<item objectid="1"/><item objectid="1" transform="2 0 0 0 2 0 0 0 2 0 0 7"/>'
    bolt, plate = read_assembly(package(tmp_path / "a.3mf", model(objects, build))).parts
    assert [(bolt.name, bolt.count), (plate.name, plate.count)] == [("bolt", 4), ("plate", 2)]
    assert (bolt.placements[3] @ [1, 0, 0, 1]).tolist() == [10, 2, 7, 1]


def test_components_may_be_nested_to_any_depth(tmp_path):
    chain = "".join(f'<object id="{n}">{components((n + 1, STILL))}</object>' for n in range(1, 3000))
    assert size_of(package(tmp_path / "a.3mf", model(f'{chain}<object id="3000">{mesh(2)}</object>'))).volume == 8


def test_a_printed_object_is_one_part_without_its_negative_volumes(tmp_path):
    """The negative volume shares the mesh of a solid one, and its placement mirrors it."""
    volumes = components((2, STILL), (2, "1 0 0 0 1 0 0 0 1 50 0 0"), (2, "-0.5 0 0 0 0.5 0 0 0 3 0 0 0"))
    root = model(f'<object id="2">{mesh(10)}</object><object id="1">{volumes}</object>')
    settings = bambu_settings((2, "normal_part"), (2, "normal_part"), (2, "negative_part"))
    path = package(tmp_path / "a.3mf", root, settings)
    assert [(part.name, part.count) for part in read_assembly(path).parts] == [("bracket", 1)]
    assert size_of(path).volume == pytest.approx(2000 - 250)


def test_a_negative_volume_in_an_open_mesh_refuses_only_that_part(tmp_path):
    torn = re.sub("<triangle [^>]*>", "", mesh(10), count=1)
    objects = f'<object id="2">{torn}</object><object id="3">{mesh(2)}</object>'
    objects += f'<object id="1">{components((2, STILL), (3, STILL))}</object>'
    root = model(objects, '<item objectid="1"/><item objectid="3"/>')
    assembly = read_assembly(package(tmp_path / "a.3mf", root, bambu_settings((3, "negative_part"))))
    assert (len(assembly.parts), [part.name for part in assembly.refused]) == (1, ["bracket"])
    assert "not closed" in assembly.refused[0].reason


@pytest.mark.parametrize(
    ("on_object", "on_item", "side"),
    [
        ('<metadatagroup><metadata name="cura:infill_mesh">True</metadata></metadatagroup>', "", 1),
        ('<settings><setting key="anti_overhang_mesh">True</setting></settings>', "", 1),
        ("", '<metadatagroup><metadata name="cura:cutting_mesh">True</metadata></metadatagroup>', 1),
        ('<metadatagroup><metadata name="cura:support_mesh">False</metadata></metadatagroup>', "", 3),
    ],
)
def test_curas_aids_are_left_out(tmp_path, on_object, on_item, side):
    objects = f'<object id="2">{mesh(3)}{on_object}</object><object id="1">{mesh(1)}</object>'
    root = model(objects, f'<item objectid="2">{on_item}</item><item objectid="1"/>')
    assert size_of(package(tmp_path / "a.3mf", root)).dimensions == (side,) * 3


def test_slices_beside_a_mesh_are_ignored(tmp_path):
    slices = '<s:slicestack id="5"><s:slice><s:vertices><s:vertex x="1" y="2"/></s:vertices></s:slice></s:slicestack>'
    assert size_of(package(tmp_path / "a.3mf", model(f'{slices}<object id="1">{mesh(2)}</object>'))).volume == 8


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


def table(heading, row):
    return heading + "".join(row.format(*point, n=number) + "\n" for number, point in enumerate(POINTS))


SAME_POINTS = {
    "pandas": table(",x,y,z\n", "{n},{},{},{}"),
    "other order": table("Scan of 5 January\n\nIntensity\tZ (mm)\tY (mm)\tX (mm)\n", "7\t{2}\t{1}\t{0}"),
    "comment": table("# nx ny nz x y z\n", "0 0 1 {} {} {}"),
    "labels": table('"Point name","X","Y","Z","Note"\n', '"P, {n}",{},{},{},'),
    "notes": table("x,y,z,note\n", "{},{},{},top of kerb") + "1,,3,\n",
    "survey": table("Point;Northing;Easting;Elevation\n", "P{n};{1};{0};{2}").replace(".", ","),
    "quoted commas": table("", '"{}";"{}";"{}"').replace(".", ",").replace(";", ","),
    "missing": "nan nan nan\n" + table("", "{} {} {}\n-nan(ind) 1.#QNAN NaN\n1 2 inf"),
    "remarks": table("", "{}, {}, {} # point {n}\r"),
    "aligned": table("", "  {}\t\t{}\t\t{}  "),
}


@pytest.mark.parametrize("name", SAME_POINTS)
def test_xyz_with_named_columns_and_missing_values(tmp_path, name):
    (tmp_path / "a.xyz").write_text(SAME_POINTS[name])
    np.testing.assert_array_equal(read_shape(tmp_path / "a.xyz").vertices, POINTS)


@pytest.mark.parametrize(
    "text",
    [
        "1,200.5 2,300 7\n0 0 0",
        '"1,200.5","2,300",7\n0,0,0',
        "1.200,5;2.300;7\n0;0;0",
        "1 200,5\t2\u202f300\t7\n0\t0\t0",
        "1'200.5;2'300;7\n0;0;0",
    ],
)
def test_xyz_with_marks_between_thousands(tmp_path, text):
    (tmp_path / "a.xyz").write_text(text, encoding="utf-8")
    assert read_shape(tmp_path / "a.xyz").vertices.tolist() == [[1200.5, 2300, 7], [0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,200\t2,300\t7\n1,240\t2,300\t9\n", "decimals or thousands"),
        ("1,5 2 3\n1.5 2 4\n", "both decimal commas"),
        ("x,y,z\n1,200.5,2,300.0,7\n", "names 3 columns"),
        ("Point ID X Y Z\n1 2 3 4\n", "names 5 columns"),
        ("".join(f"1,200.{n},2,300.0,7\n" for n in range(9)), "both columns and thousands"),
        ("".join(f"{n} 1.5 {n * n} 3\n" for n in range(9)), "number the points"),
        ("x y z\n1 2 3\nnan nan nan\n4 five 6\n", r"not a number \(line 4"),
        ("id,x,y,z\n1,#REF!,2,3\n2,4,5,6\n", "not a number"),
        ("id,x,y\n1,2,3\n2,4,5\n", "no column z"),
        ("nan nan nan\n", "not finite"),
        ("2\nwater\nO 0 0 0\nH 1 0 0\n", "not a point cloud"),
    ],
)
def test_ambiguous_xyz_is_refused(tmp_path, text, cause):
    (tmp_path / "a.xyz").write_text(text)
    with pytest.raises(FileError, match=cause):
        read_shape(tmp_path / "a.xyz")


def test_npy(tmp_path):
    points = np.random.default_rng(0).normal(size=(20, 3))
    for array in (
        points,
        points.T,
        points[None],
        np.vstack([[np.nan] * 3, points]),
        np.hstack([points, points]).astype(">f8"),
    ):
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
