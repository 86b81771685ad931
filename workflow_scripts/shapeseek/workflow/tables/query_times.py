"""Wang et al.'s Table 3: the time of a 10-NN query on short and on long descriptors, and of encoding one shape."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from shapeseek.core.arrays import Array
from shapeseek.core.workers import in_own_process
from shapeseek.search.distances import unit_rows
from shapeseek.search.kdtree import CodeIndex
from shapeseek.storage.store import read_store
from shapeseek.workflow.table_rows import NetworkRow, Row
from shapeseek.workflow.tables.output import Table, significant

_QUERIES, _ENCODINGS, _RECALL_QUERIES = 10_000, 1_000, 500
_K = 10
_LINKS, _SEARCH_WIDTH = 16, 32  # of the HNSW graph


def query_times(rows: list[NetworkRow]) -> Table:
    """Each row that applies has the files "short" and "long" of codes, "descriptors" and "checkpoint".

    Every query is a call of its own from Python, on one thread, against all shapes of the data set. The searches run
    in another process than the networks, because faiss and torch cannot share one on macOS.
    """
    for row in (row for row in rows if row.files):
        row.cells.update(in_own_process(_searches, row.files["short"], row.files["long"]).copy())
        row.cells["encode_ms"] = _encoding(row.files["descriptors"], row.files["checkpoint"])
    columns = ["dataset", "method", "shapes", "short_ms", "long_dims", "long_exact_ms", "long_hnsw_ms", "hnsw_recall"]
    return Table([row.cells for row in rows], [*columns, "encode_ms", "queries"])


def _searches(short: Path, long: Path) -> Row:
    import faiss

    threadpool_limits(1)
    codes, store = read_store(short, "codes").values[:, 0].astype(np.float64), read_store(long, "codes")
    vectors = store.values.reshape(len(store), -1)
    vectors = np.ascontiguousarray(unit_rows(vectors) if store.settings["distance"] == "cosine" else vectors)
    k = min(_K, len(vectors))
    tree, flat = CodeIndex(codes), faiss.IndexFlatL2(vectors.shape[1])
    graph = faiss.IndexHNSWFlat(vectors.shape[1], _LINKS)
    flat.add(vectors)
    graph.add(vectors)
    graph.hnsw.efSearch = _SEARCH_WIDTH

    # By distance and not by id, so that a tie with the last exact neighbour counts as found.
    sample = np.random.default_rng(0).permutation(len(vectors))[:_RECALL_QUERIES]
    last = np.array([flat.search(vectors[row : row + 1], k)[0][0, -1] for row in sample])
    recall = np.mean(graph.search(vectors[sample], k)[0] <= last[:, None] * (1 + 1e-5))
    return {
        "shapes": len(codes),
        "short_ms": _mean_ms(lambda query: tree.nearest(query, k), codes, _QUERIES),
        "long_dims": vectors.shape[1],
        "long_exact_ms": _mean_ms(lambda query: flat.search(query, k), vectors, _QUERIES),
        "long_hnsw_ms": _mean_ms(lambda query: graph.search(query, k), vectors, _QUERIES),
        "hnsw_recall": round(float(recall), 4),
        "queries": _QUERIES,
    }


def _encoding(descriptors: Path, checkpoint: Path) -> float:
    from shapeseek.encoder.checkpoint import load_encoder

    threadpool_limits(1)
    return _mean_ms(load_encoder(checkpoint)[0].encode, read_store(descriptors, "descriptors").values, _ENCODINGS)


def _mean_ms(call: Callable[[Array], object], items: Array, count: int) -> float:
    queries = [items[row : row + 1] for row in np.random.default_rng(0).integers(len(items), size=count)]
    call(queries[0])
    start = time.perf_counter()
    for query in queries:
        call(query)
    return significant((time.perf_counter() - start) / count * 1e3)
