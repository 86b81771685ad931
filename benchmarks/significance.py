"""Simulate how often the paired test wrongly rejects at the 5% level, and how often an interval misses the truth.

    python benchmarks/significance.py [--trials N]

It prints the table of docs/comparisons.md. In every trial the two methods are equally good on average, over all the
classes and seeds that could have been drawn.
"""

import argparse
from typing import NamedTuple

import numpy as np
from scipy import stats

from shapeseek.core.arrays import Array
from shapeseek.evaluation.princeton import MEASURES, class_influence, evaluate
from shapeseek.evaluation.statistics import interval, paired_test
from shapeseek.search.distances import euclidean


class Design(NamedTuple):
    name: str
    sizes: list[int]  # of the classes
    seeds: tuple[int, int]  # of the method and of the baseline; 1 for a method that has no randomness
    seed_effect: float = 0.05


class Trial(NamedTuple):
    scores: Array  # (runs, queries)
    baseline: Array
    classes: Array
    influence: Array | float = 0.0
    on_baseline: Array | float = 0.0


TEN, FORTY = [50, 100, 100, 86, 86, 100, 86, 100, 100, 100], [100] * 18 + [86] * 3 + [50] + [25] * 2 + [20] * 16
DESIGNS = [
    Design("10 classes, no seeds", TEN, (1, 1)),
    Design("10 classes, 3 seeds against none", TEN, (3, 1)),
    Design("10 classes, 3 seeds each", TEN, (3, 3)),
    Design("40 uneven classes, 3 seeds each", FORTY, (3, 3)),
    Design("40 uneven classes, 3 seeds that vary much", FORTY, (3, 3), 0.3),
    Design("90 small classes, 5 seeds against none", [4] * 40 + [8] * 30 + [20] * 17 + [50] * 3, (5, 1)),
]


def drawn_scores(design: Design, generator: np.random.Generator) -> Trial:
    """Scores from a model of classes, queries and seeds. By symmetry, each method's true mean is 50."""
    classes = np.repeat(np.arange(len(design.sizes)), design.sizes)

    def noise(runs: int, of_class: float, of_query: float) -> Array:
        by_class = generator.normal(0, of_class, (runs, len(design.sizes)))[:, classes]
        return by_class + generator.normal(0, of_query, (runs, len(classes)))

    def scores(runs: int) -> Array:
        luck = generator.normal(0, design.seed_effect, (runs, 1)) + noise(runs, 0.2, 0.5) if runs > 1 else 0
        return 100 / (1 + np.exp(-(difficulty + noise(1, 0.5, 0.7) + luck)))

    difficulty = noise(1, 1.0, 1.0)
    return Trial(scores(design.seeds[0]), scores(design.seeds[1]), classes)


def retrieved_scores(sizes: list[int], dims: int, generator: np.random.Generator) -> Trial:
    """First tiers of real rankings of random codes. Here the classes share a space, and so affect each other."""
    classes, first_tier = np.repeat(np.arange(len(sizes)), sizes), MEASURES.index("FT")

    def method() -> tuple[Array, Array]:
        spreads = generator.lognormal(-1.5 if dims == 2 else -0.5, 0.5, len(sizes))[classes, None]
        codes = generator.normal(size=(len(sizes), dims))[classes] + spreads * generator.normal(
            size=(len(classes), dims)
        )
        ranking = (lambda rows: euclidean(codes[rows], codes)), np.char.zfill(classes.astype(str), 2), 0
        return 100 * evaluate(*ranking).scores[None, :, first_tier], 100 * class_influence(*ranking)[:, first_tier]

    (scores, influence), (baseline, on_baseline) = method(), method()
    return Trial(scores, baseline, classes, influence, on_baseline)


def error_rates(trials: list[Trial], truth: float) -> str:
    """Our wrong rejections, those of a t-test over queries, and the intervals that miss the truth."""
    errors = []
    for scores, baseline, classes, influence, on_baseline in trials:
        low, high = interval(scores, classes, influence) or (0, 0)
        ours = paired_test(scores, baseline, classes, influence - on_baseline) or 0
        naive = stats.ttest_rel(scores.mean(axis=0), baseline.mean(axis=0)).pvalue
        errors.append([ours < 0.05, naive < 0.05, not low <= truth <= high])
    return " | ".join(f"{rate:.1%}" for rate in np.mean(errors, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=2000)
    count, generator = parser.parse_args().trials, np.random.default_rng(1)
    for design in DESIGNS:
        print(f"| {design.name} | {error_rates([drawn_scores(design, generator) for _ in range(count)], 50)} |")
    for sizes, dims in (([6] * 20, 2), ([4] * 5 + [12] * 5, 8)):
        trials = [retrieved_scores(sizes, dims, generator) for _ in range(count)]
        rates = error_rates(trials, float(np.mean([trial.baseline.mean() for trial in trials])))
        print(f"| Real rankings of {dims} random numbers, {len(sizes)} classes | {rates} |")


if __name__ == "__main__":
    main()
