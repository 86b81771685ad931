import sqlite3
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from shapes import turned
from shapeseek.comparison import inquiry, verdict_store, verdicts
from shapeseek.comparison.candidates import candidates
from shapeseek.comparison.grouping import same_shape_leaders
from shapeseek.comparison.verdict_store import Finding, Key, VerdictStore
from shapeseek.core.machine import RunOptions
from shapeseek.datasets.parts import circle, extruded
from shapeseek.datasets.solids import box
from shapeseek.geometry.measuring import measure
from shapeseek.meshes.reading import read_shape
from shapeseek.meshes.shape import Shape

KEY, FINDING = Key("a", "b", "same"), Finding("words", np.arange(3.0))


def washer(outer=1.0, inner=1.0, height=1.0, segments=16):
    return extruded(circle(10 * outer, segments), [circle(5 * inner, segments)], height)


def leaders(shapes, store=None, jobs=1, sources=None):
    sources = sources or [partial(Shape, shape.vertices, shape.faces) for shape in shapes]
    measures, names = np.array([measure(shape, with_size=False) for shape in shapes]), range(len(shapes))
    found = same_shape_leaders(list(map(str, names)), measures, sources, store or VerdictStore(None), RunOptions(jobs))
    return found.tolist()


@pytest.fixture
def compared(monkeypatch):
    """It gets an item for each comparison in this process."""
    calls, relate = [], verdicts.relate
    monkeypatch.setattr(verdicts, "relate", lambda *pair, **options: calls.append(pair) or relate(*pair, **options))
    return calls


@pytest.mark.parametrize("segments", [[16], [16, 20, 24, 32]])
def test_the_comparisons_do_not_grow_with_the_square(compared, segments):
    random, count = np.random.default_rng(0), 60
    grid = np.column_stack([random.random((count, 2)), np.arange(count) / count]) * (0.03, 0.03, 0.15) + (1, 1, 4)
    sizes = [*grid, *[(1.1, 1, 1)] * count]
    shapes = [turned(washer(*size, segments[at % len(segments)]), at, 1) for at, size in enumerate(sizes)]
    found = leaders(shapes)
    assert (found[:count], len(set(found[count:]))) == (list(range(count)), 1)
    assert len(compared) < 2 * count


def test_workers_find_the_same_leaders(monkeypatch):
    shapes = [turned(washer(inner=1 + at % 3 / 30, segments=12 + 4 * (at % 4)), at, 1) for at in range(12)]
    alone = leaders(shapes)
    assert alone == [3, 7, 11] * 4  # the finest mesh leads
    store = VerdictStore(None)
    leaders(shapes[:4], store)
    monkeypatch.setattr(inquiry, "_LITTLE_WORK", 0.1)
    assert leaders(shapes, store, jobs=2) == alone


def test_a_second_run_compares_only_what_is_new_and_needs_no_files(tmp_path, compared):
    shapes, gone = [washer(segments=24), washer(), washer(segments=20)], partial(read_shape, tmp_path / "gone.stl")
    with VerdictStore(tmp_path / "verdicts.sqlite") as store:
        assert leaders(shapes[:2], store) == [0, 0]
    with VerdictStore(tmp_path / "verdicts.sqlite") as store:
        assert leaders(shapes, store, sources=[gone] * 3) == [0, 0, 2]
        assert (leaders(shapes, store), len(compared)) == ([0, 0, 0], 2)


def test_shapes_that_their_measures_tell_apart_are_not_read():
    assert leaders([washer(), washer(height=3), box((1, 2, 3))], sources=[pytest.fail] * 3) == [0, 1, 2]


def test_candidates_come_likeliest_first():
    shapes = [
        box((20, 20, 20)),
        Shape(2 * washer().vertices, washer().faces),
        washer(segments=40),
        turned(washer(), 0, 1),
    ]
    measures = np.array([measure(shape) for shape in shapes])
    assert candidates(measures, measure(washer()), related=False).tolist() == [3, 2]
    assert candidates(measures, measure(washer()), related=True).tolist() == [3, 2, 1]


def test_candidates_and_the_store_load_without_numba_or_scipy():
    code = "import sys, shapeseek.comparison.grouping; sys.exit('numba' in sys.modules or 'scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def kept(path):
    with VerdictStore(path) as store:
        return store.get(KEY) is not None


def test_a_damaged_store_is_made_again(tmp_path):
    (path := tmp_path / "verdicts.sqlite").write_bytes(b"not a database" * 100)
    with VerdictStore(path) as store:
        store.add(KEY, FINDING)
    with VerdictStore(path) as store:
        assert (store.get(KEY).words, store.get(KEY).numbers.tolist()) == ("words", [0, 1, 2])


def test_a_store_that_cannot_be_written_still_works(tmp_path):
    with VerdictStore(path := tmp_path / "no folder/verdicts.sqlite") as store:
        store.add(KEY, FINDING)
        store.forget_others({"a", "b"})
        assert store.get(KEY) is FINDING
    assert not kept(path)


def test_the_store_forgets_contents_that_are_gone_and_other_versions(tmp_path, monkeypatch):
    with VerdictStore(path := tmp_path / "verdicts.sqlite") as store:
        store.add(KEY, FINDING)
        store.add(Key("a", "c", "same"), FINDING)
        store.forget_others({"a", "b"})
    assert (kept(path), sqlite3.connect(path).execute("SELECT count(*) FROM findings").fetchone()) == (True, (1,))
    monkeypatch.setattr(verdict_store, "_VERSION", -1)
    assert not kept(path)
