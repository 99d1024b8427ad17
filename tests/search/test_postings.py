"""Postings and positions come back from their codes as they went in, also through a merge."""

import random
from collections import Counter

import pytest

from tfidf_c import BM25, Index, Query, TfIdf, reference
from tfidf_c._search import snapshot_of


@pytest.mark.parametrize("df", [1, 6, 7, 8, 9, 33, 127, 128, 129, 257])
@pytest.mark.parametrize("fields", [None, {"a": 1000, "b": 1, "c": 2}], ids=["plain", "weighted"])
def test_counts_and_positions_survive_any_spread_of_rows_and_gaps(df, fields, cpu_path):
    generator = random.Random(df)

    def skewed(most):
        """Nearly all are small, so the few large ones have long unary codes."""
        return most if generator.random() < 0.02 else generator.randrange(3)

    documents = []
    for _ in range(df):
        words = []
        for _ in range(1 + skewed(150)):
            words += ["x"] * skewed(300) + ["needle", generator.choice(["one", "two"])]
        documents += [*[[]] * skewed(3000), words]
    texts = list(map(" ".join, documents))
    index = Index(fields=fields)
    for half in (texts[: len(texts) // 2], texts[len(texts) // 2 :]):
        index.add([{"a": text, "c": text} for text in half] if fields else half)
    for deleted in ([], range(0, len(texts), 5)):
        index.delete(deleted)
        index.compact()
        counts, ids = snapshot_of(index).counts(), index.ids()
        terms, entries = counts.vocabulary.terms.tolist(), counts.matrix.todok().items()
        assert {(ids[row], terms[column]): count for (row, column), count in entries} == {
            (id, term): count * (1002 if fields else 1)
            for id in ids
            for term, count in Counter(documents[id]).items()
        }
        for phrase in ("needle one", "two x needle"):
            hits = index.search(Query(f'"{phrase}"'), len(texts))
            assert sorted(hit.id for hit in hits) == [id for id in ids if phrase in texts[id]]


@pytest.mark.parametrize("weighting", [BM25(), TfIdf("augmented")])
@pytest.mark.parametrize(("short", "width"), [(200, 1), (2, 2)], ids=["rare", "most words"])
def test_a_length_that_no_byte_holds_is_exact(short, width, weighting, cpu_path, tmp_path):
    lengths = [short] * 300
    lengths[0], lengths[7:10], lengths[-1] = 256, [254, 255, 700], 300
    documents = [["needle", *["x"] * (length - 1)] for length in lengths]
    with Index.open(tmp_path / "index", weighting=weighting) as index:
        index.add(map(" ".join, documents))
        for deleted in ([], [1, 9]):
            index.delete(deleted)
            kept = [documents[id] for id in index.ids()]
            [expected] = reference.search(kept, [["needle"]], weighting, k=None)
            for _ in range(2):
                assert snapshot_of(index).segments[0].view.c.lengths.width == width
                scores = [hit.score for hit in index.search("needle", 300)]
                assert scores == pytest.approx([score for _, score in expected], rel=1e-12)
                index.compact()
