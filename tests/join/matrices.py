"""Every join as a call on a matrix, and a matrix for them."""

import numpy as np
from scipy import sparse

from tfidf_c import groups, iter_pairs, match, neighbors, pairs

JOINS = {
    "pairs": lambda items, **options: pairs(items, 0.3, **options),
    "iter_pairs": lambda items, **options: list(iter_pairs(items, 0.3, **options)),
    "neighbors": neighbors,
    "containment": lambda items, **options: pairs(items, 0.6, measure="containment", **options),
    "center": lambda items, **options: groups(items, 0.3, **options),
    "connected": lambda items, **options: groups(items, 0.3, linkage="connected", **options),
    "match": lambda items, **options: match(items, items, **options),
    "one to one": lambda items, **options: match(items, items, one_to_one=True, **options),
}


def random_matrix(height, width=400, length=5):
    random = np.random.default_rng(0)
    places = np.arange(height).repeat(length), random.integers(width, size=height * length)
    return sparse.csr_matrix((random.random(height * length), places), (height, width))
