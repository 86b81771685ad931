"""Writing files atomically, so that a reader never sees a half-written one."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shapeseek.core.errors import FileError


def is_temporary(name: str) -> bool:
    """Whether this is the name of a temporary file of `replacing`. A process that is killed leaves those behind."""
    return re.match(r"\.[0-9a-f]{12}\.part", name) is not None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`, and move that file to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}.part{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        if error.filename and Path(error.filename) != temporary:
            raise
        raise FileError(path, f"cannot be written: {error.strerror or error}") from error
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write text atomically as UTF-8, without translating its line endings."""
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def copy_file(source: Path, path: Path) -> None:
    """Copy the content of `source` to `path` atomically."""
    with replacing(path) as temporary:
        shutil.copyfile(source, temporary)
