"""The built-in descriptors."""

from shapeseek.retrievers.recipes.schema import Descriptor, Settings

_HERE = "shapeseek.descriptors"
PREPARE_MODEL = "shapeseek.descriptors.pretrained:prepare"

_MODEL: Settings = {"model": "facebook/dinov2-small", "revision": "ed25f3a31f01632728cabb09d1542f84ab7b0056"}


def _views(function: str, **settings: int | str) -> Descriptor:
    return Descriptor(
        function=f"{_HERE}.views:{function}",
        settings=settings | _MODEL,
        distance="cosine",
        needs_up="up" in settings,
        prepare=PREPARE_MODEL,
        finish="shapeseek.descriptors.view_features:pooled_features",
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
    f"mr-{name}": DESCRIPTORS[name].model_copy(update={"multiresolution": True, "needs_surface": True})
    for name in ("sprh", "sh", "d2", "aad")
}
