"""Preparing the text of VRML and X3D files for PyMeshLab, which would drop some kinds of geometry without a word."""

import io
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import ShapeError
from shapeseek.meshes.formats.unpacking import GZIP_SIGNATURE, gunzip
from shapeseek.meshes.suffixes import VRML_SUFFIXES

_SIDES = 64  # of a cone or a cylinder
_UNSUPPORTED = r"(Extrusion|Nurbs\w*Surface|Inline|EXTERNPROTO|ExternProtoDeclare)\b"
_SOLIDS = "(Box|Cone|Cylinder)"
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"|#[^\r\n]*', re.DOTALL)


def prepared(path: Path) -> bytes:
    """The file's text, unpacked if it is gzipped, with its boxes, cones and cylinders written out as faces.

    Raises `ShapeError` if it has other geometry that PyMeshLab cannot read, or takes geometry from other files.
    """
    text = _unpacked(path).decode("latin-1")
    return (_vrml(text) if path.suffix.lower() in VRML_SUFFIXES else _x3d(text)).encode("latin-1")


def _unpacked(path: Path) -> bytes:
    data = path.read_bytes()
    if not data.startswith(GZIP_SIGNATURE):
        return data
    gunzip(path, text := io.BytesIO())
    return text.getvalue()


def _vrml(text: str) -> str:
    header = re.search(r"#VRML V(\d)", text[:256])
    if header is None:
        raise ShapeError("not a mesh: no VRML header")
    if header[1] != "2":
        raise ShapeError(f"VRML version {header[1]} is not supported; export it as VRML 2 (VRML97)")
    # Strings and comments may hold any word, and no geometry needs them. Lines keep their numbers.
    body = _STRING_OR_COMMENT.sub(lambda found: '""' * found[0].startswith('"'), text[header.start() :])
    _refuse(re.search(rf"\b{_UNSUPPORTED}(?:(?<=PROTO)|\s*\{{)", body))

    def faces(node: re.Match[str]) -> str:
        fields = dict(re.findall(r"([a-z]\w+)\s+(TRUE|FALSE|IS|[-+.\d][-+.,\deE\s]*)", node[2]))
        points, corners = _solid(node[1], fields)
        return f"IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [{corners}] }}"

    return "#VRML V2.0 utf8" + re.sub(rf"\b{_SOLIDS}\s*\{{([^{{}}]*)\}}", faces, body)


def _x3d(text: str) -> str:
    if "<X3D" not in text:
        raise ShapeError("not a mesh: no X3D element in UTF-8")
    text = re.sub(r"<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.DOTALL)
    _refuse(re.search(f"<{_UNSUPPORTED}", text))

    def faces(node: re.Match[str]) -> str:
        fields = {name: value for name, _, value in re.findall(r"""(\w+)\s*=\s*(["'])(.*?)\2""", node[2], re.DOTALL)}
        if "USE" in fields:
            return f"<IndexedFaceSet{node[2]}{node[3]}>"
        points, corners = _solid(node[1], fields)
        name = f' DEF="{fields["DEF"]}"' if "DEF" in fields else ""
        end = "</IndexedFaceSet>" if node[3] else ""
        return f'<IndexedFaceSet{name} coordIndex="{corners}"><Coordinate point="{points}"/>{end}'

    return re.sub(rf"</{_SOLIDS}\s*>", "</IndexedFaceSet>", re.sub(rf"<{_SOLIDS}\b([^<>]*?)(/?)>", faces, text))


def _refuse(node: re.Match[str] | None) -> None:
    if node:
        raise ShapeError(f"its {node[1]} node is not supported; export it as one file of plain meshes")


def _solid(kind: str, fields: Mapping[str, str]) -> tuple[str, str]:
    """The `point` and `coordIndex` of a primitive solid. It is centred on the origin, and its axis is y."""

    def numbers(name: str, default: str) -> Array:
        return np.array(fields.get(name, default).replace(",", " ").split(), float).reshape(len(default.split()))

    try:
        if kind == "Box":
            x, height, z = numbers("size", "2 2 2")
            bottom = top = np.array([(x, z), (-x, z), (-x, -z), (x, -z)]) / 2
        else:
            (height,), angles = numbers("height", "2"), np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
            radius = numbers("bottomRadius" if kind == "Cone" else "radius", "1")
            bottom = radius * np.column_stack([np.cos(angles), np.sin(angles)])
            top = 0 * bottom if kind == "Cone" else bottom
    except ValueError as error:
        raise ShapeError(f"the size of a {kind} node is not given in plain numbers") from error
    count = len(bottom)
    points = np.vstack([np.insert(bottom, 1, -height / 2, axis=1), np.insert(top, 1, height / 2, axis=1)])
    edges = [(first, (first + 1) % count) for first in range(count)]
    pieces = {
        "side": [face for a, b in edges for face in ((a, count + a, b), (b, count + a, count + b))],
        "bottom": [(0, a, b) for a, b in edges[1:-1]],
        "top": [(count, count + b, count + a) for a, b in edges[1:-1]],
    }
    shown = [face for name, piece in pieces.items() if fields.get(name, "").lower() != "false" for face in piece]
    return " ".join(f"{value:.9g}" for value in points.flat), " ".join(f"{a} {b} {c} -1" for a, b, c in shown)
