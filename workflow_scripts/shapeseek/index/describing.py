"""Computing whatever is not yet known of each content: its thumbnail and its descriptors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shapeseek.core.arrays import Array
from shapeseek.core.machine import RunOptions
from shapeseek.core.messages import with_progress
from shapeseek.core.workers import Failure, attempt, in_workers
from shapeseek.descriptors.definition import Descriptor, DescriptorSpec
from shapeseek.descriptors.describing import begin, check_weights, complete, device_for
from shapeseek.index.descriptions import Descriptions
from shapeseek.index.entry import Entry
from shapeseek.index.settings import IndexSettings
from shapeseek.index.sources import ShapeSource, shape_sources
from shapeseek.meshes.shape import Shape

_NO_SURFACE = "the method needs a surface, and this is a point cloud"


@dataclass(frozen=True)
class Describer:
    """Descriptors that are ready to be computed, by their keys, and the device on which a pretrained model runs."""

    descriptors: Mapping[str, Descriptor] = field(default_factory=dict)
    device: str = "cpu"

    @classmethod
    def of(cls, specs: Sequence[DescriptorSpec], settings: IndexSettings, device: str) -> "Describer":
        """For some descriptors of an index. It refuses a pretrained model that is not the index's own."""
        descriptors = {spec.key: settings.descriptor(spec) for spec in specs}
        for spec in specs:
            check_weights(descriptors[spec.key], spec.weights, "index")
        return cls(descriptors, device_for(descriptors.values(), device))

    def begin(self, shape: Shape, key: str) -> Array | Failure:
        """The share of one descriptor that a worker computes."""
        if self.descriptors[key].needs_surface and shape.is_cloud:
            return Failure(_NO_SURFACE)
        return attempt(begin, shape, self.descriptors[key], self.device)

    def complete(self, values: Array | Failure, key: str) -> Array | Failure:
        """The float32 descriptor, from what `begin` gave. It runs in the process that holds the device."""
        return values if isinstance(values, Failure) else attempt(complete, values, self.descriptors[key], self.device)


def describe_missing(
    entries: Sequence[Entry], root: Path, settings: IndexSettings, descriptions: Descriptions, run: RunOptions
) -> None:
    """Describe the surveyed entries that are not described yet, and give a reason to each that cannot be."""
    specs, keys = settings.descriptors, [*settings.descriptors, settings.picture_key]
    failures = {key: descriptions.failures(key) for key in keys}
    settled = {key: descriptions.known(key) | failures[key].keys() for key in keys}
    holders = {entry.content: entry for entry in entries if not entry.reason}
    lacking = {content: some for content in holders if (some := [key for key in keys if content not in settled[key]])}
    sources = shape_sources([holders[content] for content in lacking], root, descriptions)
    tasks = {source.entry.content: (source, lacking[source.entry.content]) for source in sources}
    needed = [spec for key, spec in specs.items() if any(key in some for some in lacking.values())]
    describer = Describer.of(needed, settings, run.device)
    results = in_workers(_describe, tasks, run.jobs, run.timeout, (describer, settings.up))
    for content, result in with_progress(results, len(tasks), "describing"):
        descriptions.files_read.add(holders[content].digest)
        for key, value in (dict.fromkeys(lacking[content], result) if isinstance(result, Failure) else result).items():
            if key in specs and not isinstance(value, bytes):
                value = describer.complete(value, key)
            if not isinstance(value, Failure):
                descriptions.add(content, key, value)
                continue
            failures[key][content] = value.reason
            if value.lasting:
                descriptions.add_failure(content, key, value.reason)
        descriptions.commit(when_due=True)
    descriptions.commit()
    # A point cloud is indexed if it has the first descriptor of the method for clouds, whichever others it lacks.
    essential = settings.for_clouds.descriptors[0].key
    for key in keys:
        for entry in entries if failures[key] else ():
            reason = failures[key].get(entry.content, "")
            entry.reason = entry.reason or ("" if key != essential and reason == _NO_SURFACE else reason)


def _describe(
    source: ShapeSource, keys: Sequence[str], describer: Describer, up: str | None
) -> dict[str, Array | bytes | Failure]:
    from shapeseek.geometry.thumbnail import thumbnail  # the compiled kernels load only where shapes are read

    shape = source()
    return {
        key: describer.begin(shape, key) if key in describer.descriptors else thumbnail(shape, up or "z")
        for key in keys
    }
