"""An ensemble that predicts a shape's class, places the shape in the plane, and says whether to trust that place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from shapeseek.core.arrays import Array
from shapeseek.encoder.class_layout import class_layout, place
from shapeseek.encoder.classifier_networks import FEATURES, DepthMember, Member, VectorMember, VoxelMember
from shapeseek.encoder.neighbourhoods import NeighbourhoodMember
from shapeseek.encoder.optimising import Resume, Schedule, optimise

_BATCH = 64
_SMOOTHING = 0.1  # label smoothing, so the surest prediction has a probability of about 0.9
_SURE = 0.7  # the least probability of a prediction that is trusted
_FAR = 0.05  # the share of the training shapes that count as far from their class
_CALIBRATION_SHAPES = 4000
_POINTS_MEMBERS = {"voxels": VoxelMember, "depths": DepthMember, "neighbourhoods": NeighbourhoodMember}


@dataclass(frozen=True)
class Prediction:
    """What the classifier says about n shapes."""

    probabilities: Array  # (n, classes)
    features: Array  # (n, members × 256), of unit length: the long descriptor
    points: Array  # (n, 2): each shape's position in the layout of the classes
    trusted: Array  # (n,) bool: the class is likely enough, and the features are near those of its training shapes


class Classifier(nn.Module):
    """An ensemble of one network for each input. `shapes` gives the array shape of each input for one 3D shape.

    An input of shape (points, 3) holds points of an upright shape, and any other input is a vector. For each input,
    `drawn_as` says whether its points are read as "voxels", "depths" or "neighbourhoods". By default they are voxels.
    """

    centres: Tensor  # (classes, 2): the position of each class in the plane
    prototypes: Tensor  # (classes, members × 256): the mean features of each class, of unit length
    least_likeness: Tensor  # the least cosine between a shape's features and its class's prototype that is trusted

    def __init__(self, shapes: Sequence[Sequence[int]], classes: int, drawn_as: Sequence[str] = ()) -> None:
        super().__init__()
        self.members: list[Member] = [
            _POINTS_MEMBERS[form](classes) if len(shape) == 2 else VectorMember(shape[0], classes)
            for shape, form in zip(shapes, drawn_as or ["voxels"] * len(shapes), strict=True)
        ]
        self.networks = nn.ModuleList(self.members)
        self.register_buffer("centres", torch.zeros(classes, 2))
        self.register_buffer("prototypes", torch.zeros(classes, FEATURES * len(shapes)))
        self.register_buffer("least_likeness", torch.zeros(()))

    def predict(self, inputs: Sequence[Array]) -> Prediction:
        """Classify and place n shapes. `inputs` has one float32 array (n, ...) for each member."""
        probabilities, features = self.outputs(inputs)
        likeness = np.einsum("ij,ij->i", features, self.prototypes.cpu().numpy()[probabilities.argmax(axis=1)])
        trusted = (probabilities.max(axis=1) >= _SURE) & (likeness >= float(self.least_likeness))
        return Prediction(probabilities, features, place(probabilities, self.centres.cpu().numpy()), trusted)

    @torch.no_grad()
    def outputs(self, inputs: Sequence[Array]) -> tuple[Array, Array]:
        """The probabilities (n, classes) and the features (n, members × 256) of n shapes.

        The probabilities are the normalised geometric mean of the members'. The features are the members' own,
        concatenated with equal weight and scaled to unit length.
        """
        features, logits = [], []
        for member, values in zip(self.members, inputs, strict=True):
            batches = [
                [torch.stack(forms).mean(dim=0) for forms in zip(*map(member, member.equivalents(batch)), strict=True)]
                for batch in map(member.arranged, torch.as_tensor(values, device=self.centres.device).split(_BATCH))
            ]
            features.append(functional.normalize(torch.cat([batch[0] for batch in batches])))
            logits.append(torch.cat([batch[1] for batch in batches]))
        probabilities = torch.stack(logits).mean(dim=0).softmax(dim=1)
        return probabilities.cpu().numpy(), functional.normalize(torch.hstack(features)).cpu().numpy()


def train_classifier(
    inputs: Sequence[Array],
    classes: Array,
    schedule: Schedule,
    device: torch.device,
    resume: Resume | None = None,
    drawn_as: Sequence[str] = (),
) -> Classifier:
    """Train a classifier and lay out its classes in the plane.

    `classes` (n,) holds the class of each training shape, numbered from 0. `inputs` has one float32 array (n, ...) for
    each member, and `drawn_as` is as in `Classifier`.
    """
    torch.manual_seed(schedule.seed)
    sizes = np.bincount(classes)
    model = Classifier([values.shape[1:] for values in inputs], len(sizes), drawn_as).to(device)
    tensors = [
        member.arranged(torch.as_tensor(values, device=device))
        for member, values in zip(model.members, inputs, strict=True)
    ]
    targets = torch.as_tensor(classes, device=device)
    for member, values in zip(model.members, tensors, strict=True):
        member.calibrate(values)
    # A shape of a rare class is drawn more often, so that a class's share of the draws grows with the square root of
    # its size. On a logarithmic scale, that is halfway to equal shares.
    draws = np.repeat(np.arange(len(classes)), np.rint(2 * np.sqrt(sizes.max() / sizes)).astype(int)[classes])

    pace = max(member.pace for member in model.members)

    def backpropagate(batch: Array, step: int) -> Tensor:
        rows, pairs = draws[batch], zip(model.members, tensors, strict=True)
        logits = [member(values[rows])[1] for member, values in pairs if step % pace < member.pace]
        losses = [functional.cross_entropy(item, targets[rows], label_smoothing=_SMOOTHING) for item in logits]
        torch.stack(losses).sum().backward()
        return torch.stack(losses).mean()

    paced = replace(schedule, steps=schedule.steps * pace)
    optimise(model, backpropagate, len(draws), paced, resume and resume.of(drawn_as, *inputs, classes))
    _calibrate(model, inputs, classes)
    return model


def _calibrate(model: Classifier, inputs: Sequence[Array], classes: Array) -> None:
    """Set the model's class centres, prototypes and threshold of trust, from some training shapes of each class."""
    share = max(10, _CALIBRATION_SHAPES // len(model.centres))
    rows = np.concatenate([np.flatnonzero(classes == number)[:share] for number in range(len(model.centres))])
    probabilities, features = model.outputs([values[rows] for values in inputs])
    sums = torch.zeros(model.prototypes.shape).index_add_(0, torch.as_tensor(classes[rows]), torch.as_tensor(features))
    prototypes = functional.normalize(sums)
    model.prototypes.copy_(prototypes)
    model.centres.copy_(torch.as_tensor(class_layout(probabilities)))
    model.least_likeness.fill_(np.quantile(np.einsum("ij,ij->i", features, prototypes.numpy()[classes[rows]]), _FAR))
