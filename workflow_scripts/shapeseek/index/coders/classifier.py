"""The methods with labels. Shapes without one are coded, but not learned from."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.index.coders.interface import CHECKPOINT, Fitted, Task
from shapeseek.labelled.stage import CODE_DISTANCES, codes_of, load_classifier, predict, train_on
from shapeseek.core.version import __version__


def fit(task: Task) -> Fitted:
    rows = np.flatnonzero(task.labels != "")
    settings = {name: task.blueprint[name] for name in ("ingredients", "epochs", "steps")}
    settings |= {"seed": 0, "device": task.device, "code": __version__}
    if not (task.folder / CHECKPOINT).exists():
        train_on(task.folder / CHECKPOINT, task.load(rows), task.labels[rows], {}, **settings)
    fitted = Fitted(task.blueprint | {"distance": CODE_DISTANCES[task.blueprint["code"]]}, {}, task.folder)
    return Fitted(fitted.blueprint, {"codes": task.stacked(lambda block: encode(fitted, block))}, task.folder)


def encode(fitted: Fitted, descriptors: list[Array]) -> Array:
    model, notes = fitted.kept("classifier", lambda: load_classifier(fitted.folder / CHECKPOINT))
    return codes_of(predict(model, notes, descriptors), fitted.blueprint["code"])
