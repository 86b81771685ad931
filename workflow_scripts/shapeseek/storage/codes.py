"""A method's inputs and codes, with what a shape costs."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shapeseek.core.arrays import Array
from shapeseek.storage.store import Store, aligned, read_store, write_store


def write_codes(path: Path, shapes: Store, codes: Array, start: float, **settings: Any) -> None:
    """`start` is the `time.process_time()` at which encoding began."""
    costs = {"encode_seconds": (time.process_time() - start) / len(codes), "bytes": codes[0].nbytes}
    write_store(path, "codes", shapes.with_values(codes, **costs | settings))


def read_inputs(paths: Sequence[Path]) -> list[Store]:
    """Several descriptors of the same shapes. The first store carries the time that all of them take."""
    stores = aligned([read_store(path, "descriptors") for path in paths])
    seconds = {path: store.settings.get("describe_seconds") or 0 for path, store in zip(paths, stores, strict=True)}
    recipes = {store.settings["descriptor"]: store.settings["descriptor_settings"] for store in stores}
    stores[0].settings.update(describe_seconds=sum(seconds.values()), inputs=recipes)
    return stores
