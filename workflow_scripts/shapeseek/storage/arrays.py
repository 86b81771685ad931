"""A folder of named NumPy arrays."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.storage.atomic import replacing


def save_arrays(folder: Path, arrays: Mapping[str, Array]) -> None:
    """Write each array as `<name>.npy`."""
    for name, array in arrays.items():
        with replacing(folder / f"{name}.npy") as temporary:
            np.save(temporary, array, allow_pickle=False)


def load_arrays(folder: Path, files: Iterable[str]) -> dict[str, Array]:
    """The arrays among these files of the folder, by name. They are mapped into memory, and not read."""
    paths = (folder / Path(name).name for name in files if name.endswith(".npy"))
    return {path.stem: np.asarray(np.load(path, mmap_mode="r", allow_pickle=False)) for path in paths}


def digest_arrays(description: bytes, *arrays: Array) -> str:
    """The SHA-256 of a description and of the arrays' values, as hexadecimal digits."""
    digest = hashlib.sha256(description)
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
