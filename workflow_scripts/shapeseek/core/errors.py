"""Errors that the user can correct. They are shown as one message, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class UserError(Exception):
    """The input or the settings are at fault, and the message says how."""


class ShapeError(UserError):
    """A shape cannot be read or described. A caller that knows the shape's file adds its name to the message."""


class NoSurfaceError(ShapeError):
    """A point cloud reached a step that needs faces."""


class DeviceError(UserError):
    """The GPU has failed. No shape is to blame, so the work stops instead of leaving one out."""

    @classmethod
    def of(cls, error: Exception) -> "DeviceError":
        """From the error that a library raised."""
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        return cls(f"the GPU failed: {cause}. Free its memory and run again, or choose the device cpu")


class FileError(UserError):
    """The file or folder at `path` is at fault, and `cause` says how."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Around a block that reads a file: turn what is wrong with the file into a `FileError` that names it."""
    try:
        yield
    except (ShapeError, OSError, UnicodeDecodeError) as error:
        cause = 'not UTF-8 text; in a spreadsheet, save it as "CSV UTF-8"' if isinstance(error, UnicodeError) else error
        raise FileError(path, getattr(error, "strerror", None) or str(cause)) from error
