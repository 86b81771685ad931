"""An open index."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import msgspec

from shapeseek.comparison.relations import SAME
from shapeseek.core.arguments import StrPath, choice, items, number, user_path, whole_number
from shapeseek.core.errors import FileError, UserError
from shapeseek.core.machine import RunOptions
from shapeseek.core.units import UNITS
from shapeseek.geometry.measures import Size
from shapeseek.index.answers import Answer, Match, ordered
from shapeseek.index.catalogue import Catalogue
from shapeseek.index.contents import identify, link_root
from shapeseek.index.descriptions import read_values
from shapeseek.index.entry import Entry
from shapeseek.index.manifest import DESCRIPTIONS, Manifest, how_to_rebuild, read_manifest
from shapeseek.index.model import Model, Query
from shapeseek.index.verifying import Verification, Verifier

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
                copies = self.catalogue.of_digest(identify(file, link_root(file, self.root))[1]) if file else []
            except FileError as error:
                answers[at] = Answer(names[at], error=error.cause)
                continue
            if file and copies and units is None:
                own = next((entry for entry in copies if _is_same_file(self.root / entry.file, file)), copies[0])
                picture = self.pictures([own.row or 0])[0] if pictures else None
                answer = self.neighbours(own.row or 0, k, size_within, own)
                answers[at] = replace(answer, query=names[at], picture=picture)
            else:
                new[at] = item
        if new:
            from shapeseek.index.queries import Encoded, encode_queries

            for at, found in encode_queries(new, self.model, self.verifier, self.settings, self._run, units, pictures):
                if isinstance(found, Encoded):
                    answer = self._answer(names[at], found.query, found.verification, k, size_within)
                    answers[at] = replace(answer, picture=found.picture)
                else:
                    answers[at] = Answer(names[at], error=found.reason)
        return [answers[at] for at in range(len(names))]

    def neighbours(self, row: int, k: int, size_within: float | None = None, file: Entry | None = None) -> Answer:
        """The answer to a query by an indexed shape. Among the files that hold the shape, `file` is shown first."""
        query = self.model.indexed_query(row)
        known = Verification(query.measures, row=row, relations={row: SAME})
        name = file.name if file else self.catalogue.of_row(row)[0].title
        return self._answer(name, query, known, k, size_within)

    def pictures(self, ids: Iterable[int]) -> list[bytes | None]:
        """A PNG thumbnail for each of these `Match.id`, or None where the index has none."""
        rows = [whole_number(row, "an id", 0, len(self) - 1) for row in items(ids, "ids")]
        contents = [[entry.content for entry in self.catalogue.of_row(row)] for row in rows]  # one copy has a picture
        found = read_values(self.path / DESCRIPTIONS, self.settings.picture_key, chain.from_iterable(contents))
        return [next((found[content] for content in copies if content in found), None) for copies in contents]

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
        """The files and the parts that are not in the index, and why."""
        return {entry.title: entry.reason for entry in self.catalogue.left_out()}

    @cached_property
    def root(self) -> Path:
        """The collection's folder. If it has moved together with the index, it is found there."""
        if self.manifest.folder is None:
            return self.path
        places = [self.manifest.folder_from_index, self.manifest.folder]
        folders = [Path(os.path.normpath(self.path.resolve() / place)) for place in places if place]
        files = [entry.file for entry in self.catalogue.named("", 8)]
        return next((item for item in folders if any((item / file).exists() for file in files)), folders[-1])

    @property
    def verifier(self) -> Verifier:
        """What compares a query with the indexed shapes."""
        return Verifier(self.path, self.root, self.catalogue, self.model.sizes.measures)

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

    def _answer(self, name: str, query: Query, known: Verification, k: int, size_within: float | None) -> Answer:
        """The verified answer to an encoded query. Among the copies of a match, the file `name` is shown first."""
        allowed = None if size_within is None else self.model.sizes.within(query.measures, size_within)
        hits = self.model.search(query, k, allowed)
        self.verifier.find_related(known, [hit.row for hit in hits], allowed)
        relations = {row: words for row, words in known.relations.items() if allowed is None or allowed[row]}
        matches = []
        for hit in ordered(hits, relations, k):
            entries = sorted(self.catalogue.of_row(hit.row), key=lambda entry: entry.title != name)
            matches.append(Match.of(entries, Size.of(self.model.sizes.measures[hit.row]), hit, relations.get(hit.row)))
        unverified = tuple(self.catalogue.of_row(row)[0].name for row in known.unreachable if row not in relations)
        return Answer(name, matches, Size.of(query.measures), unverified=unverified)


def _is_same_file(first: Path, second: Path) -> bool:
    return first.exists() and first.samefile(second)
