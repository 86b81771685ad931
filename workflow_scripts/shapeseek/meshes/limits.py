"""Limits on the size of an input. Each is checked before the memory that it protects is allocated."""

from shapeseek.core.errors import ShapeError

MOST_BYTES = 4 * 2**30  # of a file, and of what an archive unpacks to
MOST_FACES = 50_000_000  # with every instance counted; also the most points in a cloud
MOST_PLACEMENTS = 2_000_000  # of the nodes of a scene, with every instance counted
MOST_MEMBERS = 10_000  # models in an archive


def check_bytes(count: int, what: str = "larger than") -> None:
    """Raise `ShapeError` if `count` exceeds `MOST_BYTES`. The message starts with `what`."""
    if count > MOST_BYTES:
        raise ShapeError(f"{what} the limit of {MOST_BYTES:,} bytes")


def check_faces(count: int, what: str = "faces") -> None:
    """Raise `ShapeError` if `count` exceeds `MOST_FACES`. `what` names the things that were counted."""
    if count > MOST_FACES:
        raise ShapeError(f"more {what} than the limit of {MOST_FACES:,}")


def check_placements(count: int) -> None:
    """Raise `ShapeError` if `count` exceeds `MOST_PLACEMENTS`."""
    if count > MOST_PLACEMENTS:
        raise ShapeError(f"it places more objects than the limit of {MOST_PLACEMENTS:,}")


def check_members(count: int) -> None:
    """Raise `ShapeError` if `count` exceeds `MOST_MEMBERS`."""
    if count > MOST_MEMBERS:
        raise ShapeError(f"more models in one archive than the limit of {MOST_MEMBERS:,}")


class FaceBudget:
    """Counts the faces of a file's meshes one by one, so that together they stay within `MOST_FACES`."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, faces: int, vertices: int = 0) -> None:
        """Count one more mesh. Three vertices count as a face, if that makes more."""
        self._spent += max(faces, vertices // 3)
        check_faces(self._spent)
