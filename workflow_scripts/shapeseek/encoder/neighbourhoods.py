"""A member of the classifier that reads small neighbourhoods of points, after PointNet++ (Qi et al. 2017)."""

import torch
from torch import Tensor, nn

from shapeseek.encoder.classifier_networks import PointsMember

_PATCHES, _PATCH_POINTS = 192, 12  # a patch is a point with its nearest points
_REGIONS, _REGION_PATCHES = 48, 10  # a region is a patch with its nearest patches
_PATCH_WIDTH, _REGION_WIDTH, _SHAPE_WIDTH = 48, 128, 384
_OFFSET_SCALE, _PLACE_SCALE = 12, 3  # they bring the offsets within a patch, and the places of patches, to about 1


class NeighbourhoodMember(PointsMember):
    """Describes patches of the surface, then regions of patches, and then the whole shape.

    It sees finer detail than the grids of the other members do. A step costs a third of theirs, so it takes three.
    """

    pace = 3

    def __init__(self, classes: int) -> None:
        super().__init__([_Hierarchy()], 2 * _SHAPE_WIDTH, classes)

    def arranged(self, inputs: Tensor) -> Tensor:
        """(n, 192 × 12, 3): the points of each patch, its centre first. Any first few centres are spread evenly."""
        patches = []
        for points in inputs.split(64):
            points = points.repeat(1, -(-_PATCH_POINTS // points.shape[1]), 1)
            patches.append(_taken(points, _nearest(_spread(points), points, _PATCH_POINTS)).flatten(1, 2))
        return torch.cat(patches)

    def drawn(self, points: Tensor) -> Tensor:
        """(batch, 192, 12, 3): the points by patch."""
        return points.unflatten(1, (_PATCHES, _PATCH_POINTS))


class _Hierarchy(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # A patch is described by how far it reaches in some fixed random directions, its covariance and its place.
        self.register_buffer("directions", nn.Linear(3, _PATCH_WIDTH).weight.detach().T.contiguous())
        widening = nn.Linear(2 * _PATCH_WIDTH, _REGION_WIDTH, bias=False)
        self.patch = nn.Sequential(*_dense(_PATCH_WIDTH + 9, 2 * _PATCH_WIDTH), widening)
        self.place, self.own = (nn.Linear(size, _REGION_WIDTH, bias=False) for size in (3, _REGION_WIDTH))
        self.normalise = nn.BatchNorm1d(_REGION_WIDTH)
        self.region = nn.Sequential(*_dense(_REGION_WIDTH + 3, 256), *_dense(256, _SHAPE_WIDTH))

    def forward(self, patches: Tensor) -> Tensor:
        """(batch, 768), from the points (batch, 192, 12, 3) of the patches."""
        centres = patches[:, :, 0]
        offsets, places = (patches - centres[:, :, None]) * _OFFSET_SCALE, centres * _PLACE_SCALE
        with torch.autocast(patches.device.type, enabled=False):
            spreads = _covariances(offsets)
            members = _nearest(centres[:, :_REGIONS], centres, _REGION_PATCHES)
        reaches = (offsets @ self.get_buffer("directions")).amax(dim=2)
        described = torch.cat([reaches, spreads.to(reaches.dtype), places.to(reaches.dtype)], dim=2)
        features, located = self.patch(described.flatten(0, 1)).unflatten(0, (-1, _PATCHES)), self.place(places)
        # A linear layer over a patch's offset from its region's centre is the difference of two that are shared.
        regions = _taken(features + located, members).max(dim=2).values - located[:, :_REGIONS]
        regions = torch.relu(self.normalise((regions + self.own(features[:, :_REGIONS])).flatten(0, 1)))
        regions = self.region(torch.cat([regions, places[:, :_REGIONS].flatten(0, 1).to(regions.dtype)], dim=1))
        regions = regions.unflatten(0, (-1, _REGIONS))
        return torch.cat([regions.max(dim=1).values, regions.mean(dim=1)], dim=1)


def _dense(inputs: int, outputs: int) -> list[nn.Module]:
    return [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(inplace=True)]


def _covariances(offsets: Tensor) -> Tensor:
    """(batch, patches, 6): the distinct entries of each patch's covariance matrix, scaled to a trace of 3."""
    centred = offsets - offsets.mean(dim=2, keepdim=True)
    entries = (centred.transpose(2, 3) @ centred).flatten(2)[..., [0, 4, 8, 1, 2, 5]]
    return 3 * entries / (entries[..., :3].sum(dim=2, keepdim=True) + 1e-6)


def _spread(points: Tensor) -> Tensor:
    """(batch, 192, 3): some of the points (batch, n, 3), each of which is the farthest from those before it."""
    rows, columns = torch.arange(len(points), device=points.device), points.transpose(1, 2).contiguous()
    chosen, gaps = [points[:, 0]], torch.full_like(points[..., 0], torch.inf)
    for _ in range(_PATCHES - 1):
        gaps = gaps.minimum((columns - chosen[-1][:, :, None]).square().sum(dim=1))
        chosen.append(points[rows, gaps.argmax(dim=1)])
    return torch.stack(chosen, dim=1)


def _nearest(centres: Tensor, points: Tensor, count: int) -> Tensor:
    """(batch, m, count): for each of `centres` (batch, m, 3), the numbers of its nearest points, the nearest first."""
    return torch.cdist(centres, points).topk(count, largest=False).indices


def _taken(values: Tensor, numbers: Tensor) -> Tensor:
    """(batch, m, k, d): the rows `numbers` (batch, m, k) of each shape's `values` (batch, n, d)."""
    rows = (numbers + values.shape[1] * torch.arange(len(values), device=values.device)[:, None, None]).flatten()
    # Each device gets the form of indexing whose gradient it adds up in a fixed order, so that a seed repeats.
    table = values.flatten(0, 1)
    return (table[rows] if values.is_cuda else table.index_select(0, rows)).unflatten(0, numbers.shape)
