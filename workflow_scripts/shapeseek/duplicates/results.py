"""What a search for duplicates returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from shapeseek.geometry.measures import Size
from shapeseek.meshes.shape import Shape

REPRESENTATIVE, IDENTICAL, LINK, PART = "representative", "identical file", "link", "part"
KEEP, REDUNDANT = "keep", "redundant"


@dataclass(frozen=True)
class Member:
    """A file in a group of duplicates or in a near miss, or one part within such a file."""

    path: str
    relation: str  # to the first member; `duplicates.wording` explains each
    scale: float  # its size over the first member's
    size: Size
    file: Path = field(repr=False)
    part: str | None = None  # its name within the file, or None if the member is the whole file
    count: int = 1  # how many times the file places the part
    advice: str | None = None  # `KEEP`, `REDUNDANT` if a file to keep holds the same shape, or None
    shape: Callable[[], Shape] | None = field(default=None, repr=False, compare=False)  # it reads the member's shape

    @property
    def account(self) -> str:
        """The relation in words, with the factor if it is scaled."""
        return self.relation.replace("scaled", f"scaled ×{self.scale:g}")

    @property
    def place(self) -> str:
        """The path, and for a part its name and its count."""
        if self.part is None:
            return self.path
        return f"{self.path}: {self.part}" + (f" ×{self.count:,}" if self.count > 1 else "")

    def record(self) -> dict[str, object]:
        """The member as the command line gives it in JSON."""
        names = ("path", "relation", "scale", "size", "part", "count", "advice")
        return {name: getattr(self, name) for name in names} | {"size": vars(self.size)}


@dataclass(frozen=True)
class Group:
    """The files and the parts of assemblies that hold one shape, or related ones.

    `keep` is the path of the best file, which is the first member, or None if the shape has no file of its own. `why`
    gives the reason in either case.
    """

    members: list[Member]
    keep: str | None
    why: str

    @property
    def paths(self) -> list[str]:
        """The paths of the members that are whole files. If there is none, it holds only the first member's path.

        So an assembly is never listed beside another file as if one could replace the other.
        """
        return [member.path for member in self.members if member.part is None] or [self.members[0].path]

    def record(self) -> dict[str, object]:
        """The group as the command line gives it in JSON."""
        members = [member.record() for member in self.members]
        return {"paths": self.paths, "members": members, "keep": self.keep, "why": self.why}


@dataclass(frozen=True)
class NearMiss:
    """Two shapes that are easily taken for each other, but are not the same."""

    members: tuple[Member, Member]
    deviation: float  # the largest distance between the two once they are aligned, in the units of the first one's size
    differences: list[str]  # in words, from the first to the second

    def record(self) -> dict[str, object]:
        """The near miss as the command line gives it in JSON."""
        members = [member.record() for member in self.members]
        return {"members": members, "deviation": self.deviation, "differences": self.differences}
