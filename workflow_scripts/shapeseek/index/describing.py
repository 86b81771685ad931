"""Learning whatever is not yet known of each content: its measures, its picture and its descriptors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shapeseek.descriptors.describing import Call, begin, complete, device_for, prepare
from shapeseek.core.workers import Failure, attempt, in_workers
from shapeseek.core.errors import UserError
from shapeseek.index.collection import Entry
from shapeseek.index.contents import is_unchanged
from shapeseek.index.descriptions import MEASURES_KEY, Descriptions
from shapeseek.index.settings import Settings
from shapeseek.core.messages import with_progress

Facts = dict[str, Any]  # by key: an array, a picture's bytes, or a `Failure`
_NO_SURFACE = "the method needs a surface, and this is a point cloud"


@dataclass(frozen=True)
class Effort:
    jobs: int
    timeout: float = 600.0
    device: str = "auto"


def describe_missing(
    entries: Sequence[Entry], root: Path, settings: Settings | None, descriptions: Descriptions, effort: Effort
) -> int:
    """Give a reason to each entry that cannot be described, and return how many contents were read.

    Without `settings`, only the measures are taken.
    """
    calls = settings.keyed_calls() if settings else {}
    keys = [MEASURES_KEY, *calls, *([settings.picture_key] if settings else [])]
    failures = {key: descriptions.failures(key) for key in keys}
    settled = {key: descriptions.known(key) | failures[key].keys() for key in keys}
    holders = {entry.digest: entry for entry in reversed(entries) if not entry.reason and entry.state}
    missing = {
        digest: lacking
        for digest in holders
        if digest not in failures[MEASURES_KEY] and (lacking := [key for key in keys if digest not in settled[key]])
    }
    needed = [call for key, call in calls.items() if any(key in lacking for lacking in missing.values())]
    device = device_for(needed, effort.device)
    if settings:
        check_weights(needed, settings)
    tasks = {digest: (root / holders[digest].file, lacking, calls, device) for digest, lacking in missing.items()}
    results = in_workers(describe_file, tasks, effort.jobs, effort.timeout)
    for digest, result in with_progress(results, len(tasks), "describing"):
        if not is_unchanged(tasks[digest][0], holders[digest].state):
            result = Failure("it changed while it was being read", lasting=False)
        for key, fact in completed(result, calls, device).items():
            if not isinstance(fact, Failure):
                descriptions.add(digest, key, fact)
                continue
            failures[key][digest] = fact.reason
            if fact.lasting:
                descriptions.add_failure(digest, key, fact.reason)
        descriptions.commit(when_due=True)
    descriptions.commit()
    optional = settings.optional_keys() if settings else set()
    for key in keys:
        for entry in entries if failures[key] else ():
            reason = failures[key].get(entry.digest, "")
            entry.reason = entry.reason or ("" if key in optional and reason == _NO_SURFACE else reason)
    return len(tasks)


def check_weights(calls: Sequence[Call], settings: Settings) -> None:
    for call in calls:
        if prepare(call).get("weights_sha256", settings.weights) != settings.weights:
            raise UserError(
                f"the weights in {call['settings']['model']} are not those that the index was made with; "
                "name the right ones with --model, or give --model to `shapeseek index` to describe every file anew"
            )


def describe_file(path: Path, keys: Sequence[str], calls: Mapping[str, Call], device: str) -> Facts:
    from shapeseek.meshes.reading import read_shape  # the compiled kernels load only where shapes are read

    return describe_shape(read_shape(path), keys, calls, device)


def describe_shape(shape: Any, keys: Sequence[str], calls: Mapping[str, Call], device: str) -> Facts:
    from shapeseek.geometry.measuring import measure
    from shapeseek.geometry.thumbnail import thumbnail

    facts: Facts = {}
    for key in keys:
        if key == MEASURES_KEY:
            facts[key] = measure(shape)
        elif key not in calls:
            facts[key] = thumbnail(shape, up=key[-1])
        elif calls[key]["needs_surface"] and shape.is_cloud:
            facts[key] = Failure(_NO_SURFACE)
        else:
            facts[key] = attempt(begin, shape, calls[key], device)
    return facts


def completed(result: Facts | Failure, calls: Mapping[str, Call], device: str) -> Facts:
    if isinstance(result, Failure):
        return {MEASURES_KEY: result}
    return {
        key: attempt(complete, fact, calls[key], device) if key in calls and not isinstance(fact, Failure) else fact
        for key, fact in result.items()
    }
