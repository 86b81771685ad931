"""Our own methods, as recipes. Their numbers were chosen on training splits; docs/methods.md says how."""

from typing import Any

Recipe = dict[str, Any]

# 360 + 128 + 2 dimensions at two levels in float16, and three numbers for the graph, are 1,972 bytes.
_GEOMETRY = [
    {"descriptor": "mr-sprh", "square_root": True, "weight": 0.3, "dims": 128, "whitening": 0.5},
    {"descriptor": "interior", "columns": [0, 1], "weight": 2.0},
    {"descriptor": "interior", "columns": [1, 2], "weight": 0.5},
]
_VIEWS = {"weight": 0.7, "dims": 360, "whitening": 0.25}
_HEAT = [
    {"descriptor": "heat", "columns": [0, 50], "dims": 50, "whitening": 0.5},
    {"descriptor": "heat", "columns": [50, 146], "dims": 96, "whitening": 0.5},
]
LABELLED_CODES = {"2d": "plane", "class": "class", "features": "features", "two-stage": "two-stage"}


def recipes() -> dict[str, Recipe]:
    found: dict[str, Recipe] = {
        "unlabelled": {"ingredients": [{"descriptor": "views"} | _VIEWS, *_GEOMETRY]},
        "unlabelled-upright": {"ingredients": [{"descriptor": "upright-views"} | _VIEWS, *_GEOMETRY]},
        "unlabelled-nonrigid": {"ingredients": _HEAT},
    }
    for name in list(found):
        found[name]["encoder"] = "adaptive"
        found[f"{name}-plain"] = found[name] | {"diffusion": 0}
    for suffix, code in LABELLED_CODES.items():
        found[f"labelled-{suffix}"] = {"encoder": "classifier", "code": code}
        found[f"labelled-{suffix}-novel"] = {"encoder": "classifier", "code": code, "hide_every": 5}
    return found


def classifier_inputs(nonrigid: bool, points: bool, upright: bool) -> list[Recipe]:
    """The ingredients that suit what a data set declares about itself."""
    if nonrigid and not points:
        return [{"descriptor": "heat"}]
    if upright:
        voxels: Recipe = {"descriptor": "points", "as_points": True}
        return [voxels, voxels | {"drawn_as": "depths"} if points else {"descriptor": "four-views"}]
    geometry: list[Recipe] = [{"descriptor": "mr-sprh", "square_root": True}, {"descriptor": "interior"}]
    return [{"descriptor": "views"}, *([] if points else geometry)]
