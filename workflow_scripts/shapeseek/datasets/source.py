"""Where a data set comes from."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Source:
    """Where to download a data set's archive, and what to take from it."""

    url: str = ""
    checksum: str = ""  # "algorithm:digits"
    inside: str = ""  # the folder within the archive that becomes the data set's folder
    by_hand: str = ""  # tells the user how to get a data set that has no URL
    file_digests: str = ""  # a list of its files' digests: the name of a built-in one, or a path

    def archive_beside(self, folder: Path) -> Path | None:
        """Where the user may put an archive that they fetched themselves, or None if the URL names no file."""
        name = PurePosixPath(urlsplit(self.url).path).name
        return folder.parent / name if name else None

    def instructions(self, folder: Path) -> str:
        """Sentences for an error message, which tell the user how to get the data set into `folder` by hand."""
        if not self.url:
            place = f"Put its files in {folder}, or set data_root to the folder that holds {folder.name}."
            return f"{self.by_hand} {place}".strip()
        what = f"its folder {self.inside}" if self.inside else "it"
        return f"Fetch {self.url} yourself and save it as {self.archive_beside(folder)}, or unpack {what} as {folder}."
