"""From a shape that is not byte for byte in the index to its probe. Only this loads the heavy libraries."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from shapeseek.descriptors.describing import device_for
from shapeseek.core.workers import Failure, attempt, in_workers
from shapeseek.index.blueprint import check_functions
from shapeseek.index.describing import Effort, Facts, check_weights, completed, describe_file, describe_shape
from shapeseek.index.descriptions import MEASURES_KEY
from shapeseek.index.model import Model, Probe
from shapeseek.index.settings import Settings
from shapeseek.geometry.measures import with_units
from shapeseek.core.messages import with_progress

_IN_WORKERS = 24  # files; fewer are described before the workers could start

Probed = tuple[Probe, bytes | None] | Failure  # with the query's picture


class Prober:
    def __init__(self, model: Model, settings: Settings, effort: Effort) -> None:
        check_functions(settings.blueprint)
        self._model, self._settings, self._effort = model, settings, effort
        self._calls = settings.keyed_calls()

    def all(self, items: Mapping[int, Any], units: str | None, pictures: bool) -> Iterator[tuple[int, Probed]]:
        keys = [MEASURES_KEY, *[self._settings.picture_key] * pictures]
        files = {str(at): Path(item) for at, item in items.items() if isinstance(item, str | os.PathLike)}
        if len(files) < _IN_WORKERS or self._effort.jobs == 1:
            files = {}
        tasks = {at: (file, [*keys, *self._calls], self._calls, self._device) for at, file in files.items()}
        results = in_workers(describe_file, tasks, self._effort.jobs, self._effort.timeout)
        for name, result in with_progress(results, len(tasks), "describing"):
            yield int(name), self._probed(completed(result, self._calls, self._device), units)
        for at, item in items.items():
            if str(at) not in files:
                yield at, attempt(self._one, item, keys, units)

    def _one(self, item: Any, keys: list[str], units: str | None) -> Probed:
        from shapeseek.meshes.objects import shape_of
        from shapeseek.meshes.reading import read_shape

        shape = read_shape(Path(item)) if isinstance(item, str | os.PathLike) else shape_of(item)
        facts = describe_shape(shape, keys, {}, "cpu")
        if self._model.recognised(facts[MEASURES_KEY]) is None:
            keys = [self._settings.key(name) for name in self._model.needs(facts[MEASURES_KEY])]
            device = self._device if any(self._calls[key]["prepare"] for key in keys) else "cpu"
            facts |= completed(describe_shape(shape, keys, self._calls, device), self._calls, device)
        return self._probed(facts, units)

    def _probed(self, facts: Facts, units: str | None) -> Probed:
        if isinstance(facts[MEASURES_KEY], Failure):
            return facts[MEASURES_KEY]
        measures = with_units(facts[MEASURES_KEY], units or self._settings.units)
        probe = self._model.recognised(measures)
        if probe is None:
            descriptors = {name: facts[self._settings.key(name)] for name in self._model.needs(measures)}
            if failure := next((item for item in descriptors.values() if isinstance(item, Failure)), None):
                return failure
            probe = self._model.outsider(measures, descriptors)
        return probe, facts.get(self._settings.picture_key)

    @cached_property
    def _device(self) -> str:
        """Where the pretrained model runs, once it is known to be the index's own."""
        check_weights(list(self._calls.values()), self._settings)
        return device_for(list(self._calls.values()), self._effort.device)
