"""Classical multidimensional scaling."""

import numpy as np

from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import classical_scaling, landmark_scaling


def mds(sample: Sample, dims: int) -> Embedding:
    if not sample.is_large:
        return Embedding(classical_scaling(sample.distances, dims))
    landmarks = sample.landmarks()
    distances = np.concatenate([sample.between(rows) for rows in sample.blocks(landmarks)])
    return Embedding(landmark_scaling(distances, landmarks, dims))
