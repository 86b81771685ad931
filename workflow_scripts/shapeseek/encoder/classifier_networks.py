"""The members of the classifier: one network for each of its inputs."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

from shapeseek.encoder.precision import fastest_dtype

FEATURES = 256  # the length of each member's feature vector
_GRID = 32
_CONVOLUTIONS = ((1, 32, 4, 2), (32, 48, 3, 2), (48, 48, 3, 1), (48, 96, 3, 2), (96, 96, 3, 1))
_PIXELS, _EDGE = 48, 0.999
_DEPTH_CONVOLUTIONS = ((2, 32, 4, 2), (32, 64, 3, 2), (64, 64, 3, 1), (64, 128, 3, 2), (128, 128, 3, 2))
_FILL = 0.9  # the fraction of the grid that a shape fills, which leaves room for stretching
_STRETCH, _SHIFT = 0.15, 0.02


class Member(nn.Module):
    """One network of the ensemble. In training mode, it augments its inputs at random."""

    pace = 1  # how many steps of training it takes for each step of the schedule

    def __init__(self, body: list[nn.Module], inputs: int, classes: int) -> None:
        super().__init__()
        summary = [nn.Dropout(0.2), nn.Linear(inputs, FEATURES, bias=False), nn.BatchNorm1d(FEATURES)]
        self.body, self.head = nn.Sequential(*body, *summary), nn.Linear(FEATURES, classes)

    def calibrate(self, inputs: Tensor) -> None:
        """Learn any scaling from the training inputs."""

    def arranged(self, inputs: Tensor) -> Tensor:
        """The inputs after any work that is needed only once for each shape. The other methods take this form."""
        return inputs

    def prepared(self, inputs: Tensor) -> Tensor:
        """A batch of inputs in the form that the network's body takes, augmented if the network is in training mode."""
        raise NotImplementedError

    def equivalents(self, inputs: Tensor) -> list[Tensor]:
        """Equivalent forms of a batch of inputs, over which a prediction is averaged. By default, just the batch."""
        return [inputs]

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The features (batch, FEATURES) and the logits (batch, classes) of a batch of inputs."""
        prepared, dtype = self.prepared(inputs), fastest_dtype(inputs.device)
        with torch.autocast(inputs.device.type, dtype=torch.bfloat16, enabled=dtype == torch.bfloat16):
            features = self.body(prepared).float()
        return features, self.head(torch.relu(features))


class VectorMember(Member):
    """A multilayer perceptron for descriptors of shape (batch, length)."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, length: int, classes: int) -> None:
        super().__init__([nn.Linear(length, 2 * FEATURES), nn.GELU()], 2 * FEATURES, classes)
        self.register_buffer("mean", torch.zeros(length))
        self.register_buffer("deviation", torch.ones(length))

    def calibrate(self, inputs: Tensor) -> None:
        """Learn the mean and the standard deviation of each column of the training inputs (n, length)."""
        deviation, mean = torch.std_mean(inputs, dim=0, correction=0)
        self.mean.copy_(mean)
        # The added terms keep a column that hardly varies from being magnified by the standardisation.
        self.deviation.copy_(deviation + 0.1 * deviation.mean() + 1e-12)

    def prepared(self, inputs: Tensor) -> Tensor:
        """(batch, length): the standardised inputs, with Gaussian noise added in training mode."""
        scaled = (inputs - self.mean) / self.deviation
        return scaled + 0.3 * torch.randn_like(scaled) if self.training else scaled


class PointsMember(Member):
    """A network for points (batch, n, 3) of upright shapes, with Z up, which it draws as voxels or as pictures."""

    def drawn(self, points: Tensor) -> Tensor:
        """The voxels or pictures that the network's body takes, from points (batch, n, 3)."""
        raise NotImplementedError

    def prepared(self, inputs: Tensor) -> Tensor:
        """The drawn points. In training mode, they are turned, mirrored, stretched and shifted at random first."""
        return self.drawn(_varied(inputs) if self.training else inputs)

    def equivalents(self, inputs: Tensor) -> list[Tensor]:
        """Eight forms of the points: the four quarter turns about Z, and their mirror images."""
        orders = product(([0, 1, 2], [1, 0, 2]), (1, -1), (1, -1))
        return [inputs[..., order] * inputs.new_tensor([x, y, 1]) for order, x, y in orders]


class VoxelMember(PointsMember):
    """A 3-D convolutional network over a voxel grid of the points."""

    def __init__(self, classes: int) -> None:
        body = _convolutions(nn.Conv3d, nn.BatchNorm3d, _CONVOLUTIONS)
        super().__init__(body, _CONVOLUTIONS[-1][1] * (_GRID // 8) ** 3, classes)
        self.to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]

    def drawn(self, points: Tensor) -> Tensor:
        """(batch, 1, 32, 32, 32): the `voxels` of the points, in channels-last memory order."""
        return voxels(points).contiguous(memory_format=torch.channels_last_3d)


class DepthMember(PointsMember):
    """A 2-D convolutional network that is shared by six depth pictures of the points.

    It is as accurate as `VoxelMember`, but makes its mistakes on different shapes, so the two complement each other.
    """

    def __init__(self, classes: int) -> None:
        body = [*_convolutions(nn.Conv2d, nn.BatchNorm2d, _DEPTH_CONVOLUTIONS), _JoinSides()]
        super().__init__(body, 3 * _DEPTH_CONVOLUTIONS[-1][1] * (_PIXELS // 16) ** 2, classes)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def drawn(self, points: Tensor) -> Tensor:
        """(batch × 6, 2, 48, 48): the `depth_pictures` of the points."""
        return depth_pictures(points)


class _JoinSides(nn.Module):
    """Joins a shape's six views: the maximum of the four sides' features, then those of the top and of the bottom."""

    def forward(self, features: Tensor) -> Tensor:
        views = features.unflatten(0, (-1, 6))
        return torch.cat([views[:, :4].amax(dim=1), views[:, 4], views[:, 5]], dim=1)


def _convolutions(convolution: Any, normalisation: Any, sizes: Sequence[tuple[int, ...]]) -> list[nn.Module]:
    body: list[nn.Module] = []
    for inputs, outputs, size, stride in sizes:
        body.append(convolution(inputs, outputs, size, stride, 1, bias=False))
        body += [normalisation(outputs), nn.ReLU(inplace=True)]
    return [*body, nn.Flatten()]


def depth_pictures(points: Tensor) -> Tensor:
    """(batch × 6, 2, 48, 48): pictures of points (batch, n, 3) from the four sides, the top and the bottom.

    The points lie in the unit cube around the origin. Channel 0 holds the nearness of the nearest point in each pixel,
    or 0 if there is none. Channel 1 is the maximum of that over 3 × 3 pixels, which fills the gaps between the points.
    """
    x, y, z = (points * _FILL + 0.5).clamp(0, _EDGE).unbind(2)
    far_x, far_y = _EDGE - x, _EDGE - y
    across, down = torch.stack([y, far_y, far_x, x, x, x], dim=1), torch.stack([z, z, z, z, y, far_y], dim=1)
    pixels = (across * _PIXELS).long() * _PIXELS + (down * _PIXELS).long()
    nearness = torch.stack([x, far_x, y, far_y, z, 1 - z], dim=1) + 0.5
    pictures = points.new_zeros(len(points), 6, _PIXELS**2).scatter_reduce_(2, pixels, nearness, "amax")
    pictures = pictures.view(-1, _PIXELS, _PIXELS)
    wide = nn.functional.pad(pictures, (1, 1, 1, 1))  # slicing is several times faster than max pooling
    wide = wide[..., :-2].maximum(wide[..., 1:-1]).maximum(wide[..., 2:])
    filled = wide[:, :-2].maximum(wide[:, 1:-1]).maximum(wide[:, 2:])
    return torch.stack([pictures, filled], dim=3).permute(0, 3, 1, 2)


def voxels(points: Tensor) -> Tensor:
    """(batch, 1, 32, 32, 32): the density of points (batch, n, 3) that lie in the unit cube around the origin.

    Each point is shared trilinearly among its eight nearest cells. The totals are scaled to those of 2,048 points and
    capped at 2, and their square roots are returned.
    """
    places = ((points * _FILL + 0.5) * _GRID - 0.5).clamp(0, _GRID - 1.001)
    cells = places.long()
    shares = (1 - (places - cells), places - cells)
    first = (cells[..., 0] * _GRID + cells[..., 1]) * _GRID + cells[..., 2]
    # A GPU adds in any order, which changes a sum of floats from run to run. A sum of whole numbers stays the same.
    grid, unit = points.new_zeros(len(points), _GRID**3, dtype=torch.int32), 2**30 // points.shape[1]
    for x, y, z in product((0, 1), repeat=3):
        share = shares[x][..., 0] * shares[y][..., 1] * shares[z][..., 2]
        grid.scatter_add_(1, first + (x * _GRID + y) * _GRID + z, (share * unit).int())
    return (grid * (2048 / points.shape[1] / unit)).clamp_(max=2).sqrt_().view(-1, 1, _GRID, _GRID, _GRID)


def _varied(points: Tensor) -> Tensor:
    """The points (batch, n, 3) after a random quarter turn about Z, mirroring, stretch and shift for each shape."""
    swap, flip, stretch, shift = 2 * torch.rand(4, len(points), 1, 3, device=points.device) - 1
    scale = torch.exp(_STRETCH * stretch)
    scale = scale / scale.amax(dim=2, keepdim=True).clamp(min=1).sqrt()
    scale[..., :2] *= torch.where(flip[..., :2] < 0, -1, 1)
    return torch.where(swap[..., :1] < 0, points, points[..., [1, 0, 2]]) * scale + _SHIFT * shift
