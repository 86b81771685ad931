"""The methods without labels."""

import numpy as np

from shapeseek.adaptive.model import Database, Joiner
from shapeseek.reduction.whitening import FITTED_SHAPES, Whitening
from shapeseek.core.arrays import Array
from shapeseek.index.coders.interface import Fitted, Task


def fit(task: Task) -> Fitted:
    count = len(task.labels)
    join = Joiner.fit(task.blueprint["ingredients"], task.load(np.arange(0, count, -(-count // FITTED_SHAPES))))
    fitted = Database.fit(task.stacked(join), task.blueprint["neighbours"], task.blueprint["diffusion"])
    arrays = dict(fitted.arrays)
    for number, whitening in join.whitenings.items():
        arrays |= {f"mean{number}": whitening.mean, f"projection{number}": whitening.projection}
    return Fitted(task.blueprint | {"distance": fitted.distance}, arrays, task.folder)


def encode(fitted: Fitted, descriptors: list[Array]) -> Array:
    whitenings = {
        number: Whitening(fitted.arrays[f"mean{number}"], fitted.arrays[f"projection{number}"])
        for number in range(len(descriptors))
        if f"mean{number}" in fitted.arrays
    }
    return database(fitted).query_codes(Joiner(fitted.blueprint["ingredients"], whitenings)(descriptors))


def database(fitted: Fitted) -> Database:
    settings = fitted.blueprint["neighbours"], fitted.blueprint["diffusion"]
    return fitted.kept("database", lambda: Database(fitted.arrays, *settings))
