"""The rule `train`. Every finished checkpoint is kept, so going back to an earlier setting trains nothing."""

import logging
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from shapeseek.datasets.listing import TRAIN
from shapeseek.encoder.tensors import is_sound
from shapeseek.retrievers.interface import FitOptions, family_of
from shapeseek.retrievers.specs import MethodSpec
from shapeseek.retrievers.targets import Targets
from shapeseek.storage.arrays import digest_arrays
from shapeseek.storage.atomic import copy_file
from shapeseek.storage.store import Store, read_store
from shapeseek.workflow.jobs.inputs import described, read_inputs

_log = logging.getLogger(__name__)


def train(
    checkpoint: Path,
    descriptors: list[Path],
    spec: MethodSpec,
    seed: int,
    device: str,
    code_version: str,
    targets: Path | None = None,
) -> None:
    """Run the first half of a fit on the training split, and copy its checkpoint to the rule's output.

    Snakemake deletes that output whenever a setting changes. So training writes into the folder `kept` beside the
    methods' folders, under a digest of all that it depends on. No rule owns that folder.
    """
    stores, known = [store.only(TRAIN) for store in read_inputs(descriptors)], None
    if targets:
        points = read_store(targets, "targets")
        stores[0] = stores[0].with_ids(points.ids)
        known = Targets(np.arange(len(points)), points.values, points.settings)
    weights = [store.settings["descriptor_settings"].get("weights_sha256", "") for store in stores]
    spec = spec.with_descriptors(lambda item: replace(item, weights=weights[spec.descriptors.index(item)]))
    kept = checkpoint.parents[1] / "kept" / f"{_task_digest(spec, stores, known, code_version)}-{checkpoint.name}"
    if is_sound(kept):
        _log.info("%s was trained with the same data, settings and code, so nothing is trained", kept)
    else:
        options = FitOptions(kept, targets=known, seed=seed, device=device, code_version=code_version)
        family_of(spec)(spec, {}, kept).learn(described(stores), options)
    copy_file(kept, checkpoint)


def _task_digest(spec: MethodSpec, stores: list[Store], targets: Targets | None, code_version: str) -> str:
    description = msgspec.json.encode([replace(spec, name=""), stores[0].labels.tolist(), code_version])
    return digest_arrays(description, *(store.values for store in stores), *([targets.points] if targets else []))[:16]
