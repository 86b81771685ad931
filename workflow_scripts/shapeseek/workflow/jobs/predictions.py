"""The rule `select_code`: one of the four `labelled` codes, from the prediction that they share."""

from pathlib import Path

import numpy as np

from shapeseek.retrievers.labelled import cut_code
from shapeseek.retrievers.specs import LabelledSpec
from shapeseek.search.two_stage import TwoStageIndex
from shapeseek.storage.store import read_store, write_store


def select_code(codes: Path, predictions: Path, spec: LabelledSpec) -> None:
    """Write the codes. For two-stage search, record how many queries read all rows, and what share the others read."""
    store = read_store(predictions, "codes")
    values = cut_code(store.values, spec.code)
    store = store.with_values(values, distance=spec.distance, bytes=values[0].nbytes)
    if spec.code == "two-stage":
        search, trusted = TwoStageIndex(values[:, 0]), values[values[:, 0, 2] == 1, 0]
        listed = np.mean([len(search.shortlist(row)) for row in trusted] or 0)
        store.settings.update(untrusted=1 - len(trusted) / len(values), shortlisted=float(listed) / len(values))
    write_store(codes, "codes", store)
