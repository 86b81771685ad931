"""Saves this version's files as an archive here. Run it once for each new format version, and never replace one.

Each index in an archive is a folder named after its method, and expected.json holds its answer to one query.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from shapeseek import Index, load_encoder
from shapeseek.datasets.solids import box, joined
from shapeseek.retrievers.recipes import own
from shapeseek.retrievers.recipes.schema import InputRecipe
from shapeseek.storage.store import Store, strings, write_store

INPUTS = np.linspace(0, 1, 21, dtype=np.float32).reshape(3, 7)


def block(number):
    return joined(box((3 + number % 3 * 4 + number / 20, 2, 1)), box((1, 1, 1 + number % 3), (1, 0.2, 3)))


def main(name):
    folder, shapes = Path(tempfile.mkdtemp()), {f"block {number}": block(number) for number in range(18)}
    labels, expected = {name: str(number % 3) for number, name in enumerate(shapes)}, {}
    shutil.unpack_archive(Path(__file__).with_name("formats-1-folders.tar.xz"), older := tempfile.mkdtemp())
    model = shutil.copytree(Path(older, "model"), folder / "model")  # a tiny DINOv2 with random weights
    own.classifier_inputs = lambda *_: [InputRecipe(descriptor="csd")]  # so that the checkpoint is small
    for method in ("unlabelled", "CSD", "CSD-MDS", "LLE-SR-D2-C", "labelled-two-stage"):
        index = Index.build(shapes, folder / method, method=method, labels=labels, units="mm", model=model)
        expected[method] = [[match.path, match.distance] for match in index.query(block(19), 3).matches]
    expected["encoder"] = load_encoder(next(folder.glob("CSD-MDS/model-*/*.safetensors"))).encode_rows(INPUTS).tolist()
    names = strings(["a", "b", "é"])
    write_store(folder / "store.h5", "descriptors", Store(names, names, names, INPUTS, {"k": 1}, {"d": "empty"}))
    (folder / "expected.json").write_text(json.dumps(expected))
    shutil.make_archive(str(Path(__file__).with_name(name)), "xztar", folder, owner="nobody", group="nogroup")


if __name__ == "__main__":
    main(sys.argv[1])
