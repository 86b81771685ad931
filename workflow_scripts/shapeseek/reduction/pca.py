"""Principal component analysis, linear and with a Gaussian kernel, by scikit-learn."""

import numpy as np
from sklearn.decomposition import PCA, KernelPCA

from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import classical_scaling, signed

_LEAST_FOR_ARPACK = 50  # rows, and columns, for each dimension that is wanted


def pca(sample: Sample, dims: int) -> Embedding:
    """The main axes of the descriptors. There are at most as many as a descriptor has numbers."""
    points, dims = sample.points, min(dims, *sample.points.shape)
    if min(points.shape) > _LEAST_FOR_ARPACK * dims and np.ptp(points, axis=0).any():
        model = PCA(dims, svd_solver="arpack", random_state=0)
    else:
        model = PCA(dims, svd_solver="covariance_eigh" if len(points) > points.shape[1] else "full")
        points = points.astype(np.float64)
    with np.errstate(invalid="ignore"):  # equal shapes have no variance to take shares of
        return Embedding(model.fit_transform(points).astype(np.float64), model.components_.T.astype(np.float64))


def kernel_pca(sample: Sample, dims: int, *, width: float) -> Embedding:
    """The kernel's σ is `width` times the root of the mean squared distance."""
    gamma = 1 / (2 * width**2 * sample.mean_square())
    if sample.distance == "l2":
        model = KernelPCA(dims, kernel="rbf", gamma=gamma, random_state=0)
        return Embedding(signed(model.fit_transform(sample.points.astype(np.float64))))
    # Other distances can give the kernel negative eigenvalues, which scikit-learn refuses. Classical scaling of the
    # distances in the kernel's own space is the same method, and leaves those directions out.
    return Embedding(classical_scaling(np.sqrt(2 - 2 * np.exp(-gamma * sample.distances**2)), dims))
