"""Generated collections, in ModelNet's folder layout, for use where no real collection is available."""

import io
from pathlib import Path

import numpy as np

from shapeseek.core.errors import UserError
from shapeseek.datasets.families import FAMILIES, Vary
from shapeseek.datasets.parts import PARTS
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.pose import random_pose
from shapeseek.meshes.shape import Shape

_VARIATION = 0.2  # each length of a shape lies within about this fraction of that length in its class
_STYLE_VARIATION = 0.5
_MOST_TURN = np.radians(20)


def class_name(number: int) -> str:
    """The name of a class of everyday shapes, such as "chair" or "chair_2".

    The first ten classes are the ten families. Each later class repeats a family with different proportions.
    """
    style, family = divmod(number, len(FAMILIES))
    return FAMILIES[family].__name__ + (f"_{style + 1}" if style else "")


def generated_shape(class_number: int, index: int, segments: int | None = None) -> Shape:
    """Member `index` of a class of everyday shapes. The same arguments always give the same shape.

    Its lengths, its size and its turn about the vertical are random, and so is the number of segments around its round
    surfaces unless `segments` is given.
    """
    own = np.random.default_rng([class_number, index])
    vary = _varying(own, class_number, _STYLE_VARIATION if class_number >= len(FAMILIES) else 0.0)
    shape = FAMILIES[class_number % len(FAMILIES)](vary, segments or 2 * int(own.integers(8, 20)))
    angle = own.uniform(-_MOST_TURN, _MOST_TURN)
    turn = np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
    return Shape(shape.vertices @ turn * 10 ** own.uniform(-1, 2), shape.faces)


def generated_part(class_number: int, index: int) -> Shape:
    """Member `index` of a class of mechanical parts, with seeded random lengths, tessellation and pose."""
    own = np.random.default_rng([class_number, index, 1])
    shape = PARTS[class_number](_varying(own, class_number, 0.0), int(own.integers(10, 48)))
    return random_pose(subdivided(shape) if own.random() < 0.3 else shape, own)


def _varying(own: np.random.Generator, class_number: int, style: float) -> Vary:
    shared = np.random.default_rng([class_number])
    return lambda length: float(length * np.exp(style * shared.uniform(-1, 1) + _VARIATION * own.uniform(-1, 1)))


def off_text(shape: Shape) -> str:
    """The mesh as the text of an OFF file, with nine significant digits."""
    text = io.StringIO()
    text.write(f"OFF\n{len(shape.vertices)} {len(shape.faces)} 0\n")
    np.savetxt(text, shape.vertices, "%.9g")
    np.savetxt(text, shape.faces, "3 %d %d %d")
    return text.getvalue()


def generate(folder: Path, classes: int, per_class: int, mechanical: bool = False) -> None:
    """Write a collection of everyday shapes, or of `mechanical` parts, as `<class>/<split>/<class>_<number>.off`.

    Every third shape of a class is in the split "test", and the others are in "train".
    """
    if mechanical and classes > len(PARTS):
        raise UserError(f"there are {len(PARTS)} families of mechanical parts, not {classes}")
    make = generated_part if mechanical else generated_shape
    for number in range(classes):
        name = PARTS[number].__name__ if mechanical else class_name(number)
        for index in range(per_class):
            path = folder / name / ("test" if index % 3 == 2 else "train") / f"{name}_{index:04}.off"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(off_text(make(number, index)), newline="")
