"""An open index."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import msgspec

from shapeseek.core.arguments import StrPath, choice, items, number, user_path, whole_number
from shapeseek.core.errors import FileError, UserError
from shapeseek.core.machine import RunOptions
from shapeseek.core.units import UNITS
from shapeseek.geometry.measures import Size
from shapeseek.index.answers import Answer, Match
from shapeseek.index.catalogue import Catalogue
from shapeseek.index.contents import identify
from shapeseek.index.descriptions import read_pictures
from shapeseek.index.manifest import DESCRIPTIONS, Manifest, how_to_rebuild, read_manifest
from shapeseek.index.model import Hit, Model, Query

if TYPE_CHECKING:
    from shapeseek.index.options import Options
    from shapeseek.meshes.objects import ShapeLike


class Index:
    """A searchable collection. It answers from the index as it was when opened, or last updated through this object.

    `model` is a folder with the pretrained model, if that is not where it was when the index was made.
    """

    def __init__(
        self, path: StrPath, *, model: StrPath | None = None, device: str = "auto", jobs: int | None = None
    ) -> None:
        self.path, self._run = user_path(path, "the index"), RunOptions.checked(jobs, device=device)
        self._model_folder = str(user_path(model, "model")) if model else ""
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
            index_folder(user_path(shapes), user_path(path, "the index"), options)
        else:
            index_shapes(shapes, user_path(path, "the index"), options)
        return cls(path, device=options.get("device") or "auto", jobs=options.get("jobs"))

    def update(
        self, add: "Mapping[str, ShapeLike] | None" = None, remove: Collection[str] = (), **options: "Unpack[Options]"
    ) -> None:
        """Read what is new or changed. `add` and `remove` are for an index that was not made from a folder."""
        from shapeseek.index.writing import index_folder, index_shapes

        if not isinstance(add, Mapping | None):
            raise UserError("add must be a mapping of names to shapes")
        removed = items(() if remove is None else remove, "remove")
        if self.manifest.folder is None:
            index_shapes(add or {}, self.path, options, removed)
        elif add or removed:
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
        """An answer for each shape. That of a shape that cannot be read has an `error`, and no matches."""
        k, units = whole_number(k, "k"), None if units is None else choice(units, UNITS, "unit")
        size_within = None if size_within is None else number(size_within, "size_within")
        names, answers, new = [], {}, {}
        for at, item in enumerate(items(shapes, "shapes")):
            file = user_path(item) if isinstance(item, str | os.PathLike) else None
            names.append(os.fsdecode(item) if isinstance(item, str | os.PathLike) else f"shape {at}")
            try:
                copies = self.catalogue.of_digest(identify(file)[1]) if file else []
            except FileError as error:
                answers[at] = Answer(names[at], error=error.cause)
                continue
            if file and copies and units is None:
                own = next((entry for entry in copies if _is_same_file(self.root / entry.file, file)), copies[0])
                answer = self.answer(names[at], self.model.indexed_query(own.row or 0), k, size_within, own.name)
                answers[at] = replace(answer, picture=self._pictures([own.content])[0] if pictures else None)
            else:
                new[at] = item
        if new:
            from shapeseek.index.queries import encode_queries

            for at, found in encode_queries(new, self.model, self.settings, self._run, units, pictures):
                if isinstance(found, tuple):
                    answers[at] = replace(self.answer(names[at], found[0], k, size_within), picture=found[1])
                else:
                    answers[at] = Answer(names[at], error=found.reason)
        return [answers[at] for at in range(len(names))]

    def answer(self, name: str, query: Query, k: int, size_within: float | None, preferred: str = "") -> Answer:
        """The answer to an encoded query. Among the copies of a match, the file named `preferred` is shown first."""
        matches = [self._match(hit, preferred) for hit in self.model.search(query, k, size_within)]
        return Answer(name, matches, Size.of(query.measures))

    def pictures(self, ids: Iterable[int]) -> list[bytes | None]:
        """A PNG thumbnail for each of these `Match.id`, or None where the index has none."""
        rows = [whole_number(row, "an id", 0, len(self) - 1) for row in items(ids, "ids")]
        return self._pictures([self.catalogue.of_row(row)[0].content for row in rows])

    def __len__(self) -> int:
        """The number of different shapes."""
        return len(self.model)

    @property
    def method(self) -> str:
        """The name of the method that ranks the shapes."""
        return self.settings.for_meshes.name

    @property
    def edition(self) -> str:
        """A text that changes whenever the shapes' numbers or pictures may have changed."""
        return f"{self.manifest.sections['model'].folder}-{self.settings.picture_key}"

    @property
    def left_out(self) -> dict[str, str]:
        """The files that are not in the index, and why."""
        return {entry.name: entry.reason for entry in self.catalogue.left_out()}

    @cached_property
    def root(self) -> Path:
        """The collection's folder. If it has moved together with the index, it is found there."""
        if self.manifest.folder is None:
            return self.path
        places = [self.manifest.folder_from_index, self.manifest.folder]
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
            self._load(newer)  # a writer replaced the sections just then

    def _load(self, manifest: Manifest) -> None:
        if not manifest.sections:
            raise FileError(self.path, f"this index was never finished; to go on with it, {how_to_rebuild(self.path)}")
        for section in manifest.sections.values():
            section.check(self.path)
        self.manifest = manifest
        self.settings = msgspec.structs.replace(manifest.settings, model=self._model_folder or manifest.settings.model)
        self.catalogue = Catalogue(self.path / manifest.sections["catalogue"].folder)
        self.model = Model.load(self.path, manifest)
        vars(self).pop("root", None)

    def _match(self, hit: Hit, preferred: str) -> Match:
        first, *others = sorted(self.catalogue.of_row(hit.row), key=lambda entry: entry.name != preferred)
        size, copies = Size.of(self.model.sizes.measures[hit.row]), tuple(entry.name for entry in others)
        return Match(first.name, hit.distance, hit.closeness, size, copies, first.label or None, hit.row)

    def _pictures(self, contents: list[str]) -> list[bytes | None]:
        found = read_pictures(self.path / DESCRIPTIONS, self.settings.picture_key, contents)
        return [found.get(content) for content in contents]


def _is_same_file(first: Path, second: Path) -> bool:
    return first.exists() and first.samefile(second)
