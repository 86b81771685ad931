"""Writing the model: the codes of an index's shapes, and all that coding a query takes."""

import json
import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.index.closeness import sketches, sketching
from shapeseek.index.coders.interface import Fitted, Task, coder_of
from shapeseek.index.descriptions import Descriptions
from shapeseek.index.folder import save_arrays
from shapeseek.index.grades import SHELLS
from shapeseek.index.model import BLUEPRINT
from shapeseek.index.settings import Settings
from shapeseek.geometry.measures import lengths
from shapeseek.core.messages import counted
from shapeseek.search.neighbours import CosineSearch
from shapeseek.storage.atomic import write_text

_TYPICAL_SHAPES = 1000
_log = logging.getLogger(__name__)


def check_classes(blueprint: dict[str, Any], classes: Collection[str]) -> None:
    if blueprint["needs_labels"] and len(classes) < 2:
        raise UserError(f"{blueprint['method']} needs shapes of at least two classes, and the labels give fewer")


def fit_model(
    folder: Path,
    settings: Settings,
    descriptions: Descriptions,
    digests: Sequence[str],
    measures: Array,
    labels: Array,
    device: str,
) -> None:
    """The last four have an item for each row."""
    is_cloud = measures["faces"] == 0
    blueprint: dict[str, Any] = settings.blueprint | {"clouds": bool(2 * is_cloud.sum() > len(is_cloud))}
    check_classes(blueprint, set(labels) - {""})
    if blueprint["clouds"]:
        usable = [item for item in blueprint["ingredients"] if not settings.call(item["descriptor"])["needs_surface"]]
        blueprint["ingredients"] = usable
        blueprint["yardstick"] = (
            SHELLS if settings.call(blueprint["yardstick"])["needs_surface"] else blueprint["yardstick"]
        )

    def read(name: str, rows: Array) -> Array:
        """A cloud among meshes gets the typical value of a descriptor that needs a surface."""
        values, present = descriptions.arrays(settings.key(name), [digests[row] for row in rows])
        if present.all():
            return values
        typical = read(name, np.flatnonzero(~is_cloud)[:_TYPICAL_SHAPES]).mean(axis=0)
        whole = np.repeat(typical[None], len(rows), axis=0)
        whole[present] = values if present.any() else 0
        return whole

    def task(names: Sequence[str]) -> Task:
        return Task(blueprint, labels, lambda rows: [read(name, rows) for name in names], folder, device)

    if len(digests) > _TYPICAL_SHAPES or blueprint["needs_labels"]:
        _log.info("fitting %s to %s", blueprint["method"], counted(len(digests), "shape"))
    folder.mkdir(exist_ok=True)
    fitted = coder_of(blueprint).fit(task([item["descriptor"] for item in blueprint["ingredients"]]))
    yardstick = task([blueprint["yardstick"]])
    projection = sketching(yardstick.load(np.arange(1))[0].size)
    marks = {"sketching": projection, "sketches": yardstick.stacked(lambda block: sketches(block[0], projection))}
    write_model(fitted, measures, task([SHELLS]).stacked(lambda block: block[0].astype(np.float16)), marks)


def write_model(fitted: Fitted, measures: Array, shells: Array, marks: dict[str, Array]) -> None:
    # Columns of their own make a search by vertices or size a quick one.
    columns = {"vertices": measures["vertices"], "lengths": lengths(measures).astype(np.float32)}
    arrays = {"measures": measures, "shells": shells, "shells_compressed": CosineSearch(shells).compressed}
    save_arrays(fitted.folder, {**fitted.arrays, **arrays, **columns, **marks})
    write_text(fitted.folder / BLUEPRINT, json.dumps(fitted.blueprint, indent=1))
