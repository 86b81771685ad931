"""The methods of Wang et al. 2019, as recipes."""

from shapeseek.retrievers.recipes.schema import PaperRecipe

INPUTS = {"CSD": "csd", "Fourier": "fourier", "shapeDNA": "shapedna"}
REDUCERS = {"Isomap": "isomap", "MDS": "mds", "Laplacian": "laplacian", "tSNE": "tsne"}
BASELINES = {"IsoKRR": "s-isomap", "S-LE": "s-le", "LDA": "lda"}
WITH_LOGARITHM = ("Fourier", "shapeDNA")  # our networks read the logarithms of these
INTERVAL_COUNTS = (5, 20, 100, 500)
PAPER_STEPS = 30_000

# Table 1: σ, k and scale, in the order of REDUCERS.
_TABLE_1 = {
    "CSD": [(0.2, 15, 1), (0.1, 12, 1), (0.18, 15, 100), (0.038, 10, 1 / 150)],
    "Fourier": [(0.1, 10, 1), (0.1, 12, 1), (0.1, 12, 100), (0.1, 12, 0.01)],
    "shapeDNA": [(0.2, 12, 500), (0.15, 18, 100), (0.25, 12, 80), (0.2, 18, 1 / 60)],
}
_THREE_DIMENSIONS = [(0.3, 15), (0.1, 12), (0.3, 15), (0.25, 10)]  # section 4.3: σ and k

TABLE_1 = {
    f"{name}-{reducer}": dict(zip(("sigma", "k", "scale"), values, strict=True))
    for name, row in _TABLE_1.items()
    for reducer, values in zip(REDUCERS, row, strict=True)
}

_INPUT_CHOICES = {
    "CSD": "our choice of the seven attributes",
    "Fourier": "magnitudes of the 16×16×16 lowest frequencies",
    "shapeDNA": "50 eigenvalues",
}
_BASELINE_CHOICES = {"IsoKRR": "S-Isomap for the agglomerative Isomap", "S-LE": "mapped by KRR", "LDA": "linear"}


def rows_of(name: str) -> list[str]:
    """A descriptor's rows in Table 4 or 5."""
    return [*unreduced(name), *(f"{name}-{reducer}" for reducer in (*REDUCERS, *BASELINES))]


def unreduced(name: str) -> list[str]:
    """A descriptor as the paper compares it and, if the networks read its logarithms, those as well."""
    return [name, *[f"{name}-log"] * (name in WITH_LOGARITHM)]


def recipes(paper_settings: bool) -> dict[str, PaperRecipe]:
    """Every method by name. With `paper_settings` they have Table 1's values and train for 30,000 steps."""
    found: dict[str, PaperRecipe] = {}
    for name, descriptor in INPUTS.items():
        plain = found[name] = PaperRecipe(descriptor=descriptor, departures=_INPUT_CHOICES[name])
        for label, reducer in BASELINES.items():
            departures = f"{_INPUT_CHOICES[name]}; {_BASELINE_CHOICES[label]}"
            found[f"{name}-{label}"] = plain.changed(reducer=reducer, encoder="map", departures=departures)
        for rest in ("", *(f"-{label}" for label in BASELINES)) if name in WITH_LOGARITHM else ():
            departures = "not in the paper: on the logarithms that our networks read"
            found[f"{name}-log{rest}"] = found[name + rest].changed(logarithm=True, departures=departures)
        for (label, reducer), (sigma, k) in zip(REDUCERS.items(), _THREE_DIMENSIONS, strict=True):
            method = f"{name}-{label}"
            recipe = plain.changed(reducer=reducer, remove_outliers=name == "CSD" and label in ("Isomap", "MDS"))
            recipe = found[method] = recipe.changed(**TABLE_1[method], steps=PAPER_STEPS) if paper_settings else recipe
            found[f"{method}-noAR"] = recipe.changed(attraction=False)
            found[f"{method}-3D"] = recipe.changed(dims=3)
            if paper_settings and name == "Fourier":
                found[f"{method}-3D"] = recipe.changed(dims=3, sigma=sigma, k=k)
            found[f"{method}-regression"] = recipe.changed(regression=True)
    others = (count for count in INTERVAL_COUNTS if count != 100)
    return found | {f"Fourier-Isomap-M{count}": found["Fourier-Isomap"].changed(M=count) for count in others}
