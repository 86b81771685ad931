"""The rules `publish_table` and `publish_figure`."""

from pathlib import Path

from shapeseek.storage.atomic import copy_file


def publish(result: Path, extra: Path, original: list[Path]) -> None:
    """Copy a data set's table with its provenance, or its figure in both formats, to the top of results/."""
    for source, target in zip(original, (result, extra), strict=True):
        copy_file(source, target)
