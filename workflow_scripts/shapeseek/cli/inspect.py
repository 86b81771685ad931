"""Read and clean one file, and show what it holds, in its own units."""

import argparse

from shapeseek.cli.arguments import add_options
from shapeseek.cli.output import show
from shapeseek.core.arguments import user_path
from shapeseek.meshes.suffixes import SUFFIXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("file", type=user_path, metavar="FILE", help=" ".join(SUFFIXES))
    add_options(parser, "format")


def run(options: argparse.Namespace) -> int:
    """Run the command, and return its exit status."""
    from shapeseek.meshes.reading import read_shape
    from shapeseek.meshes.topology import topology

    shape = read_shape(options.file)
    links = None if shape.is_cloud else topology(shape)
    low, high = shape.bounds()
    record = {
        "file": str(options.file),
        "kind": "point cloud" if shape.is_cloud else "mesh",
        "vertices": len(shape.vertices),
        "faces": len(shape.faces),
        "area": float(shape.areas.sum()),
        "components": links.components if links else 0,
        "watertight": bool(links and links.watertight),
        "manifold": bool(links and links.manifold),
        "extent": (high - low).tolist(),
    }
    show(record, options.format)
    return 0
