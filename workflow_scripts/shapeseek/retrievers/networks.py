"""The family of Wang et al.: ResNets that learn to give each shape's place in a refined embedding."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import msgspec

from shapeseek.core.arrays import Array
from shapeseek.encoder.checkpoint import load_encoder, save_encoder
from shapeseek.encoder.model import Architecture, Encoder
from shapeseek.encoder.optimising import Schedule, describe_device, steps_for, training_run
from shapeseek.encoder.training import train
from shapeseek.retrievers.embedding import embed
from shapeseek.retrievers.interface import FitOptions, Retriever
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import NetworkSpec
from shapeseek.retrievers.targets import make_targets

_EPOCHS, _MOST_STEPS = 12, 6000


class NetworkRetriever(Retriever[NetworkSpec]):
    """A code is two or three numbers. The workflow runs the three steps of `learn` as rules of their own."""

    def learn(self, training: DescribedShapes, options: FitOptions) -> None:
        """Embed the training shapes, refine the embedding by attraction and repulsion, and train the networks on it."""
        if options.checkpoint.exists():
            return
        spec, descriptors, classes = self.spec, training.descriptors()[0], training.classes
        targets = options.targets or make_targets(
            spec.targets, embed(spec.embedding, descriptors, classes).points[:, 0], classes
        )
        steps = spec.steps or steps_for(len(targets.rows), _EPOCHS, _MOST_STEPS)
        sizes = descriptors.shape[1:], targets.points.shape[1], spec.width, spec.intervals
        architecture = Architecture(*sizes, spec.regression, spec.logarithm)
        schedule = Schedule(steps, options.seed, learning_rate=spec.learning_rate)
        with training_run(options.checkpoint, options.code_version, options.device) as (device, resume):
            encoder = train(descriptors[targets.rows], targets.points, architecture, schedule, device, resume)
            used = asdict(schedule) | {
                "M": None if spec.regression else spec.intervals,
                "device": describe_device(device),
            }
            save_encoder(options.checkpoint, encoder, targets.settings | used, msgspec.to_builtins(spec.inputs))

    def encode(self, descriptors: Sequence[Array]) -> Array:
        """float32 (m, 1, dims)."""
        return self._trained[0].encode(descriptors[0])[:, None]

    def report(self) -> dict[str, Any]:
        """The settings of all three steps, from the checkpoint."""
        return self._trained[1]

    @cached_property
    def _trained(self) -> tuple[Encoder, dict[str, Any]]:
        return load_encoder(self.checkpoint)
