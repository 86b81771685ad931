import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from shapeseek.reduction.attraction import class_centres, class_spans, refine, repelled
from shapeseek.reduction.layout_scale import chosen_scale, inliers
from shapeseek.retrievers.specs import TargetSpec
from shapeseek.retrievers.targets import make_targets


def overlapping(classes, dims=2, size=40):
    generator, labels = np.random.default_rng(0), np.arange(size * classes) % classes
    return generator.normal(size=(len(labels), dims)) + 0.3 * generator.normal(size=(classes, dims))[labels], labels


def test_repulsion_pushes_apart_by_equation_1():
    push = 0.1 * np.exp(-0.5) / (np.sqrt(2 * np.pi) * 0.1)
    moved = repelled(np.array([[0, 0], [0.1, 0], [0, 5]]), sigma=0.1, k=1)
    np.testing.assert_allclose(moved, [[-push, 0], [0.1 + push, 0], [0, 5]], atol=1e-12)


def test_steps_match_moving_every_point_as_the_paper_does():
    points, classes = overlapping(5)
    result = refine(points, classes, 0.3, 3, iterations=4)
    for _ in range(4):
        centres = class_centres(points, classes)
        points = points + (repelled(centres, 0.3, 3) - centres)[classes]
        centres = class_centres(points, classes)
        decay = np.exp(-pdist(centres).max() / 2)
        points = points + min(decay, 1 - decay) * (centres[classes] - points)
    np.testing.assert_allclose(result.points(), points, atol=1e-4)


def test_it_stops_when_the_variation_no_longer_rises():
    points, classes = overlapping(4)
    assert 5 < refine(points, classes, 0.05, 3, iterations=10_000).steps < 1000


@pytest.mark.parametrize(("classes", "dims", "unit"), [(2, 2, 1), (40, 2, 1e-6), (40, 3, 1e6), (200, 2, 1)])
def test_any_embedding_ends_with_separate_classes_that_keep_their_shapes(classes, dims, unit):
    points, labels = overlapping(classes, dims)
    targets = make_targets(TargetSpec(), points * unit, labels)
    result = targets.points
    centres, interval = class_centres(result, labels), np.ptp(result, axis=0).max() / 100
    assert (cdist(result, centres).argmin(axis=1) == labels).all()
    assert pdist(centres).min() > interval
    assert np.median(class_spans(result, labels)) > (2.5 if classes <= 40 else 1) * interval  # 200 have little room
    assert np.corrcoef(pdist(result[labels == 0]), pdist(points[labels == 0]))[0, 1] > 0.999
    assert targets.refinement.steps < 100


def test_a_class_with_too_few_shapes_to_learn_an_order_from_shrinks_into_one_interval():
    points, labels = overlapping(10, size=13)
    result = make_targets(TargetSpec(), points, labels).points
    assert class_spans(result, labels).max() < np.ptp(result, axis=0).max() / 100


def test_outliers_go_but_never_a_whole_class():
    points, classes = overlapping(20)
    points[:2] = 1000
    classes[1] = 20
    keep = inliers(points, classes)
    assert keep[:2].tolist() == [False, True]
    assert keep.mean() >= 0.99


def test_the_scale_from_the_data_keeps_the_papers_range():
    apart, overlapping = np.array([[-0.01, 0], [0.01, 0]] * 2), np.array([[-5, 0], [-3, 0], [3, 0], [5, 0]])
    assert [chosen_scale(points, np.array([0, 1, 0, 1])) for points in (apart, overlapping)] == [100, 0.4]
