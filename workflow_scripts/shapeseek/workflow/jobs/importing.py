"""The rule `import_descriptors`: descriptors that were computed elsewhere, from an HDF5 or NPY file."""

from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.datasets.listing import Layout, list_dataset
from shapeseek.datasets.names import Names
from shapeseek.storage.file_state import file_sha256
from shapeseek.storage.store import write_store
from shapeseek.workflow.jobs.merging import with_labels


def import_descriptors(store: Path, file: Path, layout: Layout, descriptor: str) -> None:
    """Match the file's rows to the data set's shapes, by their ids or else by their order."""
    entries = [entry for entry in list_dataset(replace(layout, validation="")).entries if entry.file]
    names, values = _read(file)
    if values.ndim < 2 or values.dtype.kind not in "fiub":
        found = f"{values.dtype} of shape {values.shape}"
        raise FileError(file, f"it must hold a row of numbers for each shape, not {found}")
    if names is None:
        files = [entry.file for entry in entries]
    else:
        known = Names((entry.file, entry.id) for entry in entries)
        files = [known.find(name, file) for name in names]
    if len(files) != len(values):
        wanted = "its ids name" if names is not None else "the data set's shapes.csv lists"
        raise FileError(file, f"it has {len(values)} rows, but {wanted} {len(files)} shapes")
    if len(set(files)) < len(files):
        raise FileError(file, "its ids name a shape twice")
    with np.errstate(over="ignore"):
        rows = {name: row for name, row in zip(files, values.astype(np.float32), strict=True) if np.isfinite(row).all()}
    reasons = {entry.file: f"{file} has no finite row for it" for entry in entries if entry.file not in rows}
    settings = {"descriptor": descriptor, "descriptor_settings": {"file": str(file), "sha256": file_sha256(file)}}
    write_store(store, "descriptors", with_labels(layout, rows, reasons, settings))


def _read(file: Path) -> tuple[list[str] | None, Array]:
    try:
        if file.suffix.lower() == ".npy":
            return None, np.load(file, allow_pickle=False)
        with h5py.File(file, "r", locking=False) as content:
            if "ids" not in content or "descriptors" not in content:
                found = ", ".join(content) or "nothing"
                raise FileError(file, f"it must hold 'ids' and 'descriptors', and holds {found}")
            ids = [name.decode() if isinstance(name, bytes) else str(name) for name in content["ids"][()]]
            return ids, content["descriptors"][()]
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise FileError(file, f"cannot be read as NPY or HDF5: {error}") from error
