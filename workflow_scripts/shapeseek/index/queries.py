"""Encoding query shapes that the index does not hold byte for byte. Only these load the heavy libraries."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from shapeseek.core.arguments import user_path
from shapeseek.core.arrays import Array
from shapeseek.core.machine import RunOptions
from shapeseek.core.messages import with_progress
from shapeseek.core.workers import Failure, attempt, in_workers
from shapeseek.descriptors.definition import DescriptorSpec
from shapeseek.geometry.measures import with_units
from shapeseek.index.contents import link_root
from shapeseek.index.describing import Describer
from shapeseek.index.model import Model, Query
from shapeseek.index.settings import SHELLS, IndexSettings
from shapeseek.index.verifying import Verification, Verifier

if TYPE_CHECKING:
    from shapeseek.meshes.objects import ShapeLike

_IN_WORKERS = 24  # files; fewer are described in less time than the workers take to start


@dataclass(frozen=True)
class _Request:
    """All that reading a query needs to know of the index. Each worker gets one copy."""

    settings: IndexSettings
    verifier: Verifier
    descriptors: list[DescriptorSpec]
    of_clouds: bool
    device: str
    units: str | None
    pictures: bool


@dataclass(frozen=True)
class _Description:
    """A query shape after a worker's share of the work."""

    verification: Verification
    picture: bytes | None
    row: int | None  # of a copy in the index; the query then needs no descriptors
    describer: Describer = field(default_factory=Describer)
    begun: dict[str, Array | Failure] = field(default_factory=dict)


@dataclass(frozen=True)
class Encoded:
    """A query that is ready for the search, with its thumbnail if one is wanted."""

    query: Query
    verification: Verification
    picture: bytes | None


def encode_queries(
    shapes: "Mapping[int, ShapeLike]",
    model: Model,
    verifier: Verifier,
    settings: IndexSettings,
    run: RunOptions,
    units: str | None,
    pictures: bool,
) -> Iterator[tuple[int, Encoded | Failure]]:
    """The number of each shape, in any order, with its query."""
    request = _Request(settings, verifier, model.descriptors, model.of_clouds, run.device, units, pictures)
    files = {str(at): (user_path(item),) for at, item in shapes.items() if isinstance(item, str | os.PathLike)}
    files = files if len(files) >= _IN_WORKERS and run.jobs > 1 else {}
    results = in_workers(_describe, files, run.jobs, run.timeout, (request,) if files else ())
    for name, result in with_progress(results, len(files), "describing"):
        yield int(name), attempt(_encode, result, model)
    for at, item in shapes.items():
        if str(at) not in files:
            yield at, attempt(_encode, attempt(_describe, item, request), model)


def _describe(item: "ShapeLike", request: _Request) -> _Description:
    from shapeseek.geometry.measuring import measure  # the compiled kernels load only where shapes are read
    from shapeseek.geometry.thumbnail import thumbnail
    from shapeseek.meshes.objects import shape_of
    from shapeseek.meshes.reading import read_shape

    path, settings = user_path(item) if isinstance(item, str | os.PathLike) else None, request.settings
    shape = read_shape(path, link_root(path, request.verifier.root)) if path else shape_of(item)
    measures = with_units(measure(shape), request.units or settings.units)
    picture = thumbnail(shape, settings.up or "z") if request.pictures else None
    verification = Verification.of(shape, measures)
    if (row := request.verifier.find_stand_in(verification)) is not None:
        return _Description(verification, picture, row)
    specs = request.descriptors if shape.is_cloud == request.of_clouds else [SHELLS]
    describer = Describer.of(specs, settings, request.device)
    begun = {key: describer.begin(shape, key) for key in describer.descriptors}
    return _Description(verification, picture, None, describer, begun)


def _encode(found: _Description | Failure, model: Model) -> Encoded | Failure:
    if isinstance(found, Failure):
        return found
    known = found.verification
    if found.row is not None:
        return Encoded(model.indexed_query(found.row, known.measures), known, found.picture)
    descriptors = {}
    for key, begun in found.begun.items():
        if isinstance(values := found.describer.complete(begun, key), Failure):
            return values
        descriptors[key] = values
    return Encoded(model.new_query(known.measures, descriptors), known, found.picture)
