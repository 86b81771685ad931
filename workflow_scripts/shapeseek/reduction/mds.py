"""Classical multidimensional scaling."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.reduction.pca import pca
from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import classical_scaling, landmark_scaling, signed


def mds(sample: Sample, dims: int) -> Embedding:
    """Under the Euclidean distance this equals PCA, which scikit-learn computes without any matrix of distances."""
    if sample.distance != "l2":
        return Embedding(scale_distances(sample, dims))
    points = signed(pca(sample, dims).points)
    return Embedding(np.pad(points, ((0, 0), (0, dims - points.shape[1]))))


def scale_distances(sample: Sample, dims: int) -> Array:
    """(n, dims): classical scaling of the sample's distances or, in a large sample, of those to some landmarks."""
    if not sample.is_large:
        return classical_scaling(sample.distances, dims)
    landmarks = sample.landmarks()
    distances = np.concatenate([sample.between(rows) for rows in sample.blocks(landmarks)])
    return landmark_scaling(distances, landmarks, dims)
