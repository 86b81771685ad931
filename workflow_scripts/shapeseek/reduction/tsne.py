"""t-SNE (van der Maaten and Hinton 2008), by openTSNE, on exact neighbours."""

import numpy as np
from openTSNE import TSNE
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import PrecomputedNeighbors
from threadpoolctl import threadpool_info

from shapeseek.reduction.mds import scale_distances
from shapeseek.reduction.sample import Embedding, Sample

# On 10,000 shapes, the wider angle keeps neighbours as well as the usual one does, in 60% of the time.
MOST_FOR_FINE_TREES, _MOST_FOR_TREES = 5000, 30_000


def tsne(sample: Sample, dims: int, *, perplexity: float) -> Embedding:
    """It starts from classical scaling. Past 5,000 shapes the Barnes–Hut angle is 0.8, and not 0.5."""
    threads = min(pool["num_threads"] for pool in threadpool_info())
    perplexity = min(perplexity, (len(sample) - 1) / 3)
    neighbours, distances = sample.nearest(max(1, int(3 * perplexity)))
    distances = distances.astype(np.float64)
    distances /= distances.mean() or 1.0  # the search for each bandwidth starts near 1
    affinities = PerplexityBasedNN(knn_index=PrecomputedNeighbors(neighbours, distances), perplexity=perplexity)
    start = scale_distances(sample, dims)
    start *= 1e-4 / (start[:, 0].std() or 1.0)
    start += np.random.default_rng(0).normal(0, 1e-6, start.shape)  # equal shapes must not start at one point
    method = "fft" if dims <= 2 and len(sample) > _MOST_FOR_TREES else "bh"
    angle = 0.8 if len(sample) > MOST_FOR_FINE_TREES else 0.5
    model = TSNE(dims, negative_gradient_method=method, theta=angle, n_jobs=threads, random_state=0)
    return Embedding(np.array(model.fit(affinities=affinities, initialization=np.ascontiguousarray(start))))
