"""Models inside `.zip` and `.stpZ` archives. They are unpacked into a temporary folder, and read from there."""

import posixpath
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.assembly import Assembly, Part, RefusedPart
from shapeseek.meshes.formats import threemf
from shapeseek.meshes.formats.gltf_buffers import GLTF_SUFFIXES, external_buffers, gltf_document
from shapeseek.meshes.formats.unpacking import DAMAGE, GZIP_SIGNATURE, ZipMembers, gunzip
from shapeseek.meshes.limits import FaceBudget, check_members
from shapeseek.meshes.suffixes import (
    ARCHIVE_SUFFIXES,
    CAD_SUFFIXES,
    FOREIGN_SUFFIXES,
    SUFFIXES,
    suffix_of,
    why_unreadable,
)

Reader = Callable[[Path, Path], Assembly]  # from a file, and the folder within which its links are followed
_NAMED_MODELS = 3


def read(path: Path, read_model: Reader) -> Assembly:
    """The one model in an archive, or else the parts of all its models, which then form no whole.

    Files that only hold parts of another model do not count as models. Archives within the archive are not opened.
    """
    with path.open("rb") as file:
        opening = file.read(2)
    is_step = path.suffix.lower() == ".stpz"
    with tempfile.TemporaryDirectory(prefix="shapeseek-") as scratch:
        folder = Path(scratch).resolve()
        if is_step and opening != b"PK":
            model = folder / path.with_suffix(".stp").name
            if opening == GZIP_SIGNATURE:
                with model.open("wb") as target:
                    gunzip(path, target)
            else:
                shutil.copyfile(path, model)  # browsers unpack gzip as they download it, and keep the name
            return read_model(model, folder)
        try:
            archive = zipfile.ZipFile(path)
        except (*DAMAGE, ValueError, NotImplementedError) as error:
            raise ShapeError(f"not a zip archive, or cut short ({error})") from error
        with archive:
            members = ZipMembers(archive, folder)
            if threemf.USUAL_ROOT in map(str.lower, members.names):
                return threemf.read(path)
            if is_step and len(members.names) == 1:  # its name may have any suffix, or none
                return read_model(members.unpack(members.names[0]).replace(folder / f"{path.stem}.stp"), folder)
            return _read_members(members, folder, read_model)


def _read_members(members: ZipMembers, folder: Path, read_model: Reader) -> Assembly:
    names = [name for name in members.names if suffix_of(name) in SUFFIXES and suffix_of(name) not in ARCHIVE_SUFFIXES]
    foreign = [name for name in members.names if suffix_of(name) in (*FOREIGN_SUFFIXES, *ARCHIVE_SUFFIXES)]
    if not names:
        raise ShapeError(
            f"its member {foreign[0]}: {_why_skipped(foreign[0])}" if foreign else "no model in this archive"
        )
    check_members(len(names) + len(foreign))
    files, failures = _unpack(members, names)
    linked = _linked_parts(files, folder)
    names = [name for name in names if folder / name not in linked] or names
    models, budget = {}, FaceBudget()
    for name in filter(files.__contains__, names):
        try:
            models[name] = read_model(files[name], folder)
        except (ShapeError, OSError) as error:
            if len(names) == 1 and isinstance(error, OSError):  # another try may succeed
                raise
            failures[name] = getattr(error, "strerror", None) or str(error)
        else:
            budget.spend(sum(max(len(part.shape.faces), len(part.shape.vertices) // 3) for part in models[name].parts))
    if not models:
        others = f" (and no other of its {len(names):,} models can be read)" if len(names) > 1 else ""
        raise ShapeError(f"its member {names[0]}: {failures[names[0]]}{others}")
    if len(names) == 1:
        return models[names[0]]
    return _collection(names, models, failures | {name: _why_skipped(name) for name in foreign})


def _why_skipped(name: str) -> str:
    suffix = suffix_of(name)
    return "an archive within an archive is not opened" if suffix in ARCHIVE_SUFFIXES else why_unreadable(suffix)


def _unpack(members: ZipMembers, names: list[str]) -> tuple[dict[str, Path], dict[str, str]]:
    """Unpack these models and their buffers. Returns the file of each model, and the reason of each that has none."""
    files, failures = {}, {name: reason for name in names if (reason := why_unreadable(suffix_of(name)))}
    readable = [name for name in names if name not in failures]
    members.check_size(readable)
    present = set(members.names)
    for name in readable:
        try:
            file = members.unpack(name)
            for address in external_buffers(file, gltf_document(file)) if suffix_of(name) in GLTF_SUFFIXES else ():
                written = address.strip().replace("\\", "/")
                for relative in (written, unquote(written), posixpath.basename(unquote(written))):
                    if (buffer := posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))) in present:
                        members.unpack(buffer)
            files[name] = file
        except (ShapeError, OSError) as error:
            failures[name] = getattr(error, "strerror", None) or str(error)
    return files, failures


def _linked_parts(files: Mapping[str, Path], folder: Path) -> set[Path]:
    """The files that a CAD assembly among them takes its parts from."""
    assemblies = [file for name, file in files.items() if suffix_of(name) in CAD_SUFFIXES]
    linked: set[Path] = set()
    if len(assemblies) > 1:
        from shapeseek.meshes.formats import cad

        for file in assemblies:
            with suppress(ShapeError):  # reading it will say what is wrong with it
                linked.update(part for part in cad.linked_files(file, folder) if part != file)
    return linked


def _collection(names: list[str], models: Mapping[str, Assembly], failures: Mapping[str, str]) -> Assembly:
    parts: list[Part] = []
    refused = [RefusedPart(name, 1, reason) for name, reason in failures.items()]
    for name, model in models.items():
        has_several = len(model.parts) + len(model.refused) > 1
        for number, part in enumerate(model.parts, 1):
            shape = replace(part.shape, unit=part.shape.unit or model.unit)
            parts.append(replace(part, name=f"{name}/{part.name or number}" if has_several else name, shape=shape))
        refused += [replace(part, name=f"{name}/{part.name}" if has_several else name) for part in model.refused]
    listed = ", ".join(names[:_NAMED_MODELS]) + (", ..." if len(names) > _NAMED_MODELS else "")
    cause = f"it holds {len(names):,} models ({listed}), which are not one shape; unpack the one that you want"
    return Assembly(parts, refused=refused, why_no_whole=cause)
