"""Taking files out of zip and gzip archives, within the limit on size and without leaving the target folder."""

import copy
import gzip
import lzma
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO

from shapeseek.core.errors import ShapeError
from shapeseek.meshes.limits import check_bytes

GZIP_SIGNATURE = b"\x1f\x8b"
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # bits in a member's flags
_TOO_LARGE = "it unpacks to more than"


class ZipMembers:
    """The regular files in a zip archive, which are unpacked into `folder` only on request.

    `names` are their paths, made relative and without `..`. Links, hidden files and macOS's metadata are not listed.
    """

    def __init__(self, archive: zipfile.ZipFile, folder: Path) -> None:
        self._archive, self._folder = archive, folder
        listed = {_safe_name(member): member for member in archive.infolist() if _is_regular(member)}
        self._members = {name: member for name, member in listed.items() if not _is_hidden(name)}
        self.names = sorted(self._members)
        self._unpacked: dict[str, Path] = {}
        self._bytes = 0

    def check_size(self, names: list[str]) -> None:
        """Raise `ShapeError` if these members would not fit within the limit, along with those already unpacked."""
        check_bytes(self._bytes + sum(self._members[name].file_size for name in names), _TOO_LARGE)

    def unpack(self, name: str) -> Path:
        """The file of this member. Raises `ShapeError` if it is encrypted, damaged or over the limit."""
        if name not in self._unpacked:
            member = copy.copy(self._members[name])
            if member.flag_bits & _ENCRYPTED:
                raise ShapeError("it is encrypted; unpack the archive with its password first")
            self.check_size([name])  # zipfile gives no more bytes than a member declares
            self._bytes += member.file_size
            if (self._folder / name).exists():  # some file systems ignore letter case
                raise ShapeError("another member of the archive has the same name")
            member.filename = name
            try:
                self._unpacked[name] = Path(self._archive.extract(member, self._folder))
            except NotImplementedError as error:
                raise ShapeError(f"its compression is not supported ({error}); unpack the archive first") from error
            except (*DAMAGE, ValueError) as error:
                (self._folder / name).unlink(missing_ok=True)
                raise ShapeError(f"damaged in the archive ({error})") from error
        return self._unpacked[name]


def gunzip(path: Path, target: IO[bytes]) -> None:
    """Write the content of a gzip file to `target`. Raises `ShapeError` if it is damaged or over the limit."""
    size = 0
    try:
        with gzip.open(path) as file:
            while chunk := file.read(2**20):
                size += len(chunk)
                check_bytes(size, _TOO_LARGE)
                target.write(chunk)
    except DAMAGE as error:
        raise ShapeError(f"damaged gzip, or cut short ({error})") from error


def _is_regular(member: zipfile.ZipInfo) -> bool:
    return not member.filename.endswith(("/", "\\")) and not stat.S_ISLNK(member.external_attr >> 16)


def _safe_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:  # macOS and Linux write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    steps = name.replace("\\", "/").replace(":", "_").split("/")
    return "/".join(step for step in steps if step.strip(". "))


def _is_hidden(name: str) -> bool:
    return not name or any(step.startswith(".") or step == "__MACOSX" for step in name.split("/"))
