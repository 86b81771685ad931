"""The built-in descriptors."""

from shapeseek.methods.recipes import Descriptor

_HERE = "shapeseek.descriptors"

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
}
DESCRIPTORS |= {
    f"mr-{name}": DESCRIPTORS[name].model_copy(update={"multiresolution": True, "needs_surface": True})
    for name in ("sprh", "sh", "d2", "aad")
}
