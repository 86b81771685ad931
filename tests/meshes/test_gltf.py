import base64
import json

import DracoPy
import meshopt
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from shapeseek.core.errors import FileError
from shapeseek.datasets.solids import box
from shapeseek.meshes.reading import read_assembly, read_shape

BOX = box((2, 3, 4))
TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
KINDS = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    """A document whose only mesh is a box, and to which a test adds what it needs."""

    def __init__(self, folder):
        self.path = folder / "a.gltf"
        self.buffers, self.views, self.accessors = [], [], []
        self.attributes = {"POSITION": self.accessor(BOX.vertices)}
        self.primitive = {"attributes": self.attributes, "indices": self.accessor(BOX.faces.reshape(-1, 1), "uint16")}
        self.mesh = {"primitives": [self.primitive]}

    def view(self, data):
        self.buffers.append({"uri": "data:application/gltf-buffer;base64," + base64.b64encode(data).decode()})
        self.views.append({"buffer": len(self.buffers) - 1, "byteLength": len(data)})
        return len(self.views) - 1

    def accessor(self, rows, dtype="float32", **more):
        table = np.array(rows, dtype)
        layout = {"componentType": TYPES[dtype], "count": len(table), "type": KINDS[table.shape[1]]}
        self.accessors.append({"bufferView": self.view(table.tobytes()), **layout, **more})
        return len(self.accessors) - 1

    def save(self, nodes=({"mesh": 0},), **more):
        data = {"buffers": self.buffers, "bufferViews": self.views, "accessors": self.accessors}
        self.path.write_text(json.dumps({"meshes": [self.mesh], "nodes": nodes, **data, **more}))
        return self.path


@pytest.fixture
def gltf(tmp_path):
    return Gltf(tmp_path)


def extent(path):
    return np.ptp(read_shape(path).vertices, axis=0)


def test_a_mesh_is_one_part_with_every_placement_in_the_default_scene(gltf):
    gltf.mesh |= {"name": "Cube.001", "primitives": [gltf.primitive, gltf.primitive, gltf.primitive | {"mode": 1}]}
    turn, expected = Rotation.from_rotvec([0.3, -1, 2]), np.eye(4)
    expected[:3, :3], expected[:3, 3] = turn.as_matrix() * [1, -2, 3], [4, 5, 6]
    nodes = [
        {"name": "bolt", "mesh": 0, "translation": [4, 5, 6], "rotation": turn.as_quat().tolist(), "scale": [1, -2, 3]},
        {"matrix": expected.T.ravel().tolist(), "children": [2, 3]},
        {"mesh": 0},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": False}}},
        {"mesh": 0},
    ]
    path = gltf.save(
        nodes, scene=1, scenes=[{"nodes": [4]}, {"nodes": [0, 1]}], extensionsRequired=["EXT_texture_webp"]
    )
    (part,) = read_assembly(path).parts
    assert (part.name, len(part.shape.faces)) == ("bolt", 24)
    np.testing.assert_allclose(part.placements, [expected, expected], atol=1e-12)


def test_nodes_may_be_nested_to_any_depth(gltf):
    nodes = [{"translation": [1, 0, 0], "children": [number + 1]} for number in range(5000)]
    assert read_assembly(gltf.save([*nodes, {"mesh": 0}])).parts[0].placements[0, 0, 3] == 5000


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ([{"children": [1]}, {"mesh": 0, "children": [0]}], "contains itself"),
        ([{"children": [n // 2 * 2 + 2, n // 2 * 2 + 3]} for n in range(120)] + [{"mesh": 0}] * 2, "limit"),
        ([{"mesh": -1}], "damaged glTF"),
        ([{"mesh": 1}], "damaged glTF"),
    ],
)
def test_bad_scenes(gltf, nodes, cause):
    with pytest.raises(FileError, match=cause):
        read_shape(gltf.save(nodes, scenes=[{"nodes": [0]}]))


def test_instances_are_placed_within_their_node(gltf):
    rotations = gltf.accessor([(0, 0, 0, 32767), (0, 0, 23170, 23170)], "int16", normalized=True)
    attributes = {"ROTATION": rotations, "SCALE": gltf.accessor([(1, 1, 1), (2, 1, 1)])}
    node = {"mesh": 0, "scale": [10, 1, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}
    assert extent(gltf.save([node])) == pytest.approx([30, 4, 4])


def test_a_nodes_weights_override_those_of_a_sparse_morph_target(gltf):
    tops = np.flatnonzero(BOX.vertices[:, 2] > 0).astype("u1")
    indices = {"bufferView": gltf.view(tops.tobytes()), "componentType": TYPES["uint8"]}
    values = {"bufferView": gltf.view(np.array([(0, 0, 6)] * 4, "f4").tobytes())}
    sparse = {"count": 4, "indices": indices, "values": values}
    gltf.accessors.append({"componentType": TYPES["float32"], "count": 8, "type": "VEC3", "sparse": sparse})
    gltf.primitive["targets"], gltf.mesh["weights"] = [{"POSITION": len(gltf.accessors) - 1}], [1]
    parts = read_assembly(gltf.save([{"mesh": 0}, {"mesh": 0, "weights": [0.5]}])).parts
    assert [np.ptp(part.shape.vertices[:, 2]) for part in parts] == [10, 7]


def test_joints_pose_a_skin(gltf):
    weights = [(0, 255, 0, 0) if z > 0 else (255, 0, 0, 0) for z in BOX.vertices[:, 2]]
    gltf.attributes["JOINTS_0"] = gltf.accessor([(0, 1, 9, 9)] * 8, "uint8")
    gltf.attributes["WEIGHTS_0"] = gltf.accessor(weights, "uint8", normalized=True)
    bound = np.stack([np.eye(4)] * 2)
    bound[1, 3, 2] = -1
    skin = {"joints": [1, 2], "inverseBindMatrices": gltf.accessor(bound.reshape(2, 16))}
    nodes = [
        {"mesh": 0, "skin": 0, "scale": [9, 9, 9]},
        {"scale": [2, 2, 2], "children": [2]},
        {"translation": [0, 0, 4]},
    ]
    assert extent(gltf.save(nodes, skins=[skin], scenes=[{"nodes": [0]}])) == pytest.approx([4, 6, 14])


def test_meshopt_needs_no_fallback_buffer(gltf):
    gltf.buffers.append({"uri": "fallback.bin"})
    for view, rows, mode in (
        (0, BOX.vertices.astype("f4"), "ATTRIBUTES"),
        (1, BOX.faces.astype("u2").ravel(), "TRIANGLES"),
    ):
        layout = {"count": len(rows), "byteStride": rows[0].nbytes, "mode": mode}
        packed = gltf.views[gltf.view(meshopt.encode_gltf_buffer(rows, mode))] | layout
        gltf.views[view] |= {"buffer": 2, "extensions": {"EXT_meshopt_compression": packed}}
    assert read_shape(gltf.save(extensionsRequired=["EXT_meshopt_compression"])).areas.sum() == 52


def test_damaged_draco_is_refused(gltf):
    data = DracoPy.encode(BOX.vertices, BOX.faces)
    gltf.primitive["extensions"] = {
        "KHR_draco_mesh_compression": {"bufferView": gltf.view(data[:-20]), "attributes": {"POSITION": 0}}
    }
    with pytest.raises(FileError, match="Draco"):
        read_shape(gltf.save())


def test_binary_version_1_is_refused_by_name(tmp_path):
    (tmp_path / "a.glb").write_bytes(b"glTF" + np.array([1, 22, 2, 0], "<u4").tobytes() + b"{}")
    with pytest.raises(FileError, match="version 1"):
        read_shape(tmp_path / "a.glb")
