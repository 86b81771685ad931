"""The built-in descriptors, and the way between them and their names in stored data."""

from dataclasses import replace

from shapeseek.core.arguments import Settings
from shapeseek.core.errors import UserError
from shapeseek.descriptors.definition import NOT_BUILT_IN, Descriptor, DescriptorSpec

_HERE = "shapeseek.descriptors"
PREPARE_MODEL = f"{_HERE}.pretrained:prepare"

_MODEL: Settings = {"model": "facebook/dinov2-small", "revision": "ed25f3a31f01632728cabb09d1542f84ab7b0056"}


def _views(function: str, **settings: int | str) -> Descriptor:
    return Descriptor(
        function=f"{_HERE}.views:{function}",
        settings=settings | _MODEL,
        distance="cosine",
        needs_up="up" in settings,
        prepare=PREPARE_MODEL,
        finish=f"{_HERE}.view_features:pooled_features",
    )


DESCRIPTORS = {
    "csd": Descriptor(function=f"{_HERE}.csd:csd", needs_surface=True, standardise=True),
    "fourier": Descriptor(function=f"{_HERE}.fourier:fourier", settings={"block": 16}, logarithm=True),
    "shapedna": Descriptor(
        function=f"{_HERE}.shapedna:shapedna",
        settings={"count": 50, "divide_by_rank": False},
        distance="cosine",
        needs_surface=True,
        logarithm=True,
    ),
    "sprh": Descriptor(function=f"{_HERE}.sprh:sprh", settings={"points": 2048, "signed": False}, needs_surface=True),
    "sh": Descriptor(function=f"{_HERE}.harmonics:spherical_harmonics", needs_surface=True),
    "d2": Descriptor(function=f"{_HERE}.distributions:d2", settings={"points": 1024}, distance="l1"),
    "aad": Descriptor(function=f"{_HERE}.distributions:aad", settings={"points": 1024}, needs_surface=True),
    "views": _views("all_round_views", pixels=140),
    "upright-views": _views("upright_views", up="z", count=12, pixels=182),
    "four-views": _views("upright_views", up="z", count=4, pixels=168),
    "interior": Descriptor(function=f"{_HERE}.interior:interior", needs_surface=True),
    "heat": Descriptor(function=f"{_HERE}.heat:heat", needs_surface=True),
    "shells": Descriptor(function=f"{_HERE}.shells:shells", distance="cosine"),
    "points": Descriptor(function=f"{_HERE}.points:points", settings={"up": "z", "count": 1024}, needs_up=True),
}
DESCRIPTORS |= {
    f"mr-{name}": replace(DESCRIPTORS[name], multiresolution=True, needs_surface=True)
    for name in ("sprh", "sh", "d2", "aad")
}


def spec_of(name: str, descriptor: Descriptor) -> DescriptorSpec:
    """How stored data names the descriptor. One that only changes a built-in one's settings takes that one's name."""
    likeness = {
        known: (known == name, item.multiresolution == descriptor.multiresolution, item.settings == descriptor.settings)
        for known, item in DESCRIPTORS.items()
        if (item.function, item.prepare, item.finish) == (descriptor.function, descriptor.prepare, descriptor.finish)
    }
    name = max(likeness, key=likeness.__getitem__, default=name)
    version = DESCRIPTORS[name].version if likeness else NOT_BUILT_IN
    return DescriptorSpec(name, version, descriptor.settings, descriptor.multiresolution)


def descriptor_of(spec: DescriptorSpec, model: str = "") -> Descriptor:
    """The built-in descriptor that stored data names. `model` is a folder with the pretrained model."""
    known = DESCRIPTORS.get(spec.name)
    if spec.version == NOT_BUILT_IN:
        raise UserError(f"an index takes only built-in descriptors and reducers, and {spec.name} is not one")
    if known is None or known.version != spec.version or known.settings.keys() != spec.settings.keys():
        raise UserError(f"this shapeseek has no version {spec.version} of the descriptor {spec.name}; upgrade it")
    known = replace(known, settings=spec.settings, multiresolution=spec.multiresolution)
    return replace(known, needs_surface=known.needs_surface or spec.multiresolution).configured(model=model)
