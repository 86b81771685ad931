"""Grouping shapes around leaders, against which every member is verified."""

from collections.abc import Callable, Sequence

import numpy as np

from shapeseek.comparison.candidates import candidates
from shapeseek.comparison.verdict_store import Finding, Key, VerdictStore
from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.core.machine import RunOptions
from shapeseek.meshes.shape import Shape


def same_shape_leaders(
    contents: Sequence[str],
    measures: Array,
    sources: Sequence[Callable[[], Shape]],
    store: VerdictStore,
    run: RunOptions,
    tolerance: float = 0.0,
) -> Array:
    """(n,): for each item, the number of its group's leader."""
    from shapeseek.comparison.surface import Surface
    from shapeseek.comparison.verdicts import relate

    leaders = np.full(len(contents), -1)
    for item in np.argsort(-measures["faces"], kind="stable"):
        rows = candidates(measures, measures[item], related=False, tolerance=tolerance)
        rows, leaders[item] = rows[leaders[rows] == rows], item
        for row in rows:
            key = Key.of("same", contents[row], contents[item], tuple(measures["unit"][[row, item]]), tolerance)
            if not (finding := store.get(key)):
                try:
                    pair = Surface(sources[row]()), Surface(sources[item]())
                except FileError:
                    continue
                store.add(key, finding := Finding.of(relate(*pair, tolerance=tolerance, related=False)))
            if finding.verdict():
                leaders[item] = row
                break
    return leaders
