"""Saves this version's files as an archive here. Run it once for each new format version, and never replace one."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from shapeseek import Index
from shapeseek.datasets.solids import box, joined
from shapeseek.encoder.checkpoint import load_encoder
from shapeseek.encoder.tensors import write_tensors
from shapeseek.encoder.classifier import Classifier
from shapeseek.storage.store import Store, strings, write_store

INPUTS = np.linspace(0, 1, 21, dtype=np.float32).reshape(3, 7)


def block(number):
    return joined(box((3 + number % 3 * 4 + number / 20, 2, 1)), box((1, 1, 1 + number % 3), (1, 0.2, 3)))


def main(name):
    folder, shapes = Path(tempfile.mkdtemp()), {f"block {number}": block(number) for number in range(18)}
    labels, expected = {name: str(number % 3) for number, name in enumerate(shapes)}, {}
    for method in ("unlabelled-nonrigid", "CSD-MDS", "LLE-SR-D2-C"):
        index = Index.build(shapes, folder / method, method=method, labels=labels, units="mm")
        expected[method] = [[match.path, match.distance] for match in index.query(block(19), 3).matches]
    expected["encoder"] = load_encoder(next(folder.glob("CSD-MDS/model-*/*.safetensors")))[0].encode(INPUTS).tolist()

    classifier = Classifier([(7,)], 3).eval()
    for parameter in classifier.parameters():
        parameter.data = (parameter.data * 12).round() / 12  # so that it packs small
    ingredient = {"descriptor": "csd", "columns": None, "square_root": False, "as_points": False}
    notes = {"classes": list("abc"), "shapes": [[7]], "ingredients": [ingredient], "settings": {}}
    write_tensors(folder / "classifier.safetensors", classifier.state_dict(), notes)
    expected["classifier"] = classifier.outputs([INPUTS])[0].tolist()

    names = strings(["a", "b", "é"])
    write_store(folder / "store.h5", "descriptors", Store(names, names, names, INPUTS, {"k": 1}, {"d": "empty"}))
    (folder / "expected.json").write_text(json.dumps(expected))
    shutil.make_archive(str(Path(__file__).with_name(name)), "xztar", folder, owner="nobody", group="nogroup")


if __name__ == "__main__":
    main(sys.argv[1])
