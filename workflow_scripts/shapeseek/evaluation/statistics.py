"""How sure a mean score is, and whether two methods differ.

A score varies with the seed of a method's training, and with the classes that a benchmark happens to have. Queries of
one class succeed and fail together, so the class, and not the query, is the unit that we resample. Both functions
therefore speak of other classes of the same kind, and of other seeds. docs/comparisons.md gives their error rates.

`scores` is always an array (runs, queries) of one measure, with one run for each seed that changes the codes.
`classes` (queries,) are the queries' classes. Classes are not quite independent either: two that are mistaken for each
other both score low. `influence` (classes,) tells of that. It is how much the other classes' scores would rise in sum,
if each class were not in the database.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

from shapeseek.core.arrays import Array

LEVEL = 0.95
_RESAMPLES = 2000


class _Variance(NamedTuple):
    """One source's share in the variance of a mean, with the degrees of freedom of that estimate."""

    value: float
    freedom: int


def interval(scores: Array, classes: Array, influence: Array | float = 0.0) -> tuple[float, float] | None:
    """A 95% bootstrap interval for the mean score, or None if there is only one class.

    Classes and runs are drawn with replacement, each one fewer than there are, which makes the variance unbiased
    (Rao and Wu's bootstrap). With few of either, the percentiles are still too close together, so their distances from
    the mean are stretched by the ratio of Student's quantile to the normal one. They are also stretched for the
    dependence between classes, which resampling cannot show.
    """
    sums, sizes = _class_sums(scores, classes)
    if len(sizes) < 2:
        return None
    generator = np.random.default_rng(0)
    run_draws, class_draws = (
        generator.multinomial(max(1, count - 1), np.full(count, 1 / count), _RESAMPLES) for count in sums.shape
    )
    means = ((run_draws @ sums) * class_draws).sum(axis=1) / (run_draws.sum(axis=1) * (class_draws @ sizes))
    of_runs = _between_runs(sums, sizes)
    resampled = _between_classes(sums.mean(axis=0), sizes).value + of_runs.value
    variance, freedom = _total([_between_classes(sums.mean(axis=0), sizes, influence), of_runs])
    upper = (1 + LEVEL) / 2
    stretch, mean = stats.t.ppf(upper, freedom) / stats.norm.ppf(upper), float(scores.mean())
    stretch *= np.sqrt(variance / resampled) if resampled else 1
    low, high = mean + stretch * (np.quantile(means, [1 - upper, upper]) - mean)
    return min(float(low), mean), max(float(high), mean)


def paired_test(scores: Array, baseline: Array, classes: Array, influence: Array | float = 0.0) -> float | None:
    """The two-sided p-value for equal mean scores of two methods on the same queries, or None with only one class.

    This is a t-test. The variance of the difference has one share from the classes, by a jackknife that leaves out each
    in turn, and one from each method's own runs. Satterthwaite's rule gives its degrees of freedom. `influence` is
    that of the first method less that of the baseline.
    """
    (sums, sizes), (others, _) = _class_sums(scores, classes), _class_sums(baseline, classes)
    if len(sizes) < 2:
        return None
    differences = sums.mean(axis=0) - others.mean(axis=0)
    of_runs = _between_runs(sums, sizes), _between_runs(others, sizes)
    shares = [_between_classes(differences, sizes, influence), *of_runs]
    (variance, freedom), difference = _total(shares), abs(differences.sum() / sizes.sum())
    if variance < 1e-18:  # every class differs by the same amount, so only the signs can speak
        return 1.0 if difference < 1e-9 else 2.0 ** (1 - len(sizes))
    return float(2 * stats.t.sf(difference / np.sqrt(variance), freedom))


def _class_sums(scores: Array, classes: Array) -> tuple[Array, Array]:
    """The sums of the scores (runs, classes), and the sizes of the classes."""
    numbers = np.unique(classes, return_inverse=True)[1]
    return np.array([np.bincount(numbers, run) for run in scores]), np.bincount(numbers)


def _between_classes(sums: Array, sizes: Array, influence: Array | float = 0.0) -> _Variance:
    """The jackknife. Leaving out a class removes its own scores, and changes those of the others.

    The covariance of these two effects is that between the classes. A jackknife of their sum would count it twice.
    """
    others = sizes.sum() - sizes
    (variance, covariance), _ = np.cov((sums.sum() - sums) / others, influence / others, ddof=0)
    return _Variance(float((len(sizes) - 1) * (variance + max(0.0, covariance))), len(sizes) - 1)


def _between_runs(sums: Array, sizes: Array) -> _Variance:
    """What runs add beyond their luck with single classes, which the classes' share already holds."""
    if (runs := len(sums)) < 2:
        return _Variance(0.0, 1)
    luck = sum(_between_classes(run, sizes).value for run in sums - sums.mean(axis=0)) / (runs - 1)
    return _Variance(max(0.0, float((sums.sum(axis=1) / sizes.sum()).var(ddof=1)) - luck) / runs, runs - 1)


def _total(shares: list[_Variance]) -> tuple[float, float]:
    """The whole variance, and its degrees of freedom."""
    variance = sum(share.value for share in shares)
    spread = sum(share.value**2 / share.freedom for share in shares)
    return variance, variance**2 / spread if spread else shares[0].freedom
