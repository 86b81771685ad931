"""Wang et al.'s Table 2: the time of each reducer, and of attraction and repulsion after it."""

import time
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_info

from shapeseek.labels.stage import refined
from shapeseek.reduction.features import training_set
from shapeseek.reduction.stage import embedded
from shapeseek.workflow.tables.output import Row, Table, significant


def reduction_times(rows: list[Row]) -> Table:
    """Each row has the `descriptors` file and the settings of its `embedding` and `targets`, unless it does not apply.

    A reducer's time includes its distances between descriptors, but no reading, writing or importing.
    """
    finished = []
    for row in map(dict, rows):
        if "descriptors" in row:
            row |= _timed(Path(row.pop("descriptors")), row.pop("embedding"), row.pop("targets"))
        finished.append(row)
    return Table(
        finished, ["dataset", "method", "reducer_s", "attraction_s", "iterations", "training_shapes", "threads"]
    )


def _timed(descriptors: Path, embedding: dict[str, Any], targets: dict[str, Any]) -> Row:
    training = training_set([descriptors], embedding.pop("splits"), embedding.pop("corpus_size"))
    resolve_name(embedding["function"])
    start = time.perf_counter()
    store = embedded(training, **embedding)
    middle = time.perf_counter()
    used = refined(store, **targets).settings
    return {
        "reducer_s": significant(middle - start),
        "attraction_s": significant(time.perf_counter() - middle),
        "iterations": used["iterations"],
        "training_shapes": len(training),
        "threads": max(pool["num_threads"] for pool in threadpool_info()),
    }
