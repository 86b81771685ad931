"""Limits on the size of an input. Each is checked before the memory that it protects is allocated."""

from shapeseek.core.errors import ShapeError

MOST_BYTES = 4 * 2**30  # of a file, and of what an archive unpacks to
MOST_FACES = 50_000_000  # with every instance counted; also the most points in a cloud


def check_bytes(count: int, what: str = "larger than") -> None:
    """Raise `ShapeError` if `count` exceeds `MOST_BYTES`. The message starts with `what`."""
    if count > MOST_BYTES:
        raise ShapeError(f"{what} the limit of {MOST_BYTES:,} bytes")


def check_faces(count: int, what: str = "faces") -> None:
    """Raise `ShapeError` if `count` exceeds `MOST_FACES`. `what` names the things that were counted."""
    if count > MOST_FACES:
        raise ShapeError(f"more {what} than the limit of {MOST_FACES:,}")
