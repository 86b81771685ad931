"""Where a data set comes from."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Source:
    url: str = ""
    checksum: str = ""  # "algorithm:digits"
    inside: str = ""  # the archive's folder that becomes the data set's
    by_hand: str = ""  # what to do where there is no address

    def archive_beside(self, folder: Path) -> Path | None:
        """Where the user may put an archive that they fetched themselves."""
        name = PurePosixPath(urlsplit(self.url).path).name
        return folder.parent / name if name else None

    def instructions(self, folder: Path) -> str:
        if not self.url:
            place = f"Put its files in {folder}, or set data_root to the folder that holds {folder.name}."
            return f"{self.by_hand} {place}".strip()
        part = f"its folder {self.inside}" if self.inside else "it"
        return f"Fetch {self.url} yourself and save it as {self.archive_beside(folder)}, or unpack {part} as {folder}."
