import random

import pytest

from tfidf_c import BM25, TfIdf

WEIGHTINGS = [
    *(BM25(variant=name) for name in ("lucene", "robertson", "atire", "bm25l", "bm25plus")),
    BM25(k1=0),
    BM25(b=1, norm="l2"),
    BM25(variant="bm25l", b=1, norm="l1"),
    TfIdf(),
    TfIdf(tf="log", idf="plain", log_base=10),
    TfIdf(tf="augmented", idf="df_plus_one"),
    TfIdf(tf="log1p", idf="probabilistic", norm="l1"),
    TfIdf(tf="frequency", idf="df_plus_one", norm=None),
    TfIdf(tf="binary", idf="none", norm=None),
    TfIdf(idf="unsmoothed", norm=None),
]


def _name(weighting):
    kind = f"{weighting.tf}-{weighting.idf}" if isinstance(weighting, TfIdf) else weighting.variant
    return f"{kind}-{weighting.norm}"


@pytest.fixture(params=WEIGHTINGS, ids=_name)
def weighting(request):
    """Run the test with every tf formula, idf formula and norm."""
    return request.param


@pytest.fixture
def path(tmp_path):
    return tmp_path / "index"


@pytest.fixture(scope="session")
def zipf_texts():
    """Make texts in which a few words are everywhere and most are rare, as in real ones."""

    def make(count, seed=0, longest=24, vocabulary=600):
        generator = random.Random(seed)
        return [
            " ".join(
                f"w{int(vocabulary ** generator.random())}"
                for _ in range(generator.randint(0, longest))
            )
            for _ in range(count)
        ]

    return make
