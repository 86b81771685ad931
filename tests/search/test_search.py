import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from shapeseek.core.errors import UserError
from shapeseek.search.distances import DISTANCES, code_distances, unit_rows
from shapeseek.search.kdtree import CodeIndex
from shapeseek.search.neighbours import CosineSearch


@pytest.mark.parametrize(("dims", "grid", "k"), [(2, 100, 10), (2, 2, 10), (3, 5, 1), (2, 1, 10), (2, 100, 5000)])
def test_kd_tree_is_exact_also_when_codes_share_cells(dims, grid, k):
    generator = np.random.default_rng(0)
    codes, queries = generator.integers(grid, size=(2000, dims)).astype(np.float32), generator.random((50, dims)) * grid
    distances, rows = CodeIndex(codes).nearest(queries, k)
    exact = cdist(queries, codes)
    np.testing.assert_allclose(distances, np.sort(exact)[:, :k])
    np.testing.assert_allclose(np.take_along_axis(exact, rows, axis=1), distances)
    assert all(len(set(row)) == len(row) for row in rows)


@pytest.mark.parametrize("length", [5, 500])
@pytest.mark.parametrize(("name", "metric"), [("l1", "cityblock"), ("l2", "euclidean"), ("cosine", "cosine")])
def test_levels_are_summed(length, name, metric):
    queries, items = np.random.default_rng(0).normal(100, size=(2, 9, 3, length))
    expected = sum(cdist(queries[:, level], items[:, level], metric) for level in range(3))
    np.testing.assert_allclose(code_distances(queries, items, name), expected, rtol=1e-7)


def test_kld():
    p, q = np.array([[0.5, 0.3, 0.2]]), np.array([[0.2, 0.2, 0.6], [0, 0, 1]])
    distances = DISTANCES["kld"](p, q)[0]
    assert distances[0] == pytest.approx(0.75488, abs=1e-4)
    assert np.isfinite(distances[1])
    with pytest.raises(UserError, match="negative"):
        DISTANCES["kld"](p, -q)


def test_on_macos_faiss_stays_out_of_the_process_that_may_load_torch():
    program = """if True:
        import sys, numpy as np
        from shapeseek.search import neighbours, quantised
        neighbours.MOST_EXACT, quantised.IN_OWN_PROCESS = 1000, True
        vectors = np.random.default_rng(0).normal(size=(3000, 16)).astype("f4")
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        search = neighbours.CosineSearch(vectors, neighbours.CosineSearch(vectors).compressed)
        print([int(search.nearest(vectors[row], 5)[0][0]) for row in (7, 99)], "faiss" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout == b"[7, 99] False\n"


def test_search_through_the_compressed_copy_finds_the_exact_neighbours(monkeypatch):
    random = np.random.default_rng(0)
    vectors = unit_rows((random.normal(size=(6000, 12)) @ random.normal(size=(12, 50))).astype("f4"))
    exact, allowed = CosineSearch(vectors), np.arange(6000) % 3 == 0
    expected = [exact.nearest(query, 10, mask)[0] for query in vectors[:50] for mask in (None, allowed)]
    graph = exact.graph(6)[0]
    monkeypatch.setattr("shapeseek.search.neighbours.MOST_EXACT", 1000)
    search = CosineSearch(vectors.astype("f2"), CosineSearch(vectors).compressed)
    found = [search.nearest(query, 200, mask)[0][:10] for query in vectors[:50] for mask in (None, allowed)]
    for first, second, least in ((expected, found, 0.99), (graph, search.graph(6)[0], 0.9)):
        assert np.mean([np.isin(a, b).mean() for a, b in zip(first, second, strict=True)]) >= least
