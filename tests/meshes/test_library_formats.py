"""The formats that Assimp, PyMeshLab, pypcd4 and laspy read for us."""

import gzip
import re
import struct
from pathlib import Path

import laspy
import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud

from shapes import INPUTS
from shapeseek.core.errors import FileError
from shapeseek.datasets.solids import box
from shapeseek.meshes.reading import read_assembly, read_shape
from shapeseek.meshes.suffixes import why_unreadable

BOX = box((2, 3, 4))
POINTS = np.array([[1.5, -2, 3.25], [4, 5.5, 6], [0.125, 8, 9], [1, 0, 0]])


def listed(array, separator=" "):
    return separator.join(f"{number:g}" for number in array.flat)


def chunk(code, *contents):
    return struct.pack("<HI", code, 6 + sum(map(len, contents))) + b"".join(contents)


DAE = f"""<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.0254"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="block" name="block"><mesh>
<source id="p"><float_array id="a" count="24">{listed(BOX.vertices)}</float_array><technique_common>
<accessor source="#a" count="8" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/><p>{listed(BOX.faces)}</p></triangles>
<lines count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 7</p></lines>
</mesh></geometry><geometry id="edge"><mesh><vertices id="w"><input semantic="POSITION" source="#p"/></vertices>
<lines count="1"><input semantic="VERTEX" source="#w" offset="0"/><p>0 7</p></lines></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="s">
<node id="outline"><instance_geometry url="#edge"/></node><node id="one"><instance_geometry url="#block"/>
<node id="two"><translate>10 0 0</translate><scale>2 2 2</scale><instance_geometry url="#block"/></node></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""
FBX = f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
GlobalSettings: {{
  Properties70: {{
    P: "OriginalUnitScaleFactor", "double", "Number", "",100
    P: "UnitScaleFactor", "double", "Number", "",2.54
  }}
}}
Objects: {{
  Geometry: 1, "Geometry::block", "Mesh" {{
    Vertices: *24 {{
      a: {listed(BOX.vertices, ",")}
    }}
    PolygonVertexIndex: *36 {{
      a: {listed(BOX.faces ^ [0, 0, -1], ",")}
    }}
  }}
  Model: 2, "Model::block", "Mesh" {{
    Version: 232
  }}
  Model: 3, "Model::copy", "Mesh" {{
    Version: 232
    Properties70: {{
      P: "Lcl Translation", "Lcl Translation", "", "A",10,0,0
      P: "Lcl Scaling", "Lcl Scaling", "", "A",2,2,2
    }}
  }}
}}
Connections: {{
  C: "OO",2,0
  C: "OO",3,2
  C: "OO",1,2
  C: "OO",1,3
}}
"""
VRML = """#VRML V2.0 utf8
# Inline { } in a comment
DEF B Shape { appearance Appearance { texture ImageTexture { url "#1.png" } } geometry Box { size 2 3 4 } }
Transform { translation 10 0 0 scale 2 2 2 children [ USE B ] }
"""
X3D = """<X3D version="3.3"><Scene><Shape><Box DEF="B" size="2 3 4"></Box></Shape><!-- <Inline/> -->
<Transform translation="10 0 0" scale="2 2 2"><Shape><Box USE="B"/></Shape></Transform></Scene></X3D>"""


def studio_object(name, vertices):
    points = chunk(0x4110, struct.pack("<H", 8), vertices.astype("<f4").tobytes())
    faces = chunk(0x4120, struct.pack("<H", 12), np.insert(BOX.faces, 3, 0, axis=1).astype("<u2").tobytes())
    return chunk(0x4000, name + b"\0", chunk(0x4100, points, faces))


STUDIO = chunk(
    0x4D4D, chunk(0x3D3D, studio_object(b"a", BOX.vertices), studio_object(b"b", 2 * BOX.vertices + [10, 0, 0]))
)
# Each holds a box, and a copy of twice the size that is moved by 10.
TWO_BOXES = {
    "a.dae": (DAE.encode(), 25.4),
    "a.fbx": (FBX.encode(), 25.4),
    "ø.wrl": (VRML.encode(), None),
    "gzipped.wrl": (gzip.compress(VRML.encode()), None),
    "a.x3d": (X3D.encode(), None),
    "a.3DS": (STUDIO, None),
}


@pytest.mark.parametrize("name", TWO_BOXES)
def test_scenes_keep_their_transforms_axes_and_units(tmp_path, monkeypatch, capfd, name):
    content, unit = TWO_BOXES[name]
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(content)
    shape = read_shape(name)
    assert (shape.areas.sum(), *np.ptp(shape.vertices, axis=0)) == pytest.approx((5 * 52, 13, 6, 8))
    assert shape.unit == pytest.approx(unit)
    assert capfd.readouterr() == ("", "")
    Path(name).write_bytes(content[:-30])
    with pytest.raises(FileError):
        read_shape(name)


def test_a_collada_geometry_is_one_part(tmp_path):
    (tmp_path / "a.dae").write_text(DAE)
    assert [(part.name, part.count) for part in read_assembly(tmp_path / "a.dae").parts] == [("block", 2)]


@pytest.mark.parametrize(
    ("node", "area"), [("Cone { bottomRadius 3 height 4 }", 24 * np.pi), ("Cylinder { top FALSE }", 5 * np.pi)]
)
def test_round_vrml_solids(tmp_path, node, area):
    (tmp_path / "a.wrl").write_text(f"#VRML V2.0 utf8\nShape {{ geometry {node} }}\n")
    assert read_shape(tmp_path / "a.wrl").areas.sum() == pytest.approx(area, rel=2e-3)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.wrl", VRML + "Shape { geometry Extrusion { } }", "Extrusion"),
        ("a.wrl", VRML.replace("V2.0 utf8", "V1.0 ascii"), "VRML version 1"),
        ("a.x3d", X3D.replace("</Scene>", '<Inline url="b.x3d"/></Scene>'), "Inline"),
        ("a.dae", re.sub("<instance_geometry [^>]*>", "", DAE), "no geometry"),
    ],
)
def test_what_a_library_would_misread_is_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(FileError, match=cause):
        read_shape(tmp_path / name)


def test_e57_scans_are_one_cloud_in_their_poses():
    """Both scans have the corners of the box. The second is turned about z, moved by 20, and has an invalid point."""
    cloud = read_shape(INPUTS / "two_scans.e57")
    assert (len(cloud.vertices), cloud.unit) == (16, 1000)
    assert np.ptp(cloud.vertices, axis=0) == pytest.approx([22.5, 3, 4])


@pytest.mark.parametrize("encoding", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED])
def test_pcd(tmp_path, encoding):
    rows = np.insert(np.vstack([POINTS, np.full((200, 3), np.nan)]), 0, 7, axis=1)
    PointCloud.from_points(rows, ("intensity", "x", "y", "z"), [np.float32] * 4).save(tmp_path / "a.pcd", encoding)
    np.testing.assert_array_equal(read_shape(tmp_path / "a.pcd").vertices, POINTS)
    (tmp_path / "a.pcd").write_bytes((tmp_path / "a.pcd").read_bytes()[:-32])
    with pytest.raises(FileError, match=r"header says|damaged PCD"):
        read_shape(tmp_path / "a.pcd")


def test_old_pcd_with_blanks_at_the_ends_of_lines(tmp_path):
    header = "# .PCD v.5\nVERSION .5\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 2\nHEIGHT 2\nDATA ascii\n"
    (tmp_path / "a.pcd").write_text(header + "".join(listed(point) + " \n" for point in POINTS), newline="\r\n")
    np.testing.assert_array_equal(read_shape(tmp_path / "a.pcd").vertices, POINTS)


@pytest.mark.parametrize("name", ["a.las", "a.laz"])
def test_las_keeps_its_precision_far_from_the_origin(tmp_path, name):
    scan, far = laspy.create(), POINTS + 5e6
    scan.change_scaling([1e-3] * 3, [5e6] * 3)
    scan.x, scan.y, scan.z = far.T
    scan.withheld = np.array([0, 0, 0, 1])
    scan.write(tmp_path / name)
    np.testing.assert_allclose(read_shape(tmp_path / name).vertices, far[:3], rtol=0, atol=1e-6)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-34])
    with pytest.raises(FileError, match="short"):
        read_shape(tmp_path / name)


@pytest.mark.parametrize(("suffix", "extra"), [(".stpz", "cad"), (".fbx", "assimp"), (".e57", "meshlab")])
def test_a_missing_extra_is_named(monkeypatch, suffix, extra):
    monkeypatch.setattr("shapeseek.meshes.suffixes.find_spec", lambda _: None)
    assert f"extra `{extra}`" in why_unreadable(suffix)
