"""Asking questions about the shapes of a collection: from the store if it knows the answer, and else on all cores."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from shapeseek.comparison.verdict_store import Finding, Key, VerdictStore
from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError, ShapeError
from shapeseek.core.machine import RunOptions
from shapeseek.core.messages import with_progress
from shapeseek.core.workers import Failure, attempt, in_workers
from shapeseek.meshes.shape import Shape

if TYPE_CHECKING:
    from shapeseek.comparison.surface import Surface

# What can be asked about a pair: is it the same shape, is it a copy of any kind, and how nearly does it agree?
Topic = Literal["same", "related", "near"]
_NO = Finding.of(None)
# Rough CPU seconds for one shape's share in a comparison, and for each of its faces. A gauge takes a quarter of that.
_SHAPE_SECONDS, _FACE_SECONDS = 0.008, 1e-5
_LITTLE_WORK = 3  # seconds; starting the workers would take about as long as they could save
_KEPT_FACES = 1_000_000  # the size of each process's cache of surfaces
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inquiry:
    """The items of a collection, which are identified by their positions, and what is known about them.

    `measures` has one `MEASURES` record for each content, whose unit overrides that of the shape. Each of the `sources`
    can be pickled, and returns the shape or raises `FileError`. A question that fails counts as answered with "no", but
    that answer is not stored. `tolerance` is extra slack, as a share of the diameter.
    """

    contents: Sequence[str]
    measures: Array
    sources: Sequence[Callable[[], Shape]]
    store: VerdictStore
    run: RunOptions
    tolerance: float = 0.0
    _failed: set[Key] = field(default_factory=set, repr=False)
    _surfaces: "_Surfaces" = field(default_factory=lambda: _Surfaces(), repr=False)

    def gauges(self, items: Iterable[int]) -> dict[int, Array]:
        """The gauge of each of these items, unless it is unknown and its shape cannot be read."""
        keys = {item: Key(self.contents[item], "", "gauge") for item in items}
        tasks = {item: (self._item(item),) for item, key in keys.items() if self._known(key) is None}
        for item, found in self._results(_gauge, tasks, self._seconds(list(tasks)) / 4, "gauging"):
            self._note(keys[item], found)
        return {item: found.numbers for item, key in keys.items() if (found := self.store.get(key))}

    def answer(self, topic: Topic, first: int, second: int) -> Finding | None:
        """How the item `second` relates to the item `first`, or None if that has not been asked yet."""
        return self._known(self._key(topic, first, second))

    def ask(self, topic: Topic, questions: Mapping[int, Sequence[int]]) -> None:
        """Compare each item with the items that are listed for it, in their order, until one answer is final."""
        order = sorted(questions, key=lambda item: questions[item][0])  # so that a worker can reuse its surfaces
        tasks = {item: (self._item(item), [self._item(row) for row in questions[item]], topic) for item in order}
        seconds = self._seconds([row for item in order for first in questions[item] for row in (first, item)])
        for item, found in self._results(_compare, tasks, seconds, "comparing"):
            answers = [found] * len(questions[item]) if isinstance(found, Failure) else found
            for first, answer in zip(questions[item], answers, strict=False):
                self._note(self._key(topic, first, item), answer)

    def _results(self, function: Callable, tasks: Mapping[int, tuple], seconds: float, doing: str) -> Iterable:
        results: Iterator
        if self.run.jobs == 1 or seconds < _LITTLE_WORK:
            results = ((item, attempt(function, *task, self._surfaces, self.tolerance)) for item, task in tasks.items())
        else:
            named, shared = {str(item): task for item, task in tasks.items()}, (_Surfaces(), self.tolerance)
            done = in_workers(function, named, self.run.jobs, self.run.timeout, shared)
            results = ((int(name), found) for name, found in done)
        return with_progress(results, len(tasks), doing)

    def _known(self, key: Key) -> Finding | None:
        return _NO if key in self._failed else self.store.get(key)

    def _note(self, key: Key, found: Finding | Failure) -> None:
        if isinstance(found, Failure):
            _log.warning("not compared: %s", found.reason)
            self._failed.add(key)
        else:
            self.store.add(key, found)

    def _key(self, topic: Topic, first: int, second: int) -> Key:
        units = self.measures["unit"]
        return Key.of(topic, self.contents[first], self.contents[second], (units[first], units[second]), self.tolerance)

    def _item(self, item: int) -> "_Item":
        unit = float(self.measures["unit"][item])
        return _Item(self.contents[item], None if np.isnan(unit) else unit, self.sources[item])

    def _seconds(self, items: Sequence[int]) -> float:
        sizes = np.maximum(self.measures["faces"][items], self.measures["vertices"][items])
        return float(_SHAPE_SECONDS * len(items) + _FACE_SECONDS * sizes.sum())


class _Item(NamedTuple):
    content: str
    unit: float | None
    source: Callable[[], Shape]


class _Surfaces:
    """The surfaces that one process has used last."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[str, float | None], Surface] = OrderedDict()
        self._faces = 0

    def of(self, item: _Item) -> "Surface":
        """The item's surface. Raises `ShapeError`, which names the file, if it cannot be read."""
        from shapeseek.comparison.surface import Surface  # the compiled kernels load only where shapes are read

        key = item.content, item.unit
        if key not in self._kept:
            try:
                self._kept[key] = Surface(replace(item.source(), unit=item.unit))
            except FileError as error:
                raise ShapeError(str(error)) from error
            self._faces += _weight(self._kept[key])
        self._kept.move_to_end(key)
        while self._faces > _KEPT_FACES and len(self._kept) > 2:
            self._faces -= _weight(self._kept.popitem(last=False)[1])
        return self._kept[key]


def _weight(surface: "Surface") -> int:
    """The share of the cache that a surface takes: its faces and vertices, and 2,000 for its sample points."""
    return len(surface.original.faces) + len(surface.original.vertices) + 2000


def _gauge(item: _Item, surfaces: _Surfaces, tolerance: float) -> Finding:
    return Finding("", surfaces.of(item).gauge)


def _compare(
    item: _Item, others: Sequence[_Item], topic: Topic, surfaces: _Surfaces, tolerance: float
) -> list[Finding | Failure]:
    own, answers = surfaces.of(item), list[Finding | Failure]()
    for other in others:
        answers.append(found := attempt(_finding, other, own, topic, surfaces, tolerance))
        if isinstance(found, Finding) and found.is_final:
            break
    return answers


def _finding(first: _Item, second: "Surface", topic: Topic, surfaces: _Surfaces, tolerance: float) -> Finding:
    from shapeseek.comparison.verdicts import near_miss, relate

    if topic == "near":
        return Finding.of(near_miss(surfaces.of(first), second, tolerance))
    return Finding.of(relate(surfaces.of(first), second, tolerance=tolerance, related=topic == "related"))
