"""The stores of descriptors that a method reads."""

from collections.abc import Sequence
from pathlib import Path

from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.storage.store import Store, aligned, read_store


def read_inputs(paths: Sequence[Path]) -> list[Store]:
    """Stores of several descriptors, cut to the same shapes.

    The first records the time that all of them take, and under "inputs" the settings that each ran with.
    """
    stores = aligned([read_store(path, "descriptors") for path in paths])
    seconds = {path: store.settings.get("describe_seconds") or 0 for path, store in zip(paths, stores, strict=True)}
    inputs = {store.settings["descriptor"]: store.settings["descriptor_settings"] for store in stores}
    stores[0].settings.update(describe_seconds=sum(seconds.values()), inputs=inputs)
    return stores


def described(stores: Sequence[Store]) -> DescribedShapes:
    """The shapes of those stores, as a retriever takes them."""
    return DescribedShapes.of(stores[0].labels, [store.values for store in stores])
