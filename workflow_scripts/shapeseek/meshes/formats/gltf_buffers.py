"""The pieces of a glTF file: its document, its binary chunk, and the buffers that it keeps in other files."""

import json
import os
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote

from shapeseek.core.errors import ShapeError

GLTF_SUFFIXES = (".gltf", ".glb")


def gltf_document(path: Path) -> dict[str, Any]:
    """The JSON document of a glTF or GLB file. The binary chunk of a GLB file is not read."""
    with path.open("rb") as file:
        opening = file.read(20)
        if opening.startswith(b"glTF\1\0\0\0"):
            _check_version("1.0")
        if opening.startswith(b"glTF"):
            if max(int.from_bytes(opening[at : at + 4], "little") for at in (8, 12)) > path.stat().st_size:
                raise ShapeError("shorter than its header says")
            text = file.read(int.from_bytes(opening[12:16], "little"))
        else:
            text = opening + file.read()
    if b"{" not in text[:64]:
        raise ShapeError("not a mesh: neither binary nor JSON glTF")
    try:
        document = dict(json.loads(text.rstrip(b"\0")))
    except (ValueError, TypeError, RecursionError) as error:
        raise ShapeError(f"damaged glTF ({error})") from error
    _check_version(_version(document))
    return document


def _version(document: dict[str, Any]) -> str:
    # Version 1 need not state its version, and lists its meshes by name.
    version, asset = "1.0" if isinstance(document.get("meshes"), dict) else "2.0", document.get("asset")
    return str(asset.get("version", version)) if isinstance(asset, dict) else version


def _check_version(version: str) -> None:
    if version.partition(".")[0] != "2":
        raise ShapeError(f"glTF version {version[:20]} is not supported; convert it to glTF 2.0")


def binary_chunk(path: Path) -> bytes:
    """The binary chunk of a GLB file. It is empty if the file has none."""
    with path.open("rb") as file:
        if file.read(12).startswith(b"glTF"):
            while len(header := file.read(8)) == 8:
                length = int.from_bytes(header[:4], "little")
                if header[4:] == b"BIN\0":
                    return file.read(min(length, path.stat().st_size))
                file.seek(length, os.SEEK_CUR)
    return b""


def external_buffers(path: Path, document: dict[str, Any]) -> dict[str, Path]:
    """The file that holds each external buffer, by the buffer's URI. The files need not exist.

    No file outside the glTF file's folder is returned. A URI that leads out of the folder is taken to mean the file of
    the same base name within it.
    """
    folder, found = path.parent.resolve(), {}
    try:
        for address in (buffer.get("uri", "data:") for buffer in document.get("buffers", [])):
            if not address.startswith("data:"):
                name = address.strip().replace("\\", "/")
                # On Windows, even resolving a path such as //host/share/x would contact that host.
                names = (name, unquote(name), Path(unquote(name)).name)
                choices = [(folder / item).resolve() for item in names if PureWindowsPath(item).drive[:1] != "\\"]
                inside = [choice for choice in choices if choice.is_relative_to(folder)]
                found[address] = next(filter(Path.is_file, inside), inside[0])
    except (AttributeError, TypeError, ValueError, IndexError, RuntimeError) as error:
        raise ShapeError("damaged glTF: a buffer's address names no file in its folder") from error
    return found
