"""Errors that the user can correct. They are shown as one message, without a traceback."""

from pathlib import Path


class UserError(Exception):
    """The input or the settings are at fault, and the message says how."""


class ShapeError(UserError):
    """A shape cannot be read or described. A caller that knows the shape's file adds its name to the message."""


class NoSurfaceError(ShapeError):
    """A point cloud reached a step that needs faces."""


class FileError(UserError):
    """The file or folder at `path` is at fault, and `cause` says how."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"
