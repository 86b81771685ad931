import numpy as np
import pytest
import torch
from scipy.spatial.distance import pdist

from shapeseek.datasets.generation import generated_shape
from shapeseek.descriptors.points import points
from shapeseek.encoder.class_layout import class_layout, place
from shapeseek.encoder.classifier import train_classifier
from shapeseek.encoder.classifier_networks import VectorMember
from shapeseek.encoder.optimising import Resume, Schedule
from shapeseek.search.ranking import CodeSearch
from shapeseek.search.two_stage import two_stage_rows

CPU = torch.device("cpu")


def blobs(count, classes, seed):
    labels = np.arange(count) % classes
    centres = np.random.default_rng(0).normal(size=(10, 30))
    return (centres[labels] + np.random.default_rng(seed).normal(0, 0.3, (count, 30))).astype("f4"), labels


@pytest.mark.parametrize("count", [2, 10, 40])
def test_confusable_classes_get_neighbouring_cells(count):
    partners = np.random.default_rng(0).permutation(count).reshape(-1, 2)[: max(1, count // 4)]
    probabilities = np.vstack([np.eye(count), np.eye(count)[partners].mean(axis=1)])
    centres = class_layout(probabilities)
    assert pdist(centres).min() == pytest.approx(1)
    np.testing.assert_allclose(np.linalg.norm(centres[partners[:, 0]] - centres[partners[:, 1]], axis=1), 1)


def test_doubt_moves_a_shape_towards_the_runner_up_but_not_out_of_its_cell():
    centres = np.array([[0, 0], [1, 0], [0, 5.0]])
    found = place(np.array([[1, 0, 0], [0.8, 0.2, 0], [0.5, 0, 0.5], [0.2, 0.8, 0]]), centres)
    np.testing.assert_allclose(found, [[0, 0], [0.125, 0], [0, 0.5], [0.875, 0]])


def test_voxel_member_learns_shapes_and_ignores_quarter_turns():
    classes = np.arange(36) % 3
    clouds = np.array([points(generated_shape(label, n), up="z", count=512) for n, label in enumerate(classes)], "f4")
    model = train_classifier([clouds[:24]], classes[:24], Schedule(80, 0, batch=12, learning_rate=4e-3), CPU)
    found, turned = (
        model.predict([test]) for test in (clouds[24:], clouds[24:, :, [1, 0, 2]] * np.float32([-1, 1, 1]))
    )
    assert found.probabilities.argmax(axis=1).tolist() == classes[24:].tolist()
    assert found.points.shape == (12, 2)
    np.testing.assert_allclose(turned.probabilities, found.probabilities, atol=1e-3)


def test_kinds_that_were_never_seen_are_not_trusted():
    inputs, classes = blobs(200, 5, 1)
    model = train_classifier([inputs], classes, Schedule(150, 0, learning_rate=4e-3), CPU)
    queries, labels = blobs(200, 10, 2)
    trusted = model.predict([queries]).trusted
    assert trusted[labels < 5].mean() > 0.7
    assert trusted[labels >= 5].mean() < 0.05


def test_resumed_training_draws_the_same_random_variations(tmp_path, monkeypatch):
    (inputs, classes), resume = blobs(50, 5, 1), Resume(tmp_path / "progress", every_seconds=0)
    prepared, steps = VectorMember.prepared, iter(range(5))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(VectorMember, "prepared", lambda *arguments: (next(steps), prepared(*arguments))[1])
        train_classifier([inputs], classes, Schedule(10, 0), CPU, resume)
    assert resume.path.exists()
    runs = [train_classifier([inputs], classes, Schedule(10, 0), CPU, where) for where in (resume, None)]
    np.testing.assert_array_equal(*(model.predict([inputs]).features for model in runs))


def test_two_stage_search_orders_the_shortlist_and_falls_back_on_everything():
    long = np.random.default_rng(0).normal(size=(200, 8))
    codes = two_stage_rows(np.repeat([[0, 0], [3, 0]], 100, axis=0), np.ones(200), long)
    search = CodeSearch(codes[:, None], "two-stage")
    sure, unsure = queries = two_stage_rows(np.zeros((2, 2)), np.array([1, 0]), long[[150, 150]])[:, None]
    exact = np.argsort(-long @ long[150] / np.linalg.norm(long, axis=1))
    assert search.nearest(unsure, 5).rows.tolist() == exact[:5].tolist()
    assert search.nearest(sure, 5).rows.tolist() == exact[exact < 100][:5].tolist()
    whole = search.distances(queries)
    assert np.argsort(whole[0])[:100].tolist() == exact[exact < 100].tolist()
    assert np.argsort(whole[1]).tolist() == exact.tolist()
    np.testing.assert_allclose(search.nearest(sure, 150).distances, np.sort(whole[0])[:150], atol=1e-12)
