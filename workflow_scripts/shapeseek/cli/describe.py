"""Compute a descriptor of each file, and write them to an HDF5 store."""

import argparse
from dataclasses import replace
from pathlib import Path

from shapeseek.cli.arguments import add_options, expanded
from shapeseek.cli.output import complain
from shapeseek.core.arguments import choice, user_path
from shapeseek.core.errors import FileError, UserError
from shapeseek.meshes.suffixes import SUFFIXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="shape files, or folders of them")
    parser.add_argument("--descriptor", required=True, metavar="NAME", help="csd, fourier, shapedna, sprh, mr-sprh, …")
    parser.add_argument("-o", "--output", required=True, type=user_path, metavar="OUT.h5")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting of the descriptor: count=20"
    )
    add_options(parser, "jobs", "timeout", "device")


def run(options: argparse.Namespace) -> int:
    """The status is 1 if any file was left out; the others are written all the same."""
    from shapeseek.core.machine import RunOptions
    from shapeseek.core.validation import overridden
    from shapeseek.datasets.files import shape_files
    from shapeseek.descriptors.extraction import extract
    from shapeseek.descriptors.table import DESCRIPTORS
    from shapeseek.storage.store import is_store, write_store

    name = choice(options.descriptor, DESCRIPTORS, "descriptor")
    changes = {key: value for key, _, value in (pair.partition("=") for pair in options.set)}
    descriptor = replace(DESCRIPTORS[name], settings=overridden(DESCRIPTORS[name].settings, changes, "--set"))
    if options.output.exists() and not is_store(options.output):
        raise FileError(options.output, "it exists and is not a shapeseek store, so it is left as it is")
    options.output.parent.mkdir(parents=True, exist_ok=True)

    named = map(Path, expanded(options.files))
    paths = [file for path in named for file in (shape_files(path, SUFFIXES).values() if path.is_dir() else [path])]
    files = {str(path): path for path in paths}
    store = extract(files, descriptor, RunOptions.checked(options.jobs, options.timeout, options.device))
    for path, reason in store.left_out.items():
        complain(f"{path}: {reason}")
    if len(store) == 0:
        raise UserError("no file could be described, so nothing was written")
    write_store(options.output, "descriptors", replace(store, settings=store.settings | {"descriptor": name}))
    complain(f"wrote {len(store)} of {len(files)} shapes to {options.output}")
    return 1 if store.left_out else 0
