"""Score a Princeton distance matrix against its classification, in percent."""

import argparse

from shapeseek.cli.arguments import add_options
from shapeseek.cli.output import show
from shapeseek.core.arguments import user_path
from shapeseek.core.errors import FileError, UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("classes", type=user_path, metavar="CLASSES.cla")
    parser.add_argument("matrix", type=user_path, metavar="DISTANCES.matrix", help="N × N float32, in the .cla's order")
    meaning = "order equal distances by a new shuffle for each query (default), or by index as psbTable does"
    parser.add_argument("--ties", choices=("shuffle", "index"), default="shuffle", help=meaning)
    parser.add_argument("--seed", type=int, default=0, help="of the shuffle (default: 0)")
    parser.add_argument("--graded", action="store_true", help="add the SHREC 2006 measures, graded by the class tree")
    add_options(parser, "format")


def run(options: argparse.Namespace) -> int:
    """Run the command, and return its exit status."""
    import numpy as np

    from shapeseek.datasets.cla import read_cla
    from shapeseek.evaluation.graded import evaluate_by_tree
    from shapeseek.evaluation.matrix import read_matrix
    from shapeseek.evaluation.princeton import evaluate

    classification = read_cla(options.classes)
    labels = np.array(list(classification.labels.values()), dtype=object)
    distances = read_matrix(options.matrix, len(labels))
    seed = abs(options.seed) if options.ties == "shuffle" else None
    try:
        scores = evaluate(distances, labels, seed).means()
    except FileError:
        raise
    except UserError as error:
        raise FileError(options.classes, str(error)) from error
    if options.graded:
        scores |= evaluate_by_tree(distances, labels, classification.parents, seed)
    show(scores, options.format)
    return 0
