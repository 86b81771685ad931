import json
import struct

import numpy as np
import pytest
import trimesh

from shapes import INPUTS, icosphere, save_cloud
from shapeseek.core.errors import FileError
from shapeseek.meshes.formats.polygons import triangulate
from shapeseek.meshes.formats.text import scan
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.topology import topology

OFF, OBJ, STL = ((INPUTS / name).read_text() for name in ("clean.off", "concave_faces.obj", "text.stl"))
BINARY_STL = (INPUTS / "solid_header.stl").read_bytes()


def read(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_shape(path)


def ply(encoding, extra_vertex=False, extra_face=False):
    """The prism with polygons of four and six corners, and properties that a reader must step over."""
    rows = [line.split() for line in OBJ.splitlines()]
    points = [list(map(float, row[1:])) for row in rows if row[0] == "v"]
    faces = [[int(word) - 1 for word in row[1:]] for row in rows if row[0] == "f"]
    header = f"ply\nformat {encoding} 1.0\ncomment end_header is below\nelement vertex {len(points)}\n"
    header += "property uchar red\n" * extra_vertex + "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\n" + "property list uchar float texcoord\n" * extra_face
    header += "property list ushort uint vertex_index\nelement edge 1\nproperty int first\nend_header\n"
    records = [("B" * extra_vertex + "3f", [9] * extra_vertex + point) for point in points]
    records += [
        ("B2f" * extra_face + f"H{len(face)}I", [2, 0.5, 0.5] * extra_face + [len(face), *face]) for face in faces
    ]
    records.append(("i", [7]))
    if encoding == "ascii":
        return (header + "".join(" ".join(map(str, values)) + "\n" for _, values in records)).encode()
    order = ">" if "big" in encoding else "<"
    return header.encode() + b"".join(struct.pack(order + layout, *values) for layout, values in records)


HEADER, END, RECORDS = ply("ascii").partition(b"end_header\n")
SAME_PRISM = {
    "old_mac.off": OFF.replace("\n", "\r"),
    "tabs.off": OFF.replace(" ", "\t"),
    "no_keyword.off": OFF.removeprefix("OFF\n"),
    "counts_beside_keyword.off": OFF.replace("OFF\n", "off "),
    "no_final_newline.off": OFF.rstrip(),
    "dos_end_mark.off": OFF + "\x1a",
    "exponents.off": OFF.replace(" 0.5", " +5.0E-001"),
    "continued.obj": OBJ.replace("f 1 6 5 ", "f 1 6 5 \\\r\n"),
    "colours_and_lines.obj": "\ufeff" + OBJ.replace(" 0.5\n", " 0.5 1 0 0 # red\n") + "l 1 2\ng façade\n",
    "capitals.stl": STL.upper(),
    "two_solids.stl": STL + STL,
    "no_count.stl": BINARY_STL[:80] + bytes(4) + BINARY_STL[84:],
    "padded.stl": BINARY_STL + bytes(128),
    "decimal_commas.stl": STL.replace(".", ","),
    "note.stl": BINARY_STL + b"MADE BY EXPORTER 2.1, 2024-01-05 12:00:00, 1000 x 1000 x 1000\r\n" * 5,
    "wide_note.stl": BINARY_STL + "Exported in millimetres. ".encode("utf-16") * 9,
    "noise.stl": BINARY_STL + np.random.default_rng(0).bytes(1000),
    "extra_columns.ply": HEADER + END + RECORDS.replace(b"\n", b" 255 0 0\n"),
    "wrapped.ply": HEADER + END + RECORDS.replace(b" ", b"\n"),
    "text.ply": ply("ascii", True, True),
    "windows_text.ply": b"\xef\xbb\xbf" + ply("ascii").replace(b"\n", b"\r\n"),
    "little.ply": ply("binary_little_endian", True, True),
    "big.ply": ply("binary_big_endian", True, True),
}


@pytest.mark.parametrize("name", SAME_PRISM)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, name):
    shape = read(tmp_path, name, SAME_PRISM[name])
    assert (len(shape.vertices), len(shape.faces)) == (12, 20)
    assert shape.areas.sum() == pytest.approx(13)
    assert topology(shape).watertight


REFUSED = {
    "commas.off": (OFF.replace("0.5", "0,5"), "line 9: '3 0 0,5'"),
    "windows_nan.obj": (OBJ.replace("v 3 0 0.5", "v 3 0 1.#QNAN"), "not finite"),
    "overflow.obj": (OBJ.replace("v 3 0 0.5", "v 3 0 1e999"), "not finite"),
    "utf16.obj": (OBJ.encode("utf-16"), "UTF-16"),
    "zero_index.obj": (OBJ + "f 0 1 2\n", "vertex that is not there"),
    "cut_in_a_face.obj": (OBJ + "f 1 2", "fewer than three corners"),
    "only_vertices.obj": (OBJ.split("f")[0], "no faces"),
    "fraction.off": (OFF.replace("3 1 0 5", "3 1.5 0 5"), "vertex that is not there"),
    "short_face.off": (OFF.replace("3 1 0 5", "4 1 0 5"), "fewer corners"),
    "extra_face.off": (OFF.replace("12 20", "12 19"), "more faces"),
    "flat.off": ("OFF\n3 1 0\n0 0 0\n1 0 0\n2 0 0\n3 0 1 2\n", "degenerate"),
    "cut.stl": (STL[: STL.rindex("facet normal")], "cut short"),
    "low_count.stl": (BINARY_STL[:80] + struct.pack("<I", 3) + BINARY_STL[84:], "longer than its header"),
    "cut.ply": (ply("binary_little_endian")[:-30], "shorter than its header"),
    "billions.ply": (ply("ascii").replace(b"vertex 12", b"vertex 4000000000"), "shorter than its header"),
    "cut.glb": ((INPUTS / "instances.glb").read_bytes()[:-40], "shorter than its header"),
    "cut.3mf": ((INPUTS / "print.3mf").read_bytes()[:-40], "damaged 3MF"),
    "two_files.stl": (BINARY_STL + BINARY_STL, "longer than its header"),
    "one_more.stl": (BINARY_STL[:80] + struct.pack("<I", 19) + BINARY_STL[84:] + bytes(500), "longer than its header"),
    "thousands.stl": (STL.replace("vertex 3", "vertex 1,003.0", 1), "1,003.0"),
    "short_line.ply": (ply("ascii", True).replace(b"\n9 ", b"\n", 1), "shorter than its header"),
    "commas.ply": (ply("ascii").replace(b"0.5", b"0,5"), "not a number"),
    "unknown.gltf": (json.dumps({"extensionsRequired": ["ACME_solids"]}), "ACME_solids"),
    "part.sldprt": ("ISO-10303-21;", "not a supported format"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusal_names_the_file_and_the_cause(tmp_path, name):
    content, cause = REFUSED[name]
    with pytest.raises(FileError) as refusal:
        read(tmp_path, name, content)
    assert name in str(refusal.value)
    assert cause in refusal.value.cause


def test_gltf_with_its_buffer_beside_it(tmp_path):
    for name, content in trimesh.Scene(trimesh.creation.box((1, 2, 3))).export(file_type="gltf").items():
        (tmp_path / name).write_bytes(content)
    assert read_shape(tmp_path / "model.gltf").areas.sum() == pytest.approx(22)
    for buffer in tmp_path.glob("*.bin"):
        buffer.unlink()
    with pytest.raises(FileError, match="missing"):
        read_shape(tmp_path / "model.gltf")


@pytest.mark.parametrize("turn", range(4))
@pytest.mark.parametrize(
    ("corners", "diagonal"),
    [
        ([(-10, 0, 0), (0, 10, 0), (10, 0, 0), (0, 10, 0.05)], {1, 3}),  # the long diagonal would fold it into a fin
        ([(-9, 0, 0), (0, -1, 1), (9, 0, 0), (0, 1, 1)], {1, 3}),  # neither folds it, so the shorter one is taken
        ([(0, 0, 0), (9, -1, 0), (5, 0, 0.1), (9, 1, 0)], {0, 2}),  # the shorter one lies outside this dart
    ],
)
def test_a_bent_quad_is_cut_along_the_same_diagonal_from_any_corner(corners, diagonal, turn):
    first, second = triangulate(np.array(corners, float), np.roll(np.arange(4), turn), np.array([4]))
    assert set(first) & set(second) == diagonal


def test_a_planar_quad_stays_a_fan_although_its_coordinates_are_rounded():
    corners = np.array([(-9, 0, 0), (0, -1, 1e-4), (9, 0, 0), (0, 1, 0)])
    assert triangulate(corners, np.arange(4), np.array([4])).tolist() == [[0, 1, 2], [0, 2, 3]]


@pytest.mark.parametrize("kind", ["int", "ushort"])
def test_ply_strips_restart_and_keep_their_winding(tmp_path, kind):
    header = "ply\nformat binary_big_endian 1.0\nelement vertex 10\n" + "".join(f"property float {a}\n" for a in "xyz")
    header += f"element tristrips 2\nproperty list uchar {kind} vertex_indices\nend_header\n"
    ladder = np.array([(step // 2, step % 2, 0) for step in range(10)], ">f4")
    strips = [
        np.array(strip).astype(">i4" if kind == "int" else ">u2") for strip in ([0, 1, 2, 3, 4, -1, 6, 7, 8], [2, 3, 5])
    ]
    lists = b"".join(bytes([len(strip)]) + strip.tobytes() for strip in strips)
    shape = read(tmp_path, "a.ply", header.encode() + ladder.tobytes() + lists)
    assert shape.area_vectors.tolist() == [[0, 0, -0.5]] * 5


def test_point_cloud_loses_only_its_repeated_points(tmp_path):
    points = icosphere(1).vertices
    cloud = read_shape(save_cloud(np.vstack([points, points[:5]]), tmp_path / "cloud.ply"))
    assert cloud.is_cloud
    np.testing.assert_allclose(cloud.vertices, points, atol=1e-7)


def test_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "vast.stl").open("wb") as file:
        file.truncate(5 * 2**30)
    with pytest.raises(FileError, match="limit"):
        read_shape(tmp_path / "vast.stl")


@pytest.mark.parametrize("style", ["{!r}", "{:.6f}", "{:.25E}", "{:.40f}", "{:g}"])
def test_scanner_reads_numbers_as_python_does(style):
    generator = np.random.default_rng(0)
    words = [
        style.format(x) for x in (generator.normal(size=2000) * 10.0 ** generator.integers(-30, 30, 2000)).tolist()
    ]
    np.testing.assert_allclose(scan(" ".join(words).encode(), 0).values, list(map(float, words)), rtol=5e-16)


@pytest.mark.parametrize(
    "name", ["clean.off", "concave_faces.obj", "text.stl", "solid_header.stl", "mixed_quads.ply", "text.ply"]
)
def test_damaged_bytes_are_read_or_refused_but_never_crash(tmp_path, name):
    original = np.frombuffer(SAME_PRISM.get(name) or (INPUTS / name).read_bytes(), np.uint8)
    generator, refused = np.random.default_rng(0), 0
    for _ in range(400):
        damaged = original[: generator.choice([len(original), generator.integers(1, len(original))])].copy()
        places = generator.integers(len(damaged), size=generator.integers(1, 4))
        damaged[places] = generator.choice([*b"0123456789-.e# \n/\\", 0, 127, 255], len(places))
        try:
            assert np.isfinite(read(tmp_path, name, damaged.tobytes()).areas).all()
        except FileError:
            refused += 1
    assert 0 < refused < 400
