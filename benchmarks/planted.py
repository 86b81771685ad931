"""Plant copies and near misses among real meshes and generated parts, and see what `duplicates` makes of them.

python benchmarks/planted.py DEST/psb DEST/modelnet10 DEST/shrec11 --count 40
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import fast_simplification
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from shapeseek import find_duplicates
from shapeseek.datasets.files import shape_files
from shapeseek.datasets.parts import PARTS, circle, extruded
from shapeseek.geometry.moments import moments
from shapeseek.meshes.cleaning import clean
from shapeseek.meshes.laplacian import subdivided
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.shape import Shape

_SAME = ("format", "pose", "subdivided", "retessellated")
_RELATED = ("scaled", "mirrored", "decimated")
_DIFFERENT = ("2% longer", "2% longer, retessellated", "one more hole")


def _variants(shape: Shape, other: Shape | None, random: np.random.Generator) -> Iterator[tuple[str, Shape]]:
    """`other` is the same part with another number of segments."""

    def longer(item: Shape) -> Shape:
        axis = moments(item).axes[:, 0]
        return Shape(item.vertices + 0.02 * np.outer(item.vertices @ axis, axis), item.faces)

    yield "pose", shape
    yield "subdivided", subdivided(shape)
    yield "scaled", Shape(shape.vertices * random.uniform(1.2, 3), shape.faces)
    yield "mirrored", Shape(shape.vertices * (-1, 1, 1), shape.faces)
    yield "2% longer", longer(shape)
    if other is not None:
        yield "retessellated", other
        yield "2% longer, retessellated", longer(other)
    elif len(shape.faces) >= 500:
        vertices, faces = fast_simplification.simplify(shape.vertices, shape.faces, 0.5)
        yield "decimated", Shape(vertices, faces.astype(np.int64))


def _part(number: int, seed: int, segments: int) -> Shape:
    random = np.random.default_rng([seed, number])
    return clean(PARTS[number % len(PARTS)](lambda length: length * random.uniform(0.75, 1.3), segments))


def _save(shape: Shape, stem: Path, random: np.random.Generator, turn: bool = True) -> None:
    vertices = (
        Rotation.random(rng=random).apply(shape.vertices) + 20 * random.normal(size=3) if turn else shape.vertices
    )
    stem.parent.mkdir(exist_ok=True)
    suffix = random.choice([".stl", ".obj", ".ply"]) if stem.name != "original" else ".off"
    trimesh.Trimesh(vertices, shape.faces, process=False).export(f"{stem}{suffix}")


def plant(folder: Path, sources: list[Path], count: int, seed: int) -> None:
    random, originals = np.random.default_rng(seed), []
    for source in sources:
        for file in random.permutation(np.array(list(shape_files(source).values())))[:count]:
            originals.append((f"{source.name}-{file.stem}", read_shape(file).fitted(50), None))
    for number in range(count):
        pair = [_part(number, seed, int(n)) for n in random.choice([16, 20, 24, 32, 48, 64], 2, replace=False)]
        first, second = (Shape(item.vertices * 25, item.faces) for item in pair)
        originals.append((f"{PARTS[number % len(PARTS)].__name__}-{number}", first, second))  # type: ignore[arg-type]
    for name, shape, other in originals:
        _save(shape, folder / name / "original", random, turn=False)
        _save(shape, folder / name / "format", random, turn=False)
        for kind, variant in _variants(shape, other, random):
            _save(variant, folder / name / kind, random)
    for number in range(count // 2):
        outline = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * random.uniform(20, 60, 2)
        holes = [circle(random.uniform(0.5, 3), 24, x, y) for x, y in ((-12, -11), (12, 11), (-12, 11), (3, -2))]
        thickness = random.uniform(1, 8)
        for kind, kept in (("original", 3), ("pose", 3), ("one more hole", 4)):
            _save(extruded(outline, holes[:kept], thickness), folder / f"plate-{number}" / kind, random)


def report(folder: Path, related: bool) -> None:
    start = time.perf_counter()
    groups = find_duplicates(folder, related=related)
    print(f"\n{'--related' if related else 'default'}: {time.perf_counter() - start:.0f} s")
    group_of = {Path(path).with_suffix(""): number for number, group in enumerate(groups) for path in group.paths}
    planted, found = Counter[str](), Counter[str]()
    for stem in (Path(name).with_suffix("") for name in shape_files(folder)):
        planted[stem.name] += 1
        is_grouped = group_of.get(stem, -1) == group_of.get(stem.with_name("original"), -2)
        found[stem.name] += is_grouped
        # A symmetric shape's mirror image is the same part, and so is a copy that decimation has left as it was.
        if stem.name in (_DIFFERENT if is_grouped else _SAME + _RELATED * related):
            print(f"  {'grouped' if is_grouped else 'missed'}: {stem}")
    for kind in _SAME + _RELATED + _DIFFERENT:
        print(f"{kind:26} {found[kind]:4} of {planted[kind]:4} grouped with their original")
    mixed = [names for group in groups if len(names := {Path(path).parent.name for path in group.paths}) > 1]
    print(f"groups of several originals: {mixed or 'none'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=40, help="originals from each folder, and generated ones")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        plant(Path(scratch), options.sources, options.count, options.seed)
        for related in (False, True):
            report(Path(scratch), related)


if __name__ == "__main__":
    main()
