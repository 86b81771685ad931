from pkgutil import resolve_name

import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets, decomposition, manifold, metrics
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from shapeseek.reduction.graph import adjacency, geodesics, neighbour_graph
from shapeseek.reduction.regression import fit_rbf
from shapeseek.reduction.sample import Sample
from shapeseek.reduction.table import REDUCERS
from shapeseek.retrievers.features import fit_scaling, scaled
from shapeseek.retrievers.shapes import thinned
from shapeseek.retrievers.specs import ScalingSpec

ROLL = datasets.make_swiss_roll(700, random_state=0)[0].astype(np.float32)
BLOBS, CLASSES = datasets.make_blobs(600, 100, centers=5, cluster_std=6, random_state=0)


def reduce(name, points, dims=2, classes=None, distance="l2", **settings):
    sample = Sample(np.asarray(points, np.float32), distance, classes)
    return resolve_name(REDUCERS[name].function)(sample, dims, **REDUCERS[name].settings | settings)


def assert_same_up_to_signs(ours, theirs):
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=2e-3 * np.abs(theirs).max())


def test_mds_and_pca_are_scikit_learns_pca():
    expected = decomposition.PCA(3, svd_solver="full").fit_transform(BLOBS)
    assert_same_up_to_signs(reduce("mds", BLOBS, 3).points, expected)
    assert_same_up_to_signs(reduce("pca", BLOBS, 3).points, expected)


def test_mds_of_any_distance_is_classical_scaling():
    expected = manifold.ClassicalMDS(2, metric="manhattan").fit_transform(BLOBS)
    assert_same_up_to_signs(reduce("mds", BLOBS, distance="l1").points, expected)


@pytest.mark.parametrize("name", ["pca", "kernel-pca", "mds", "lle"])
@pytest.mark.parametrize("distance", ["l2", "l1", "cosine"])
def test_more_dimensions_than_the_descriptor_has(name, distance):
    points = reduce(name, ROLL[:200], 100, distance=distance).points
    assert (len(points), np.isfinite(points).all()) == (200, True)


def test_isomap():
    assert_same_up_to_signs(reduce("isomap", ROLL).points, manifold.Isomap(n_neighbors=10).fit_transform(ROLL))


def test_kernel_pca():
    expected = decomposition.KernelPCA(2, kernel="rbf", gamma=0.5 / np.mean(pdist(ROLL) ** 2)).fit_transform(ROLL)
    assert_same_up_to_signs(reduce("kernel-pca", ROLL).points, expected)


def test_kernel_pca_under_another_distance():
    distances = squareform(pdist(ROLL, "cityblock"))
    kernel = np.exp(-(distances**2) / (2 * np.mean(pdist(ROLL, "cityblock") ** 2)))
    expected = decomposition.KernelPCA(2, kernel="precomputed").fit_transform(kernel)
    assert_same_up_to_signs(reduce("kernel-pca", ROLL, distance="l1").points, expected)


def test_lle():
    expected = manifold.LocallyLinearEmbedding(n_neighbors=12, eigen_solver="dense").fit_transform(ROLL.astype(float))
    assert_same_up_to_signs(reduce("lle", ROLL, neighbours=12).points / np.sqrt(len(ROLL)), expected)


def test_laplacian_eigenmaps_and_lpp_solve_their_eigenproblems():
    weights = adjacency(Sample(ROLL), 10).toarray()
    degrees, centred = np.diag(weights.sum(axis=1)), ROLL - ROLL.mean(axis=0)
    assert_same_up_to_signs(reduce("laplacian", ROLL).points, eigh(degrees - weights, degrees)[1][:, 1:3])
    expected = eigh(centred.T @ (degrees - weights) @ centred, centred.T @ degrees @ centred)[1][:, :2]
    assert_same_up_to_signs(reduce("lpp", ROLL, neighbours=10).projection, expected)


@pytest.mark.parametrize("dims", [2, 3])
def test_tsne_keeps_neighbours(dims):
    assert manifold.trustworthiness(ROLL[:300], reduce("tsne", ROLL[:300] * 1e-6, dims).points) > 0.98


def test_lda():
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(BLOBS, CLASSES).scalings_[:, :2]
    assert subspace_angles(reduce("lda", BLOBS, classes=CLASSES, ridge=1e-9).projection, expected).max() < 1e-4


def test_supervised_laplacian_gives_the_worked_example():
    line, classes = np.array([0, 1, 2, 2.5, 3.5, 4.5])[:, None], np.repeat([0, 1], 3)
    points = reduce("s-le", line, 1, classes, balance=0.5, ridge=0).points
    assert_same_up_to_signs(points, np.array([0.1171, 0.2613, 0.5320, -0.5320, -0.2613, -0.1171])[:, None])


def test_supervised_laplacian_is_not_captured_by_a_stray_shape():
    points = np.vstack([BLOBS, BLOBS[CLASSES == 1][:1]])
    embedded = reduce("s-le", points, 2, np.append(CLASSES, 5)).points
    assert metrics.silhouette_score(embedded[:-1], CLASSES) > 0.5
    assert np.abs(embedded).max() < 10 * embedded.std()


def test_supervised_isomap_parts_classes_that_overlap():
    points, classes = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) % 2
    line = reduce("s-isomap", points, 1, classes).points[:, 0]
    assert len(set((line > 0) == classes)) == 1


def test_cosine_distance_ignores_lengths():
    lengths = np.random.default_rng(0).uniform(1, 100, (len(BLOBS), 1))
    assert_same_up_to_signs(*(reduce("mds", BLOBS * scale, distance="cosine").points for scale in (1, lengths)))


@pytest.mark.parametrize("name", REDUCERS)
def test_every_reducer_copes_with_few_shapes_and_copies(name):
    points = reduce(name, np.repeat(BLOBS[:4], 3, axis=0), classes=np.repeat([0, 1], 6)).points
    assert points.shape == (12, 2)
    assert np.isfinite(points).all()


def test_pieces_of_a_graph_are_joined_by_their_shortest_edges():
    graph = neighbour_graph(Sample(np.array([[0], [0], [10], [11], [13], [14]], np.float32)), 1)
    assert connected_components(graph)[0] == 1
    assert graph.sum() / 2 == pytest.approx(14)


def test_kernel_ridge_regression_gives_the_worked_example():
    place = fit_rbf(np.array([[0.0], [1]]), np.array([[-1.0], [1]]), sigma=1, ridge=0.1)
    np.testing.assert_allclose(place(np.array([[0.5], [0.75], [1]]))[:, 0], [0, 0.43446, 0.79735], atol=1e-5)


def test_quasi_random_samples_are_even_and_nested():
    small, large = thinned(5731, 500), thinned(5731, 5000)
    assert (len(set(small)), len(set(large))) == (500, 5000)
    assert set(small) < set(large)
    assert np.ptp(np.histogram(small, 10, (0, 5731))[0]) <= 3


def test_only_training_shapes_set_the_standardisation():
    spec = ScalingSpec(standardise=True)
    features = scaled(spec, np.array([[100.0, 7]]), fit_scaling(spec, np.array([[0.0, 7], [2, 7]])))
    np.testing.assert_allclose(features, [[[99, 0]]])


def test_geodesics_are_dijkstras():
    graph = neighbour_graph(Sample(np.vstack([ROLL, ROLL[:50]]).astype("f4")), 6)
    np.testing.assert_allclose(geodesics(graph), dijkstra(graph), rtol=1e-5, atol=1e-20)


@pytest.mark.parametrize("name", ["isomap", "mds", "laplacian"])
@pytest.mark.parametrize("distance", ["l2", "cosine", "l1"])
def test_a_large_sample_gets_the_same_embedding_without_all_pairs(monkeypatch, name, distance):
    def spans():
        sample = Sample(np.asarray(ROLL, np.float32) + 50, distance)
        points = resolve_name(REDUCERS[name].function)(sample, 2, **REDUCERS[name].settings).points
        return np.linalg.norm(points - points[::-1], axis=1), "distances" in vars(sample)

    exact, _ = spans()
    monkeypatch.setattr("shapeseek.reduction.sample.MOST_EXACT", 100)
    monkeypatch.setattr("shapeseek.reduction.sample._LANDMARKS", 300)
    found, holds_all_pairs = spans()
    assert (np.abs(found - exact).mean() < 0.1 * exact.mean(), holds_all_pairs) == (True, False)
