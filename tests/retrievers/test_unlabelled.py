import numpy as np
import pytest

from shapeseek.descriptors.definition import DescriptorSpec
from shapeseek.evaluation.princeton import evaluate
from shapeseek.reduction.whitening import Whitening
from shapeseek.retrievers.interface import FitOptions
from shapeseek.retrievers.recipes.own import recipes
from shapeseek.retrievers.shapes import DescribedShapes
from shapeseek.retrievers.specs import InputSpec, UnlabelledSpec
from shapeseek.retrievers.unlabelled import UnlabelledRetriever
from shapeseek.search.diffusion import Diffusion
from shapeseek.search.distances import code_distances
from shapeseek.search.neighbours import CosineSearch


def adapted_codes(database, queries, strength=0.9, dims=20):
    spec = UnlabelledSpec("mine", (InputSpec(DescriptorSpec("x", 0, {}), dims=dims),), 6, strength)
    shapes = DescribedShapes.of(np.full(len(database), ""), [database])
    retriever = UnlabelledRetriever.fit(spec, shapes, shapes, FitOptions())
    return retriever.arrays["codes"], retriever.encode([queries])


def strands(count, seed):
    """Twenty classes that each stretch along a line, so that far members are linked only through nearer ones."""
    starts, directions = np.random.default_rng(0).normal(size=(2, 20, 20))
    generator, labels = np.random.default_rng(seed), np.arange(count) % 20
    along = generator.uniform(-1.2, 1.2, (count, 1))
    return (starts[labels] + along * directions[labels] + generator.normal(0, 0.4, (count, 20))).astype("f4"), labels


def test_diffusion_raises_the_first_tier_inside_and_outside_without_costing_the_nearest():
    (database, labels), (queries, query_labels) = strands(300, 1), strands(100, 2)
    scores, outside = [], []
    for strength, distance in ((0, "cosine"), (0.9, "reranked")):
        codes, query_codes = adapted_codes(database, queries, strength)
        matrix = code_distances(codes, codes, distance)
        scores.append(evaluate(matrix.__getitem__, labels.astype(str), 0).means())
        first_tier = labels[np.argsort(code_distances(query_codes, codes, distance))[:, :15]]
        outside.append(100 * np.mean(first_tier == query_labels[:, None]))
    assert scores[1]["FT"] > scores[0]["FT"] + 5
    assert outside[1] > outside[0] + 5
    assert scores[1]["NN"] >= scores[0]["NN"]


def test_a_member_queried_from_outside_finds_itself_and_changes_nothing():
    database = strands(100, 1)[0]
    codes, queried = adapted_codes(database, database)
    np.testing.assert_array_equal(code_distances(queried, codes, "reranked").argmin(axis=1), np.arange(100))
    np.testing.assert_array_equal(codes, adapted_codes(database, database[:1])[0])


@pytest.mark.parametrize("rows", [[0], [0, 1], [0] * 20, [0] * 10 + [1, 2]])
def test_tiny_databases_and_copies(rows):
    shapes = strands(10, 1)[0]
    assert all(np.isfinite(part).all() for part in adapted_codes(shapes[rows], shapes))


def test_diffusion_stays_bounded_around_a_hub():
    vectors = np.vstack([np.ones(50), np.ones(50) + 5 * np.eye(50)]).astype("f4")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert Diffusion.fit(vectors, CosineSearch(vectors), 1, 0.95).nodes[:, 2].max() < 100


def test_full_whitening_evens_out_the_variances():
    data = np.random.default_rng(0).normal(size=(500, 4)) * [100, 10, 1, 0]
    whitening = Whitening.fit(data, dims=10, strength=1)
    deviations = ((data - whitening.mean) @ whitening.projection).std(axis=0)
    np.testing.assert_allclose(deviations, np.full(3, deviations[0]), rtol=1e-4)


@pytest.mark.parametrize("name", ["unlabelled", "unlabelled-upright", "unlabelled-nonrigid"])
def test_a_shape_takes_at_most_two_kilobytes(name):
    items = recipes()[name].inputs
    assert 2 * 2 * sum(item.dims or item.columns[1] - item.columns[0] for item in items) + 12 <= 2000


def test_a_query_does_not_seem_to_lie_among_two_shapes():
    shapes = np.eye(3, 40, dtype="f4")
    codes, queried = adapted_codes(shapes[:2], shapes[2:], dims=10)
    np.testing.assert_allclose(code_distances(queried, codes, "cosine"), 1)


def test_subspace_iteration_finds_the_exact_axes(monkeypatch):
    data = np.random.default_rng(0).normal(size=(400, 300)) / np.arange(1, 301)
    exact = Whitening.fit(data, 20, 0.5)(data)
    monkeypatch.setattr("shapeseek.reduction.axes._MOST_EXACT", 100)
    iterated = Whitening.fit(data, 20, 0.5)(data)
    np.testing.assert_allclose(iterated @ iterated.T, exact @ exact.T, atol=1e-3)
