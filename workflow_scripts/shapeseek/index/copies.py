"""Which contents are one mesh at one size, saved in other formats or poses. They share a row of the index."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.units import UNITS
from shapeseek.geometry.measures import ROUNDING, is_same_mesh, is_same_size


def leaders(measures: Array) -> Array:
    """(n,): for each of n records of measures, the number of the copy that stands for it in the index.

    Where copies disagree about their unit, a declared one leads, except for glTF's metre, which many exporters ignore.
    """
    keys = measures["signature"].sum(axis=1)
    order = np.lexsort((keys, measures["faces"], measures["vertices"]))
    reach = ROUNDING * measures["signature"].shape[1]
    counts = measures[["vertices", "faces"]][order]
    is_apart = (np.diff(keys[order]) > reach) | (counts[1:] != counts[:-1])
    starts = np.flatnonzero(np.concatenate([[True], is_apart, [True]]))
    found = np.arange(len(measures))
    trust = np.isnan(measures["unit"]) + 2 * (measures["unit"] == UNITS["m"])
    for first, stop in np.column_stack([starts[:-1], starts[1:]])[np.diff(starts) > 1]:
        run, is_taken = order[first:stop], np.zeros(stop - first, bool)
        records, run_keys = measures[run], keys[run]
        for at in np.lexsort((run, trust[run])):
            if not is_taken[at]:
                near = slice(*np.searchsorted(run_keys, [run_keys[at] - reach, run_keys[at] + reach]))
                joins = is_same_mesh(records[near], records[at]) & is_same_size(records[near], records[at])
                joins &= ~is_taken[near]
                found[run[near][joins]] = run[at]
                is_taken[near] |= joins
    return found
