"""The built-in reducers."""

from shapeseek.retrievers.recipes.schema import Reducer

_HERE = "shapeseek.reduction"

REDUCERS = {
    "isomap": Reducer(function=f"{_HERE}.isomap:isomap", settings={"neighbours": 10}),
    "mds": Reducer(function=f"{_HERE}.mds:mds"),
    "laplacian": Reducer(function=f"{_HERE}.laplacian:laplacian_eigenmaps", settings={"neighbours": 10}),
    "tsne": Reducer(function=f"{_HERE}.tsne:tsne", settings={"perplexity": 30.0}),
    "s-isomap": Reducer(function=f"{_HERE}.supervised:supervised_isomap", settings={"neighbours": 10}),
    "s-le": Reducer(function=f"{_HERE}.supervised:supervised_laplacian", settings={"balance": 1e-3, "ridge": 0.1}),
    "lda": Reducer(function=f"{_HERE}.supervised:lda", settings={"ridge": 1e-3}),
    "pca": Reducer(function=f"{_HERE}.pca:pca"),
    "kernel-pca": Reducer(function=f"{_HERE}.pca:kernel_pca", settings={"width": 1.0}),
    "lpp": Reducer(function=f"{_HERE}.lpp:lpp", settings={"neighbours": 30}),
    "lle": Reducer(function=f"{_HERE}.lle:lle", settings={"neighbours": 30}),
}
