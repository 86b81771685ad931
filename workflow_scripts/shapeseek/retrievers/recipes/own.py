"""Our own methods, as recipes. Their numbers were chosen on training splits; docs/methods.md says how."""

from itertools import product
from typing import get_args

from shapeseek.retrievers.recipes.schema import InputRecipe, LabelledRecipe, Recipe, UnlabelledRecipe
from shapeseek.retrievers.specs import Drawing

# 360 + 128 + 2 dimensions at two levels in float16, and three numbers for the graph, are 1,972 bytes.
_GEOMETRY = [
    InputRecipe(descriptor="mr-sprh", square_root=True, weight=0.3, dims=128, whitening=0.5),
    InputRecipe(descriptor="interior", columns=(0, 1), weight=2.0),
    InputRecipe(descriptor="interior", columns=(1, 2), weight=0.5),
]
_UNLABELLED_INPUTS = {
    "unlabelled": [InputRecipe(descriptor="views", weight=0.7, dims=360, whitening=0.25), *_GEOMETRY],
    "unlabelled-upright": [InputRecipe(descriptor="upright-views", weight=0.7, dims=360, whitening=0.25), *_GEOMETRY],
    "unlabelled-nonrigid": [
        InputRecipe(descriptor="heat", columns=(0, 50), dims=50, whitening=0.5),
        InputRecipe(descriptor="heat", columns=(50, 146), dims=96, whitening=0.5),
    ],
}
LABELLED_CODES = {"2d": "plane", "class": "class", "features": "features", "two-stage": "two-stage"}  # by suffix


def recipes() -> dict[str, Recipe]:
    """Every method by name."""
    found: dict[str, Recipe] = {}
    for name, inputs in _UNLABELLED_INPUTS.items():
        found[name] = UnlabelledRecipe().changed(inputs=inputs)
        found[f"{name}-plain"] = found[name].changed(diffusion=0.0)
    for suffix, code in LABELLED_CODES.items():
        found[f"labelled-{suffix}"] = LabelledRecipe().changed(code=code)
        found[f"labelled-{suffix}-novel"] = LabelledRecipe().changed(code=code, hide_every=5)
    return found


def classifier_inputs(nonrigid: bool, points: bool, upright: bool) -> list[InputRecipe]:
    """The inputs that suit a collection: of bodies that bend, of point clouds, or of shapes that stand upright."""
    if nonrigid and not points:
        return [InputRecipe(descriptor="heat")]
    if upright:
        drawings = [InputRecipe(descriptor="points", as_points=True, drawn_as=form) for form in get_args(Drawing)]
        # Beside the pretrained model's views of a mesh, further drawings gain nothing on validation shapes.
        return drawings if points else [drawings[0], InputRecipe(descriptor="four-views")]
    geometry = [InputRecipe(descriptor="mr-sprh", square_root=True), InputRecipe(descriptor="interior")]
    return [InputRecipe(descriptor="views"), *([] if points else geometry)]


ALL_CLASSIFIER_INPUTS = [item for kind in product((False, True), repeat=3) for item in classifier_inputs(*kind)]
