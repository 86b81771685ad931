"""Wang et al.'s Table 2: the time of each reducer, and of attraction and repulsion after it."""

import time
from pkgutil import resolve_name

from threadpoolctl import threadpool_info

from shapeseek.datasets.listing import TRAIN
from shapeseek.reduction.table import function_of
from shapeseek.retrievers.embedding import embed
from shapeseek.retrievers.targets import make_targets
from shapeseek.workflow.jobs.corpus import read_corpus
from shapeseek.workflow.table_rows import NetworkRow, Row
from shapeseek.workflow.tables.output import Table, significant


def reduction_times(rows: list[NetworkRow]) -> Table:
    """Each row that applies has the file "descriptors".

    A reducer's time includes its distances between descriptors, but no reading, writing or importing.
    """
    columns = ["dataset", "method", "reducer_s", "attraction_s", "iterations", "training_shapes", "threads"]
    return Table([row.cells | (_timed(row) if row.files else {}) for row in rows], columns)


def _timed(row: NetworkRow) -> Row:
    training = read_corpus([row.files["descriptors"]], [TRAIN], [], row.spec.embedding.corpus_size)
    resolve_name(function_of(row.spec.embedding.reducer))
    start = time.perf_counter()
    points = embed(row.spec.embedding, training.values, training.classes).points[:, 0]
    middle = time.perf_counter()
    targets = make_targets(row.spec.targets, points, training.classes)
    return {
        "reducer_s": significant(middle - start),
        "attraction_s": significant(time.perf_counter() - middle),
        "iterations": targets.settings["iterations"],
        "training_shapes": len(training),
        "threads": max(pool["num_threads"] for pool in threadpool_info()),
    }
