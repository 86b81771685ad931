"""The HDF5 store: one row of numbers for each shape. Descriptors, embeddings, targets and codes all use it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import h5py
import numpy as np

from shapeseek.core.arguments import StrPath, user_path
from shapeseek.core.arrays import Array
from shapeseek.core.errors import FileError
from shapeseek.storage.atomic import replacing

_FORMAT = "shapeseek store"
FORMAT_VERSION = 1
Kind = Literal["descriptors", "embedding", "targets", "codes"]


@dataclass(frozen=True)
class Store:
    """`values` (n, ...) has one row for each shape. `ids`, `labels` and `split` are arrays (n,) of str."""

    ids: Array
    labels: Array
    split: Array
    values: Array
    settings: dict[str, Any] = field(default_factory=dict)  # JSON: how the values were made
    left_out: dict[str, str] = field(default_factory=dict)  # the id of each shape without a row, and the reason
    extras: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def classes(self) -> Array:
        """(n,): the labels as numbers from 0."""
        return np.unique(self.labels, return_inverse=True)[1]

    def rows(self, chosen: Array) -> "Store":
        """The store of some rows, which are given as numbers or as a mask (n,)."""
        return replace(self, **{name: getattr(self, name)[chosen] for name in ("ids", "labels", "split", "values")})

    def only(self, split: str) -> "Store":
        """The store of the shapes in one split."""
        return self.rows(self.split == split)

    def without(self, split: str) -> "Store":
        """The store of the shapes in all other splits."""
        return self.rows(self.split != split)

    def with_ids(self, ids: Array) -> "Store":
        """The rows of these ids, in their order."""
        row = {name: number for number, name in enumerate(self.ids)}
        return self.rows(np.array([row[name] for name in ids], np.int64))

    def with_values(self, values: Array, **settings: Any) -> "Store":
        """The same shapes after one more stage, whose settings join the earlier ones."""
        return replace(self, values=values, settings=self.settings | settings, extras={})


def aligned(stores: Sequence[Store]) -> list[Store]:
    """The stores, cut to the shapes that all of them have, in the first one's order, with one `left_out` for all."""
    shared = set.intersection(*(set(store.ids) for store in stores))
    ids = strings(name for name in stores[0].ids if name in shared)
    left_out = {name: reason for store in stores for name, reason in store.left_out.items()}
    return [replace(store.with_ids(ids), left_out=left_out) for store in stores]


def strings(items: Iterable[object]) -> Array:
    """An array (n,) of Python strings, which NumPy neither pads nor cuts."""
    return np.array(list(items), dtype=object)


def write_store(path: Path, kind: Kind, store: Store) -> None:
    """Write the store whole, or not at all. `kind` becomes the name of its array of values."""
    texts = {"ids": store.ids, "labels": store.labels, "split": store.split}
    texts |= {"left_out/ids": strings(store.left_out), "left_out/reasons": strings(store.left_out.values())}
    numbers = {kind: store.values} | {f"extras/{name}": array for name, array in store.extras.items()}
    # Through a Python file, a full disk is a plain OSError. HDF5's own driver may crash as it closes.
    with replacing(path) as temporary, temporary.open("wb+") as stream, h5py.File(stream, "w") as file:
        file.attrs.update(format=_FORMAT, format_version=FORMAT_VERSION, settings=json.dumps(store.settings))
        for name, array in texts.items():
            # A file name need not be valid Unicode, and HDF5's strings must be.
            encoded = strings(text.encode(errors="backslashreplace") for text in array)
            file.create_dataset(name, data=encoded, dtype=h5py.string_dtype())
        for name, array in numbers.items():
            file.create_dataset(name, data=array, fletcher32=array.size > 0)


def is_store(path: Path) -> bool:
    """Whether the file is one of our stores, of any kind."""
    try:
        with h5py.File(path, "r", locking=False) as file:
            return bool(file.attrs.get("format") == _FORMAT)
    except OSError:
        return False


def read_store(path: StrPath, kind: Kind) -> Store:
    """Read a store of this kind. Raises `FileError` if it is missing, damaged or of another kind."""
    path = user_path(path)
    try:
        with h5py.File(path, "r", locking=False) as file:
            if file.attrs.get("format") != _FORMAT or str(kind) not in file:
                raise FileError(path, f"not a shapeseek store of {kind}")
            if file.attrs["format_version"] > FORMAT_VERSION:
                raise FileError(path, "written by a later version of shapeseek; upgrade to read it")
            ids, labels, split, lost, reasons = (
                file[name].asstr()[()] for name in ("ids", "labels", "split", "left_out/ids", "left_out/reasons")
            )
            extras = {name: array[()] for name, array in file.get("extras", {}).items()}
            settings = json.loads(file.attrs["settings"])
            return Store(ids, labels, split, file[kind][()], settings, dict(zip(lost, reasons, strict=True)), extras)
    except FileNotFoundError as error:
        raise FileError(path, "no such file") from error
    except (OSError, KeyError, ValueError, RuntimeError) as error:
        raise FileError(path, f"damaged, or not a store; delete it to have it made again ({error})") from error
