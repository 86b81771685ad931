"""The record of one searchable thing in a collection."""

from dataclasses import dataclass


@dataclass(slots=True)
class Entry:
    """A whole file, or one of the distinct parts within a file. It is left out of the index if it has a `reason`."""

    name: str  # the file's, as users see it
    file: str  # relative to the collection's root, or absolute; empty for something that cannot be reached
    digest: str = ""  # of the file's content
    reason: str = ""
    label: str = ""
    row: int | None = None  # of its shape in the index; copies of one shape share a row
    part_number: int = 0  # 0 for the whole file, whose parts count from 1
    part_name: str = ""
    count: int = 1  # how many times the file places the part
    state: str = ""  # of the file when it was hashed; it is not stored in the catalogue

    @property
    def content(self) -> str:
        """The name under which its descriptions are kept. It does not depend on where the file lies."""
        return f"{self.digest}#{self.part_number}" if self.part_number else self.digest

    @property
    def title(self) -> str:
        """The file's name, with that of the part if this is one."""
        return f"{self.name} ({self.part_name})" if self.part_number else self.name

    def rank(self) -> tuple[int, int, int, str]:
        """The order among copies: whole files first, and then the shortest name, which is likeliest the original."""
        return self.part_number > 0, self.name.count("/"), len(self.name), self.name
