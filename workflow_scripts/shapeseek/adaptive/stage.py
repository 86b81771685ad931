"""Codes for a data set's test shapes, adapted to them without their labels."""

import time
from pathlib import Path

import numpy as np

from shapeseek.adaptive.model import Ingredient, adapted_codes
from shapeseek.datasets.listing import QUERY, TRAIN
from shapeseek.storage.codes import read_inputs, write_codes

_GRAPH_BYTES = 12  # an outside query also needs each shape's reach, degree and length, as float32


def adapt(
    output: Path, descriptors: list[Path], *, ingredients: list[Ingredient], neighbours: int, diffusion: float
) -> None:
    stores = [store.without(TRAIN) for store in read_inputs(descriptors)]
    start, is_query = time.process_time(), stores[0].split == QUERY
    database, queries = ([store.values[chosen] for store in stores] for chosen in (~is_query, is_query))
    inside, outside = adapted_codes(ingredients, database, queries, neighbours, diffusion)
    codes = np.empty((len(is_query), *inside.shape[1:]), inside.dtype)
    codes[~is_query], codes[is_query] = inside, outside
    used = {
        "distance": "reranked",
        "neighbours": neighbours,
        "diffusion": diffusion,
        "bytes": codes[0].nbytes + _GRAPH_BYTES,
    }
    write_codes(output, stores[0], codes, start, **used if codes.shape[1] == 2 else {"distance": "cosine"})
