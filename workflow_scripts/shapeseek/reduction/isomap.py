"""Isomap (Tenenbaum et al. 2000): classical scaling of the shortest paths between neighbours."""

from shapeseek.reduction.graph import geodesics, neighbour_graph
from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import classical_scaling


def isomap(sample: Sample, dims: int, *, neighbours: int) -> Embedding:
    return Embedding(classical_scaling(geodesics(neighbour_graph(sample.distances, neighbours)), dims))
