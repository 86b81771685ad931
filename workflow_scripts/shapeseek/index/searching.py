"""An open index."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from shapeseek.core.errors import FileError, UserError
from shapeseek.index.answers import Answer, Match
from shapeseek.index.catalogue import Catalogue
from shapeseek.index.closeness import Closeness
from shapeseek.index.contents import identify
from shapeseek.index.descriptions import read_pictures
from shapeseek.index.folder import DESCRIPTIONS, Manifest, check_part, read_manifest
from shapeseek.index.model import Model, Probe
from shapeseek.index.settings import Settings
from shapeseek.geometry.measures import UNITS, Size

if TYPE_CHECKING:
    from shapeseek.index.options import Options
    from shapeseek.index.probing import Prober
    from shapeseek.meshes.objects import ShapeLike

StrPath = str | os.PathLike[str]


class Index:
    """It answers from the index as it was when opened, or last updated through this object."""

    def __init__(
        self, path: StrPath, *, model: StrPath | None = None, device: str = "auto", jobs: int | None = None
    ) -> None:
        """`model` is a folder with the pretrained model, if it is not where it was when the index was made."""
        self.path, self._model_folder, self._device, self._jobs = Path(path).expanduser(), model, device, jobs
        self._open()

    @classmethod
    def build(
        cls,
        shapes: "StrPath | Mapping[str, ShapeLike] | Iterable[ShapeLike]",
        path: StrPath,
        **options: "Unpack[Options]",
    ) -> "Index":
        """Make the index at `path`, or bring it up to date, from a folder or from shapes with or without names."""
        from shapeseek.index.writing import index_folder, index_shapes

        if isinstance(shapes, str | os.PathLike):
            index_folder(Path(shapes).expanduser(), Path(path).expanduser(), options)
        else:
            index_shapes(shapes, Path(path).expanduser(), options)
        return cls(path, device=options.get("device") or "auto", jobs=options.get("jobs"))

    def update(
        self, add: "Mapping[str, ShapeLike] | None" = None, remove: Collection[str] = (), **options: "Unpack[Options]"
    ) -> None:
        """Read what is new or changed. `add` and `remove` are for an index that was not made from a folder."""
        from shapeseek.index.writing import index_folder, index_shapes

        if self.manifest["folder"] is None:
            index_shapes(add or {}, self.path, options, [remove] if isinstance(remove, str) else remove)
        elif add or remove:
            raise UserError(f"this index follows {self.root}: add or remove files there, and then update it")
        else:
            index_folder(self.root, self.path, options)
        self._open()

    def query(
        self, shape: "ShapeLike", k: int = 10, *, size_within: float | None = None, units: str | None = None
    ) -> Answer:
        """The k nearest shapes. With `size_within` = 0.1, their longest side is within 10% of the query's."""
        answer = self.query_many([shape], k, size_within=size_within, units=units)[0]
        if answer.error:
            raise FileError(answer.query, answer.error)
        return answer

    def query_many(
        self,
        shapes: "Iterable[ShapeLike]",
        k: int = 10,
        *,
        size_within: float | None = None,
        units: str | None = None,
        pictures: bool = False,
    ) -> list[Answer]:
        """An answer for each. That of a shape that cannot be read has an `error`, and no matches."""
        if k < 1 or not (size_within or 0) >= 0 or units not in (None, *UNITS):
            raise UserError(f"k must be at least 1, size_within at least 0, and units one of {', '.join(UNITS)}")
        items, answers, outsiders = list(shapes), {}, {}
        names = [
            os.fspath(item) if isinstance(item, str | os.PathLike) else f"shape {at}" for at, item in enumerate(items)
        ]
        for at, item in enumerate(items):
            try:
                copies = (
                    self.catalogue.of_digest(identify(Path(item))[1]) if isinstance(item, str | os.PathLike) else []
                )
            except FileError as error:
                answers[at] = Answer(names[at], error=error.cause)
                continue
            if copies and units is None:
                own = next((entry for entry in copies if _is_same_file(self.root / entry.file, names[at])), copies[0])
                answer = self.answer(names[at], self.model.member(int(own.row or 0)), k, size_within, own.name)
                answers[at] = replace(answer, picture=self._pictures([own.digest])[0] if pictures else None)
            else:
                outsiders[at] = item
        for at, probed in self._prober.all(outsiders, units, pictures) if outsiders else ():
            if isinstance(probed, tuple):
                answers[at] = replace(self.answer(names[at], probed[0], k, size_within), picture=probed[1])
            else:
                answers[at] = Answer(names[at], error=probed.reason)
        return [answers[at] for at in range(len(items))]

    def answer(self, name: str, probe: Probe, k: int, size_within: float | None, preferred: str = "") -> Answer:
        matches = [self.match(*found, preferred) for found in self.model.search(probe, k, size_within)]
        return Answer(name, matches, Size.of(probe.measures))

    def match(self, row: int, distance: float, closeness: Closeness, preferred: str = "") -> Match:
        first, *others = sorted(self.catalogue.of_row(row), key=lambda entry: entry.name != preferred)
        size, copies = Size.of(self.model.measures[row]), tuple(entry.name for entry in others)
        return Match(first.name, distance, closeness, size, copies, first.label or None, row)

    def pictures(self, ids: Iterable[int]) -> list[bytes | None]:
        """A PNG thumbnail of each of these shapes."""
        return self._pictures([self.catalogue.of_row(row)[0].digest for row in ids])

    def __len__(self) -> int:
        """The number of different shapes."""
        return len(self.model)

    @property
    def method(self) -> str:
        return str(self.settings.blueprint["method"])

    @property
    def edition(self) -> str:
        """Changes whenever the shapes' numbers or pictures may have."""
        return f"{self.model.fitted.folder.name}-{self.settings.picture_key}"

    @property
    def left_out(self) -> dict[str, str]:
        """The files that are not in the index, and why."""
        return {entry.name: entry.reason for entry in self.catalogue.left_out()}

    @cached_property
    def root(self) -> Path:
        """The collection's folder. If it has moved together with the index, it is found there."""
        if self.manifest["folder"] is None:
            return self.path
        places = [self.manifest["folder_from_index"], self.manifest["folder"]]
        folders = [Path(os.path.normpath(self.path.resolve() / place)) for place in places if place]
        files = [entry.file for entry in self.catalogue.named("", 8)]
        return next((item for item in folders if any((item / file).exists() for file in files)), folders[-1])

    def _open(self) -> None:
        manifest = read_manifest(self.path)
        try:
            self._load(manifest)
        except (FileError, OSError):
            if (newer := read_manifest(self.path)) == manifest:
                raise
            self._load(newer)  # a writer replaced the parts just then

    def _load(self, manifest: Manifest) -> None:
        if not manifest["parts"]:
            raise FileError(self.path, "this index was never finished; run `shapeseek index` again to go on with it")
        for part in manifest["parts"].values():
            check_part(self.path, part)
        self.manifest, self.settings = manifest, Settings.of(manifest["settings"])
        self.catalogue = Catalogue(self.path / manifest["parts"]["catalogue"]["folder"])
        self.model = Model(self.path, manifest["parts"]["model"])
        for name in ("root", "_prober"):
            vars(self).pop(name, None)

    def _pictures(self, digests: list[str]) -> list[bytes | None]:
        found = read_pictures(self.path / DESCRIPTIONS, self.settings.picture_key, digests)
        return [found.get(digest) for digest in digests]

    @cached_property
    def _prober(self) -> "Prober":
        from shapeseek.index.describing import Effort
        from shapeseek.index.probing import Prober
        from shapeseek.core.machine import cores

        settings = replace(self.settings, model=os.fspath(self._model_folder or self.settings.model))
        return Prober(self.model, settings, Effort(self._jobs or cores(), device=self._device))


def _is_same_file(first: Path, second: Any) -> bool:
    return first.exists() and first.samefile(second)
