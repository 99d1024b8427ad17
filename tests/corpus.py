"""A seeded corpus that is large enough for threads, and an exact comparison of matrices."""

import numpy as np

STEMS = ["run", "Été", "кот", "cat", "猫", "internationalis"]


def zipf_texts(count, words=40, seed=0):
    ranks = np.random.default_rng(seed).zipf(1.2, (count, words)) % 20_000
    return [
        " ".join(f"{STEMS[rank % 6]}{rank // 12}{'ing' * (rank % 12 > 5)}" for rank in row)
        for row in ranks.tolist()
    ]


def same_bits(a, b):
    parts = ("data", "indices", "indptr")
    return a.shape == b.shape and all(
        getattr(a, part).tobytes() == getattr(b, part).tobytes() for part in parts
    )
