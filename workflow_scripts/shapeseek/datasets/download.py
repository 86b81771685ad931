"""Fetching and unpacking an archive. The data set's folder appears whole or not at all, and is never replaced."""

import hashlib
import http.client
import shutil
import tarfile
import tempfile
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from filelock import FileLock
from tqdm import tqdm

from shapeseek.core.errors import UserError
from shapeseek.datasets.file_digests import check_files
from shapeseek.datasets.files import is_ignored, scan_folder
from shapeseek.datasets.source import Source
from shapeseek.meshes.suffixes import DATASET_SUFFIXES

_PATIENCE = 60  # seconds without a byte
_FAULTS = (OSError, ValueError, EOFError, http.client.HTTPException, tarfile.TarError, zipfile.BadZipFile, zlib.error)
_CHUNK = 2**20


def fetch(source: Source, folder: Path, progress: TextIO) -> None:
    """Make the data set's `folder` from its archive, unless the folder exists. Progress bars go to `progress`.

    An archive that the user has put beside the folder is used if there is one, and otherwise it is downloaded. A
    failure raises `UserError`, with instructions for getting the data by hand.
    """
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _scratch_beside(folder) as scratch:
        if folder.exists():  # another run has fetched it meanwhile
            return
        archive = source.archive_beside(folder)
        try:
            if archive is None or not archive.is_file():
                archive = Path(scratch, "archive")
                _download(source.url, archive, progress)
            _verify(archive, source.checksum)
            unpacked = Path(scratch, "unpacked")
            _unpack(archive, unpacked, progress)
            if not (unpacked / source.inside).is_dir():
                raise ValueError(f"the archive has no folder {source.inside}")
            if not scan_folder(unpacked / source.inside, DATASET_SUFFIXES).files:
                raise ValueError("the archive holds no shape file")
            if source.file_digests:
                check_files(unpacked / source.inside, source.file_digests)
        except _FAULTS as error:
            origin = source.url if archive is None or archive.parent == Path(scratch) else archive
            advice = source.instructions(folder)
            raise UserError(f"{folder}: cannot be made from {origin}: {error}. {advice}") from error
        if not folder.exists():
            (unpacked / source.inside).rename(folder)


@contextmanager
def _scratch_beside(folder: Path) -> Iterator[str]:
    """Yield a temporary folder beside `folder`, under a lock. Any that a killed download left are removed first."""
    prefix, lock = f".{folder.name}.part-", folder.with_name(f".{folder.name}.lock")
    with FileLock(lock):
        try:
            for left in folder.parent.glob(f"{prefix}*"):
                shutil.rmtree(left, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=prefix, dir=folder.parent) as scratch:
                yield scratch
        finally:
            with suppress(PermissionError):  # Windows deletes the file only when the lock is released
                lock.unlink(missing_ok=True)


def _download(url: str, target: Path, progress: TextIO) -> None:
    request = urllib.request.Request(url, headers={"User-Agent": "shapeseek"})
    with urllib.request.urlopen(request, timeout=_PATIENCE) as response, target.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0)) or None
        with tqdm(total=size, desc="downloading", unit="B", unit_scale=True, file=progress, mininterval=1) as bar:
            while chunk := response.read(_CHUNK):
                bar.update(file.write(chunk))
        if size is not None and file.tell() < size:
            raise EOFError(f"the download ended after {file.tell():,} of {size:,} bytes")


def _verify(archive: Path, checksum: str) -> None:
    if checksum:
        algorithm, expected = checksum.lower().split(":")
        with archive.open("rb") as file:
            found = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()
        if found != expected:
            raise ValueError(f"its {algorithm} checksum is {found}, not {expected}")


def _unpack(archive: Path, target: Path, progress: TextIO) -> None:
    """Unpack a zip or tar archive. In neither format can a member be written outside `target`."""
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as package:
            members = [item for item in package.infolist() if not any(map(is_ignored, Path(item.filename).parts))]
            needed = sum(item.file_size for item in members)
            if needed > shutil.disk_usage(target.parent).free:
                raise OSError(f"it unpacks to {needed:,} bytes, more than the disk has free")
            for item in tqdm(members, desc="unpacking", unit="file", file=progress, mininterval=1):
                package.extract(item, target)
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tape:
            progressing = tqdm(tape, desc="unpacking", unit="file", file=progress, mininterval=1)
            tape.extractall(target, progressing, filter="data")
    else:
        raise ValueError("it is not a whole zip or tar archive")
