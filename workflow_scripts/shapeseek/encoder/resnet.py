"""The residual networks of Wang et al., Figure 3: 3-D for the Fourier descriptor, 1-D for vectors."""

from itertools import accumulate
from operator import mul

import torch
from torch import Tensor, nn

_LAYERS: dict[int, tuple[type[nn.Conv1d | nn.Conv3d], type[nn.BatchNorm1d | nn.BatchNorm3d]]] = {
    1: (nn.Conv1d, nn.BatchNorm1d),
    3: (nn.Conv3d, nn.BatchNorm3d),
}


def _convolution(rank: int, inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    convolution, normalisation = _LAYERS[rank]
    return nn.Sequential(convolution(inputs, outputs, size, stride, size // 2, bias=False), normalisation(outputs))


class Block(nn.Module):
    """Three convolutions and a shortcut that skips them: the bottleneck block of He et al."""

    def __init__(self, rank: int, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        narrow = outputs // 4
        self.layers = nn.Sequential(
            _convolution(rank, inputs, narrow, 1),
            nn.ReLU(inplace=True),
            _convolution(rank, narrow, narrow, 3, stride),
            nn.ReLU(inplace=True),
            _convolution(rank, narrow, outputs, 1),
        )
        same_size = inputs == outputs and stride == 1
        self.shortcut = nn.Identity() if same_size else _convolution(rank, inputs, outputs, 1, stride)

    def forward(self, features: Tensor) -> Tensor:
        """From (batch, inputs, ...) to (batch, outputs, ...), with each spatial size divided by the stride."""
        return torch.relu(self.layers(features) + self.shortcut(features))


class ResNet(nn.Module):
    """A convolution, max pooling (3-D only), four blocks, average pooling and one linear layer."""

    def __init__(self, rank: int, width: int, outputs: int) -> None:
        super().__init__()
        stem: list[nn.Module] = [_convolution(rank, 1, width, 5, stride=2 if rank == 3 else 1), nn.ReLU(inplace=True)]
        if rank == 3:
            # Pooling commutes with the ReLU, and putting it first leaves the ReLU an eighth of the work.
            stem.insert(1, nn.MaxPool3d(2))
        # As in He et al., the number of filters doubles wherever the length halves. The 3-D network halves it only
        # twice more, because the stem has already reduced a 16³ input to 4³.
        strides = (1, 2, 1, 2) if rank == 3 else (2, 2, 2, 2)
        widths = [width, *accumulate(strides[1:], mul, initial=2 * width)]
        blocks = [Block(rank, *sizes) for sizes in zip(widths, widths[1:], strides, strict=False)]
        self.features = nn.Sequential(*stem, *blocks)
        self.head = nn.Linear(widths[-1], outputs)

    def forward(self, inputs: Tensor) -> Tensor:
        """(batch, outputs), from inputs (batch, 1, length) for rank 1 or (batch, 1, n, n, n) for rank 3."""
        return self.head(self.features(inputs).flatten(2).mean(dim=2))
