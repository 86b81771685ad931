import numpy as np
import pytest
from scipy import stats

from shapeseek.evaluation.princeton import class_influence, evaluate
from shapeseek.evaluation.statistics import interval, paired_test
from shapeseek.evaluation.within_classes import within_class_correlation

CLASSES = np.repeat(np.arange(12), [10] * 6 + [30] * 6)


def scores(generator, runs, seed_effect):
    """A method's luck with each class, with each seed, and with each query. Its true mean is 0."""
    by_class = generator.normal(size=12) + generator.normal(0, 0.3 * (runs > 1), (runs, 12))
    by_seed = generator.normal(0, seed_effect * (runs > 1), (runs, 1))
    return by_class[:, CLASSES] + by_seed + generator.normal(size=(runs, len(CLASSES)))


@pytest.mark.parametrize(("runs", "seed_effect"), [((1, 1), 0), ((3, 1), 0.2), ((4, 4), 0.6)])
def test_equal_methods_are_told_apart_about_one_time_in_twenty(runs, seed_effect):
    generator = np.random.default_rng(0)
    pairs = [[scores(generator, count, seed_effect) for count in runs] for _ in range(2000)]
    assert 0.03 < np.mean([paired_test(*pair, CLASSES) < 0.05 for pair in pairs]) < 0.07
    assert np.mean([paired_test(first + 3, second, CLASSES) < 0.05 for first, second in pairs[:200]]) > 0.9
    assert 0.91 < np.mean([np.prod(interval(first, CLASSES)) < 0 for first, _ in pairs[:500]]) < 0.985


def test_with_equal_classes_and_one_run_it_is_the_t_test_of_the_class_means():
    first, second = np.random.default_rng(0).normal(size=(2, 8, 5))
    found = paired_test(first.reshape(1, -1), second.reshape(1, -1), np.repeat(np.arange(8), 5))
    assert found == pytest.approx(stats.ttest_rel(first.mean(axis=1), second.mean(axis=1)).pvalue)


def test_a_difference_within_the_spread_of_the_seeds_is_not_significant():
    same = np.tile(np.random.default_rng(0).normal(size=len(CLASSES)), (3, 1))
    assert paired_test(same + np.c_[[-1, 0.5, 2]], same[:1], CLASSES) > 0.5
    assert paired_test(same + np.c_[[0.49, 0.5, 0.51]], same[:1], CLASSES) < 0.001


def test_scores_without_any_spread():
    perfect = np.full((1, len(CLASSES)), 100.0)
    assert (interval(perfect, CLASSES), paired_test(perfect, perfect, CLASSES)) == ((100, 100), 1)
    assert paired_test(perfect, 0 * perfect, CLASSES) == 2 / 2**12
    assert interval(perfect, 0 * CLASSES) is paired_test(perfect, perfect, 0 * CLASSES) is None


def test_the_order_within_classes():
    generator = np.random.default_rng(0)
    points, centres = generator.normal(size=(len(CLASSES), 2)), 50 * generator.normal(size=(12, 2))[CLASSES]
    assert within_class_correlation(centres + points / 9, points, CLASSES) == pytest.approx(1)
    assert within_class_correlation(centres, points, CLASSES) == 0
    assert abs(within_class_correlation(centres + generator.normal(size=points.shape), points, CLASSES)) < 0.1


def test_the_influence_of_a_class_is_what_the_others_gain_without_it():
    points, labels = (
        np.random.default_rng(0).normal(size=len(CLASSES)) + CLASSES / 3,
        np.array(list("abcdefghijkl"))[CLASSES],
    )
    influence = class_influence(lambda rows: np.abs(points[rows, None] - points), labels, 0)
    whole = evaluate(lambda rows: np.abs(points[rows, None] - points), labels, 0).scores
    for number in (0, 7):
        rest = points[kept := number != CLASSES]
        without = evaluate(lambda rows, rest=rest: np.abs(rest[rows, None] - rest), labels[kept], 0).scores
        np.testing.assert_allclose(influence[number], (without - whole[kept]).sum(axis=0), atol=1e-9)


def test_classes_that_fail_in_pairs_count_as_half_as_many():
    losses = np.repeat(np.random.default_rng(0).random(20), 2)  # each of a pair would be perfect without the other
    alone, paired = (np.ptp(interval(1 - losses[None], np.arange(40), influence)) for influence in (0, losses))
    assert paired / alone == pytest.approx(np.sqrt(2))
