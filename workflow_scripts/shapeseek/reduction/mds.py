"""Classical multidimensional scaling."""

from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import classical_scaling


def mds(sample: Sample, dims: int) -> Embedding:
    return Embedding(classical_scaling(sample.distances, dims))
