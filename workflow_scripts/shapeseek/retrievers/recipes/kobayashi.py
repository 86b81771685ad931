"""The methods of Kobayashi et al. 2007, as recipes.

A name is [reducer-]resolution-feature-distance[-corpus]: SR is one resolution and MR six; K is the Kullback–Leibler
divergence and C the cosine distance.
"""

from shapeseek.descriptors.definition import Distance
from shapeseek.retrievers.recipes.schema import PaperRecipe

FEATURES = {"SPRH": "sprh", "SH": "sh", "D2": "d2", "AAD": "aad"}
USUAL_DISTANCES = {"SPRH": "K", "SH": "L2", "D2": "L1", "AAD": "L2"}
DISTANCES: dict[str, Distance] = {"L1": "l1", "L2": "l2", "C": "cosine", "K": "kld"}
REDUCERS = {"PCA": "pca", "KPCA": "kernel-pca", "LPP": "lpp", "LE": "laplacian", "LLE": "lle", "Isomap": "isomap"}
CORPUS_SIZES = (250, 500, 1000, 1500, 2500, 4000, 5000)
SIZE_SERIES = ("LLE-MR-SPRH-C", "LE-MR-SPRH-C")
# The paper's baseline, and the same under the cosine distance, which every learned method uses.
UNLEARNED = ("MR-SPRH-K", "MR-SPRH-C")
KIND_CORPUS_SIZE = 900  # PSB's training half, so that both kinds of corpus are equally large

_LEARNING = {"encoder": "map", "dims": 400, "spread": 2.0}  # chosen on halves of PSB's training classes


def recipes() -> dict[str, PaperRecipe]:
    """Every method by name."""
    found: dict[str, PaperRecipe] = {}
    for feature, descriptor in FEATURES.items():
        for resolution, prefix in (("SR", ""), ("MR", "mr-")):
            choices = ["angles folded to ignore the normals' signs"] * (feature == "SPRH")
            choices += ["our alpha values"] * (resolution == "MR")
            for letter, distance in DISTANCES.items():
                name = f"{resolution}-{feature}-{letter}"
                plain = PaperRecipe(descriptor=prefix + descriptor, distance=distance, departures="; ".join(choices))
                found[name] = plain
                for label, reducer in REDUCERS.items() if distance != "kld" else ():
                    settings = {"neighbours": 30} if label in ("LE", "Isomap") else {}
                    found[f"{label}-{name}"] = plain.changed(**_LEARNING, reducer=reducer, reducer_settings=settings)
    found["MR-L0-SPRH-K"] = found["MR-SPRH-K"].changed(levels=[0])
    best = found["LLE-MR-SPRH-C"]
    rooted = best.changed(square_root=True, departures="our variant: square roots of the histograms")
    found["LLE-MR-SPRH-C-sqrt"] = rooted
    found["MR-SPRH-C-sqrt"] = found["MR-SPRH-C"].changed(square_root=True, departures=rooted.departures)
    for name in (*SIZE_SERIES, "LLE-MR-SPRH-C-sqrt"):
        for size in (*CORPUS_SIZES, 10_000):
            found[f"{name}-{size}"] = found[name].changed(corpus=["self", "extra"], corpus_size=size)
    found["LLE-MR5-SPRH-C-5000"] = found["LLE-MR-SPRH-C-5000"].changed(levels=[1, 2, 3, 4, 5])
    for kind in ("generic", "extra"):
        found[f"LLE-MR-SPRH-C-{kind}"] = best.changed(corpus=[kind], corpus_size=KIND_CORPUS_SIZE)
    return found
