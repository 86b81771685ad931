"""Grouping shapes around leaders, against which every member is verified.

The shapes are taken in a fixed order. Each joins the likeliest earlier leader that it is verified against, or else
becomes a leader itself. A decimated copy joins the leader that it fits best. The comparisons run in parallel, but the
result is always that of this simple procedure.
"""

from collections.abc import Callable, Sequence

import numpy as np

from shapeseek.comparison.candidates import COARSER, DECIMATED_LIMITS, LIMITS, SIZE_LIMIT, remoteness, traits, widening
from shapeseek.comparison.inquiry import Inquiry, Topic
from shapeseek.comparison.verdict_store import VerdictStore
from shapeseek.core.arrays import Array
from shapeseek.core.machine import RunOptions
from shapeseek.geometry.measures import scales, unit_distrust, unit_ratios
from shapeseek.meshes.shape import Shape

_MOST_QUESTIONS = 64  # about one item in one round
# The measures of a decimated copy rule out few shapes, so it is tried only against the nearest leaders among its
# nearest neighbours.
_ORIGINALS, _NEIGHBOURS = 6, 32


def same_shape_leaders(
    contents: Sequence[str],
    measures: Array,
    sources: Sequence[Callable[[], Shape]],
    store: VerdictStore,
    run: RunOptions,
    tolerance: float = 0.0,
) -> Array:
    """(n,): for each of n items, the number of the leader of its group, which holds the same shape at the same size.

    The arguments are those of `Inquiry`. A CAD file leads before a mesh, and a finer mesh before a coarser one. The
    groups do not depend on the order of the items. An item whose shape is out of reach stays alone, unless the store
    knows its verdict.
    """
    return leaders_among(Inquiry(contents, measures, sources, store, run, tolerance), np.arange(len(contents)), "same")


def leaders_among(inquiry: Inquiry, items: Array, topic: Topic) -> Array:
    """(n,): the leader of each of the inquiry's items, if those among `items` are grouped by "same" or "related"."""
    leaders = np.arange(len(inquiry.contents))
    if topic == "same":
        items = items[_has_neighbour(inquiry.measures[items], inquiry.tolerance)]
    gauges = inquiry.gauges(items.tolist()) if len(items) > 1 else {}
    if len(gauges) < 2:
        return leaders
    search = _CandidateSearch(inquiry, gauges, related=topic == "related")
    while True:
        questions = _take_turns(inquiry, topic, search, leaders)
        if not questions:
            return leaders
        inquiry.ask(topic, questions)


def preference(measures: Array, is_exact: Array) -> Array:
    """(n,): the rows in the order in which they may lead a group: the one that is nearest to the true surface first.

    Among equally fine meshes, a declared unit leads, except for glTF's metre, which many exporters ignore.
    """
    fineness = np.where(is_exact, 0, np.maximum(measures["faces"], measures["vertices"] * (measures["faces"] == 0)))
    return np.lexsort((unit_distrust(measures), -fineness, ~is_exact))


def _take_turns(inquiry: Inquiry, topic: Topic, search: "_CandidateSearch", leaders: Array) -> dict[int, list[int]]:
    """Fill in `leaders` as far as the known answers allow, and return the questions that are open, for each item.

    An item with an open question needs a guess, so that the later items can ask theirs in the same round. It is taken
    for a member until one answer has been "no", and for a leader after that. So a thousand copies of one part and a
    thousand parts that differ slightly both take few rounds.
    """
    is_leader, questions = np.zeros(len(search.items), bool), {}
    for row in search.order:
        item, is_refuted, waiting, least = int(search.items[row]), False, list[int](), np.inf
        leaders[item] = item
        for other in search.likely(row, is_leader):
            answer = inquiry.answer(topic, other, item)
            if answer is None:
                waiting.append(other)
            elif verdict := answer.verdict():
                gap = verdict.mean_deviation / inquiry.measures["radius"][other]
                if answer.is_final or gap < least:
                    leaders[item], least = other, gap
            else:
                is_refuted = True
            if (answer and answer.is_final) or len(waiting) == _MOST_QUESTIONS:
                break
        if waiting:
            questions[item] = waiting
        is_leader[row] = leaders[item] == item and (is_refuted or not waiting)
    return questions


def _has_neighbour(measures: Array, tolerance: float) -> Array:
    """(n,): which records are near enough to another that the two may hold the same shape. The rest need no reading."""
    if len(measures) < 2:
        return np.zeros(len(measures), bool)
    from scipy.spatial import KDTree  # it is slow to import

    # A shape with a unit has two sizes, since its bare numbers may equal those of a file without one.
    rows = np.concatenate([np.arange(len(measures)), np.flatnonzero(scales(measures) != 1)])
    sizes = measures["radius"][rows] * np.concatenate([scales(measures), np.ones(len(rows) - len(measures))])
    points = np.column_stack([(traits(measures) / LIMITS)[rows], np.log(sizes) / SIZE_LIMIT])
    reach = 1 + (widening(measures, tolerance) / LIMITS).max(axis=1)[rows]
    distances, nearest = KDTree(points).query(points, 3, p=np.inf, distance_upper_bound=1.001 * reach.max())
    is_near = (distances <= reach[:, None]) & (np.append(rows, -1)[nearest] != rows[:, None])
    return np.bincount(rows, is_near.any(axis=1)) > 0


class _CandidateSearch:
    """Finds the leaders that neither measures nor gauges can tell from an item.

    Its rows are the `items` that have a gauge, sorted by their first trait. The rows take their turns in `order`.
    """

    def __init__(self, inquiry: Inquiry, gauges: dict[int, Array], related: bool) -> None:
        from shapeseek.comparison.gauges import is_exact  # numba is slow to import

        # Among equals, the name of the content decides, so that an index and a report ask the same questions. The head
        # of related shapes is shown to the user, so there the caller's order decides.
        items = np.array(sorted(gauges) if related else sorted(gauges, key=inquiry.contents.__getitem__))
        by_area = np.argsort(traits(inquiry.measures[items])[:, 0], kind="stable")
        self.items, self._related, self._tolerance = items[by_area], related, float(inquiry.tolerance)
        self._measures, self._gauges = inquiry.measures[self.items], np.array([gauges[item] for item in self.items])
        self._traits, self._limits = traits(self._measures), LIMITS + widening(self._measures, self._tolerance)
        areas, rows, self._ranks = self._traits[:, 0], np.argsort(by_area), by_area
        self._windows = np.searchsorted(areas, areas[:, None] + self._limits[:, :1] * (-1, 1))
        self.order = rows[preference(self._measures[rows], is_exact(self._gauges[rows]) & (not related))].tolist()
        self._originals = self._nearest_finer() if related else None

    def likely(self, row: int, is_leader: Array) -> list[int]:
        """The items of those rows that `is_leader` marks and that may hold the shape of this row, likeliest first."""
        from shapeseek.comparison.gauges import look_alikes

        window = np.arange(*self._windows[row])
        found = look_alikes(row, window, is_leader, self._traits, self._limits, self._gauges, self._tolerance)
        rows, own = found[:, 0].astype(np.int64), self._measures[row]
        if len(rows):
            others = self._measures[rows]
            numbers = own["radius"] / others["radius"]
            factors = unit_ratios(numbers, own["unit"], others["unit"])
            is_kept = self._related | ((found[:, 1] <= -np.log(factors)) & (-np.log(factors) <= found[:, 2]))
            distances = remoteness(others, own) + (not self._related) * np.abs(np.log(numbers * factors)) / SIZE_LIMIT
            order = np.lexsort((self._ranks[rows], distances))
            rows = rows[order[is_kept[order]]]
        if self._originals is not None:
            originals = self._originals[row]
            rows = np.concatenate([rows, originals[is_leader[originals] & ~np.isin(originals, rows)][:_ORIGINALS]])
        return self.items[rows].tolist()

    def _nearest_finer(self) -> list[Array]:
        """For each row, the nearest rows of which it may be a decimated copy."""
        from scipy.spatial import KDTree

        points, faces = self._traits / DECIMATED_LIMITS, self._measures["faces"]
        nearest = KDTree(points).query(points, min(_NEIGHBOURS, len(points)))[1]
        is_near = np.abs(points[nearest] - points[:, None]).max(axis=2) <= 1
        is_near &= (faces[:, None] > 0) & (faces[:, None] <= COARSER * faces[nearest])
        return [rows[kept] for rows, kept in zip(nearest, is_near, strict=True)]
