"""The figures that the two papers print, by method."""

from collections.abc import Mapping

from shapeseek.retrievers.recipes.wang import REDUCERS, TABLE_1
from shapeseek.workflow.table_rows import Row


def _rows(
    dataset: str, measures: tuple[str, ...], rows: Mapping[str, tuple[float, ...]], prefix: str = "paper"
) -> dict[str, Row]:
    return {
        method: {
            f"{prefix}_dataset": dataset,
            **dict(zip((f"{prefix}_{name}" for name in measures), values, strict=True)),
        }
        for method, values in rows.items()
    }


_PRINCETON = ("NN", "FT", "ST", "DCG")
_GRADED = ("AP-HR", "FT-HR", "DAR", "NCG@25", "NDCG@25")

_WANG_TABLES_4_AND_6 = {
    "CSD": (46.8, 21.3, 31.6, 62.0),
    "CSD-Isomap": (35.9, 30.2, 36.7, 63.6),
    "CSD-MDS": (34.6, 29.2, 35.7, 63.0),
    "CSD-Laplacian": (28.3, 29.5, 35.7, 63.3),
    "CSD-tSNE": (31.2, 29.8, 35.6, 63.3),
    "CSD-IsoKRR": (27.8, 22.6, 35.4, 61.2),
    "CSD-S-LE": (29.3, 19.5, 29.7, 58.7),
    "CSD-LDA": (23.5, 18.6, 30.8, 58.7),
    "Fourier": (61.1, 24.1, 32.6, 64.2),
    "Fourier-Isomap": (53.3, 46.3, 52.7, 73.5),
    "Fourier-MDS": (50.3, 43.7, 50.7, 72.1),
    "Fourier-Laplacian": (51.3, 48.1, 53.4, 74.3),
    "Fourier-tSNE": (54.8, 45.8, 51.3, 72.9),
    "Fourier-IsoKRR": (27.1, 19.3, 29.6, 58.1),
    "Fourier-S-LE": (41.1, 25.3, 34.7, 63.0),
    "Fourier-LDA": (23.0, 12.2, 20.5, 55.8),
    "Fourier-Isomap-noAR": (23.5, 15.3, 25.2, 55.5),
    "Fourier-MDS-noAR": (17.1, 12.7, 21.7, 53.3),
    "Fourier-Laplacian-noAR": (21.9, 17.9, 26.5, 56.6),
    "Fourier-tSNE-noAR": (44.1, 23.8, 32.4, 62.0),
}
_WANG_TABLE_5 = {
    "shapeDNA": (81.3, 48.6, 60.6, 73.9),
    "shapeDNA-Isomap": (66.5, 56.5, 60.8, 71.9),
    "shapeDNA-MDS": (63.2, 49.2, 53.3, 68.0),
    "shapeDNA-Laplacian": (53.0, 47.2, 57.1, 65.8),
    "shapeDNA-tSNE": (66.0, 51.2, 59.5, 70.9),
    "shapeDNA-IsoKRR": (55.5, 43.5, 53.6, 65.5),
    "shapeDNA-S-LE": (58.5, 37.9, 50.7, 63.0),
    "shapeDNA-LDA": (24.0, 15.6, 23.7, 41.6),
}
# In percent throughout; the paper prints all but FT-HR as fractions.
_KOBAYASHI_TABLE_1A = {
    "SR-SPRH-K": (28.86, 26.68, 39.90, 39.20, 43.84),
    "MR-SPRH-K": (37.61, 34.93, 46.31, 45.19, 51.01),
    "LLE-MR-SPRH-C-5000": (46.14, 44.46, 53.41, 56.04, 59.66),
    "LLE-MR-SPRH-C-10000": (47.47, 44.44, 53.82, 55.84, 60.13),
    "Makadia": (43.64, 44.77, 54.99, 54.98, 59.06),
}
_KOBAYASHI_TABLE_1B = {
    "SR-SPRH-K": (37.21, 34.76, 46.42, 39.16, 44.78),
    "MR-SPRH-K": (40.55, 36.38, 50.02, 43.69, 49.12),
    "LLE-MR-SPRH-C-5000": (43.37, 41.23, 53.57, 50.23, 53.41),
    "LLE-MR5-SPRH-C-5000": (43.19, 40.25, 53.45, 48.50, 52.70),
    "MR-L0-SPRH-K": (34.37, 30.97, 44.00, 38.96, 43.27),
}

SCORES = _rows("modelnet40", _PRINCETON, _WANG_TABLES_4_AND_6) | _rows("shrec15", _PRINCETON, _WANG_TABLE_5)
SCORES |= _rows("shrec2006", _GRADED, _KOBAYASHI_TABLE_1A)
for _method, _cad in _rows("shrec2007_cad", _GRADED, _KOBAYASHI_TABLE_1B, "paper_cad").items():
    SCORES[_method] = SCORES.get(_method, {}) | _cad

_DATASET_OF = {"CSD": "modelnet40", "Fourier": "modelnet40", "shapeDNA": "shrec15"}

SETTINGS: dict[str, Row] = {
    method: {"paper_dataset": _DATASET_OF[method.split("-")[0]]}
    | {f"paper_{name}": round(x, 5) for name, x in values.items()}
    for method, values in TABLE_1.items()
}

_WANG_TABLE_2 = {
    "Fourier": [(731.20, 5.36), (12.90, 3.12), (28.57, 4.56), (2273.77, 3.88)],
    "CSD": [(759.46, 4.63), (0.36, 4.62), (14.58, 3.82), (2266.56, 5.34)],
    "shapeDNA": [(0.65, 0.04), (0.06, 0.04), (0.10, 0.04), (12.08, 0.04)],
}
REDUCTION_TIMES: dict[str, Row] = {
    f"{name}-{reducer}": {"paper_dataset": _DATASET_OF[name], "paper_reducer_s": first, "paper_attraction_s": second}
    for name, row in _WANG_TABLE_2.items()
    for reducer, (first, second) in zip(REDUCERS, row, strict=True)
}

# Table 3, which the paper measured on ModelNet40 for all three descriptors, and section 4.2.
QUERY_TIMES = _rows(
    "modelnet40",
    ("short_ms", "long_ms", "encode_ms"),
    {"CSD-Isomap": (0.005, 18.4, 8.5), "shapeDNA-Isomap": (0.005, 143.5, 8.6), "Fourier-Isomap": (0.005, 3053, 6.7)},
)
