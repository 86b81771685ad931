"""The checkpoint of the `labelled` family: training its classifier from descriptors, and predicting with it."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import msgspec
import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError
from shapeseek.encoder.classifier import Classifier, train_classifier
from shapeseek.encoder.optimising import Schedule, describe_device, steps_for, training_run
from shapeseek.encoder.tensors import read_tensors, write_tensors
from shapeseek.retrievers.features import input_vectors
from shapeseek.retrievers.format1 import checkpoint_inputs
from shapeseek.retrievers.interface import FitOptions
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import InputSpec, LabelledSpec
from shapeseek.search.two_stage import two_stage_rows

_MOST_STEPS = 8000


def train_and_save(spec: LabelledSpec, training: DescribedShapes, options: FitOptions) -> None:
    """Train the classifier, and write the checkpoint. `hide_every` counts the classes in alphabetical order."""
    hidden = np.unique(training.labels)[spec.hide_every - 1 :: spec.hide_every].tolist() if spec.hide_every else []
    training = training.subset(np.flatnonzero(~np.isin(training.labels, hidden)))
    if len(names := np.unique(training.labels)) < 2:
        raise UserError(f"{spec.name} needs training shapes of at least two classes")
    inputs = _network_inputs(spec.inputs, training.descriptors())
    steps = spec.steps or steps_for(len(training), spec.epochs, _MOST_STEPS)
    with training_run(options.checkpoint, options.code_version, options.device) as (device, resume):
        schedule = Schedule(steps, options.seed, learning_rate=spec.learning_rate)
        drawn_as = [item.drawn_as for item in spec.inputs]
        model = train_classifier(inputs, training.classes, schedule, device, resume, drawn_as)
        used = asdict(schedule) | {"training_shapes": len(training), "device": describe_device(device)}
        notes = {"classes": names.tolist(), "shapes": [values.shape[1:] for values in inputs]}
        notes |= {"inputs": msgspec.to_builtins(spec.inputs), "settings": used | {"hidden_classes": hidden}}
        write_tensors(options.checkpoint, model.state_dict(), notes)


class TrainedClassifier:
    """A classifier on the processor, with the `inputs`, `classes` and `settings` that its checkpoint names."""

    def __init__(self, path: Path) -> None:
        tensors, notes = read_tensors(path)
        self.inputs, self.classes, self.settings = checkpoint_inputs(path, notes), notes["classes"], notes["settings"]
        self.model = Classifier(notes["shapes"], len(self.classes), [item.drawn_as for item in self.inputs]).eval()
        self.model.load_state_dict(tensors)
        self._shapes = [tuple(shape) for shape in notes["shapes"]]

    def predict(self, descriptors: Sequence[Array]) -> Array:
        """(m, D): whole predictions, which `cut_code` takes, from one array (m, ...) for each input."""
        inputs = _network_inputs(self.inputs, descriptors)
        if [values.shape[1:] for values in inputs] != self._shapes:
            raise UserError(f"give one row for each shape, with descriptors of the shapes {self._shapes}")
        found = self.model.predict(inputs)
        rows = two_stage_rows(found.points, found.trusted, found.features)
        return np.column_stack([rows, found.probabilities.argmax(axis=1).astype(np.float32)])


def _network_inputs(inputs: Sequence[InputSpec], descriptors: Sequence[Array]) -> list[Array]:
    return [
        values if item.as_points else np.ascontiguousarray(input_vectors(item, values))
        for item, values in zip(inputs, descriptors, strict=True)
    ]
