"""The migration of indexes of format 1. One is read as it lies, and its first update rewrites it as format 2.

Format 1 kept all arrays in one `model` folder, beside a "blueprint" of the method. This module uses its words.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.index.descriptions import Descriptions
from shapeseek.index.entry import Entry
from shapeseek.index.manifest import Manifest
from shapeseek.index.model import Model
from shapeseek.index.settings import SHELLS, IndexSettings
from shapeseek.index.sizes import Sizes
from shapeseek.index.vectors import Vectors
from shapeseek.retrievers.features import fit_scaling
from shapeseek.retrievers.format1 import BLUEPRINT, Json, descriptor_digest, descriptor_spec, method_spec
from shapeseek.retrievers.interface import CHECKPOINT, family_of
from shapeseek.retrievers.labelled import LabelledRetriever
from shapeseek.retrievers.specs import MapSpec, MethodSpec, PlainSpec
from shapeseek.search.distances import code_distances
from shapeseek.search.ranking import TWO_STAGE, CodeSearch
from shapeseek.storage.arrays import load_arrays
from shapeseek.storage.atomic import copy_file


def manifest_fields(fields: Json) -> Json:
    """The fields of a manifest of format 1, in the form of format 2. They keep their `format_version`."""
    settings, blueprint = fields["settings"], fields["settings"]["blueprint"]
    inputs = blueprint["ingredients"]
    for_clouds = [item for item in inputs if not blueprint["calls"][item["descriptor"]]["needs_surface"]] or inputs
    if blueprint["coder"] == "classifier" and [item["descriptor"] for item in inputs] == ["points", "four-views"]:
        for_clouds = [inputs[0], inputs[0] | {"drawn_as": "depths"}]  # what the workflow has scored all along
    methods = {
        name: msgspec.to_builtins(method_spec(blueprint | {"ingredients": chosen}, settings["weights"]))
        for name, chosen in (("for_meshes", inputs), ("for_clouds", for_clouds))
    }
    return fields | {"settings": settings | methods, "sections": fields["parts"]}


def load_model(path: Path, manifest: Manifest) -> Model:
    """The model of an index of format 1, which answers as it did."""
    folder, weights = path / manifest.sections["model"].folder, _weights(manifest)
    blueprint = json.loads((folder / BLUEPRINT).read_bytes())
    arrays = load_arrays(folder, manifest.sections["model"].files)
    spec, graded = method_spec(blueprint, weights), blueprint["yardstick"]
    if isinstance(spec, PlainSpec | MapSpec):
        scaling = spec.scaling if isinstance(spec, PlainSpec) else spec.embedding.scaling
        arrays |= fit_scaling(scaling, arrays["reference"])
    family = _TwoStageRetriever if blueprint["distance"] == TWO_STAGE else family_of(spec)
    return Model(
        family(spec, arrays, folder / CHECKPOINT),  # type: ignore[arg-type]
        Sizes(arrays["measures"], arrays["lengths"]),
        Vectors(SHELLS, {"vectors": arrays["shells"], "compressed": arrays["shells_compressed"]}),
        Vectors(
            descriptor_spec(graded, blueprint["calls"][graded], weights),
            {"vectors": arrays["sketches"], "projection": arrays["sketching"]},
        ),
        blueprint["clouds"],
    )


def rename_keys(descriptions: Descriptions, settings: IndexSettings) -> None:
    """Give their present keys to descriptors that format 1 stored, so that no shape is described again."""
    new_keys = {descriptor_digest(spec): key for key, spec in settings.descriptors.items()}
    for key in descriptions.keys():  # noqa: SIM118 - not a dict
        if new_key := new_keys.get(key.rpartition("-")[2]):
            descriptions.rename(key, new_key)
    descriptions.commit()


def keep_checkpoint(
    path: Path, earlier: Manifest, before: Sequence[Entry], now: Sequence[Entry], method: MethodSpec, folder: Path
) -> None:
    """Copy a network of format 1 into the new model's `folder`, if its method, shapes and labels are unchanged."""
    section = earlier.sections.get("model")
    if earlier.format_version != 1 or not section or CHECKPOINT not in section.files:
        return
    old, new = ({(entry.content, entry.label) for entry in entries if not entry.reason} for entries in (before, now))
    with suppress(FileError):
        section.check(path, in_full=True)
        trained = method_spec(json.loads((path / section.folder / BLUEPRINT).read_bytes()), _weights(earlier))
        if old == new and trained == method:
            copy_file(path / section.folder / CHECKPOINT, folder / CHECKPOINT)


def _weights(manifest: Manifest) -> str:
    return max(spec.weights for spec in manifest.settings.descriptors.values())


class _TwoStageSearch(CodeSearch):
    """Where a shortlist held too few rows, format 1 ordered all rows by the long descriptor."""

    def distances(self, queries: Array, rows: Array | None = None) -> Array:
        rows = np.arange(len(self.codes)) if rows is None else rows
        return code_distances(queries[:, :, 3:], self.codes[rows][:, :, 3:], "cosine")


class _TwoStageRetriever(LabelledRetriever):
    @cached_property
    def search(self) -> CodeSearch:
        return _TwoStageSearch(self.arrays["codes"], TWO_STAGE)
