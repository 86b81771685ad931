"""The migration of methods from checkpoints and indexes of format 1. It uses the words of that format.

Format 1 spelled a method out as a "blueprint", which named its descriptors and its reducer by their Python paths.
"""

import json
from pathlib import Path
from typing import Any

import msgspec

from shapeseek.core.arguments import Settings
from shapeseek.core.digest import digest
from shapeseek.descriptors.definition import NOT_BUILT_IN, DescriptorSpec
from shapeseek.descriptors.table import DESCRIPTORS
from shapeseek.retrievers.specs import InputSpec, MethodSpec

Json = dict[str, Any]
BLUEPRINT = "blueprint.json"

_MULTIRESOLUTION = "shapeseek.descriptors.multiresolution:multiresolution"
_FUNCTIONS = {
    name: f"shapeseek.descriptors.{function}"
    for function, names in {
        **{f"{name}:{name}": [name] for name in ("csd", "fourier", "shapedna", "interior", "heat", "shells", "points")},
        "sprh:sprh": ["sprh", "mr-sprh"],
        "harmonics:spherical_harmonics": ["sh", "mr-sh"],
        "distributions:d2": ["d2", "mr-d2"],
        "distributions:aad": ["aad", "mr-aad"],
        "views:all_round_views": ["views"],
        "views:upright_views": ["upright-views", "four-views"],
    }.items()
    for name in names
}
_REDUCERS = {
    "laplacian_eigenmaps": "laplacian",
    "supervised_isomap": "s-isomap",
    "supervised_laplacian": "s-le",
    "kernel_pca": "kernel-pca",
}
_FAMILIES = {"direct": "plain", "adaptive": "unlabelled", "classifier": "labelled"}


def descriptor_spec(name: str, call: Json, weights: str) -> DescriptorSpec:
    """From an entry of a blueprint's "calls". A function that was not built in gives a spec that cannot be computed."""
    settings = dict(call["settings"])
    function, is_multiresolution = settings.pop("feature", call["function"]), call["function"] == _MULTIRESOLUTION
    names = [known for known, path in _FUNCTIONS.items() if path == function]
    name = max(names, key=lambda known: (known == name, known.startswith("mr-") == is_multiresolution), default=name)
    weights = weights if "model" in settings else ""
    return DescriptorSpec(name, 1 if names else NOT_BUILT_IN, settings, is_multiresolution, weights)


def descriptor_digest(spec: DescriptorSpec) -> str | None:
    """The end of the key under which format 1 kept this descriptor's values, if that format could hold them."""
    if spec.version != 1 or spec.name not in _FUNCTIONS:
        return None
    settings = spec.settings | ({"model": spec.weights, "revision": ""} if "model" in spec.settings else {})
    if spec.multiresolution:
        return digest([_MULTIRESOLUTION, settings | {"feature": _FUNCTIONS[spec.name]}])
    return digest([_FUNCTIONS[spec.name], settings])


def method_spec(blueprint: Json, weights: str = "") -> MethodSpec:
    """The method of a blueprint. `weights` is the SHA-256 of its pretrained model."""
    fields = blueprint | blueprint.get("training", {})
    fields |= {"family": _FAMILIES.get(blueprint["coder"], blueprint["coder"]), "name": blueprint["method"]}
    fields |= {"scaling": blueprint.get("view"), "targets": blueprint.get("refinement")}
    fields["inputs"] = [
        item | {"descriptor": descriptor_spec(item["descriptor"], blueprint["calls"][item["descriptor"]], weights)}
        for item in blueprint["ingredients"]
    ]
    if reduction := blueprint.get("reduction"):
        module, _, function = reduction["function"].partition(":")
        reducer = _REDUCERS.get(function, function) if module.startswith("shapeseek.reduction.") else module + ":"
        fields["embedding"] = reduction | {"reducer": reducer, "scaling": reduction["view"]}
        fields["embedding"] |= {"corpus_size": blueprint["corpus_size"], "supervised": module.endswith(".supervised")}
    return msgspec.convert(msgspec.to_builtins(fields), MethodSpec)


def checkpoint_inputs(path: Path, notes: Json) -> tuple[InputSpec, ...]:
    """What a checkpoint of any format reads, from its header.

    In format 1, the workflow's checkpoints recorded the names and settings of their descriptors. Those of an index
    did not, but they lie beside the index's description of its method.
    """
    if notes["format_version"] > 1:
        return msgspec.convert(notes["inputs"], tuple[InputSpec, ...])
    if (file := path.with_name(BLUEPRINT)).is_file():
        return method_spec(json.loads(file.read_bytes())).inputs
    if (file := path.with_name("method.json")).is_file():
        return msgspec.json.decode(file.read_bytes(), type=MethodSpec).inputs
    settings = notes["settings"]
    name = settings.get("descriptor", "that it was trained on")
    recorded = settings.get("inputs", {name: settings.get("descriptor_settings", {})})
    inputs = [
        item | {"descriptor": _recorded_descriptor(item["descriptor"], recorded.get(item["descriptor"], {}))}
        for item in notes.get("ingredients", [{"descriptor": name}])
    ]
    return msgspec.convert(msgspec.to_builtins(inputs), tuple[InputSpec, ...])


def _recorded_descriptor(name: str, recorded: Settings) -> DescriptorSpec:
    settings = {key: value for key, value in recorded.items() if key not in ("feature", "weights_sha256")}
    is_built_in = name in _FUNCTIONS and settings.keys() == DESCRIPTORS[name].settings.keys()
    weights = str(recorded.get("weights_sha256", ""))
    return DescriptorSpec(name, 1 if is_built_in else NOT_BUILT_IN, settings, "feature" in recorded, weights)
