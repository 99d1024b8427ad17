"""The screen for high Jaccard thresholds leaves rows out, and never changes a result."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import strategies
from tfidf_c import Analyzer, groups, iter_pairs, neighbors, pairs
from tfidf_c._base import text_input
from tfidf_c._join import engine, screening
from tfidf_c._native import screen
from tfidf_c.reference import joins as reference


@pytest.fixture(autouse=True)
def _screen_small_inputs(monkeypatch):
    monkeypatch.setattr(screening, "LEAST_CHARACTERS", 1)
    monkeypatch.setattr(screening, "LEAST_THRESHOLD", 0.01)
    monkeypatch.setattr(text_input, "SMALLEST_CHUNK", 500)


def edited_copies(seed, count, length, words):
    """Return texts of about this length, half of them an earlier one with a few changes."""
    random, texts = np.random.default_rng(seed), []
    for row in range(count):
        text = random.integers(words, size=random.integers(length // 2, length + 1))
        if row and random.random() < 0.5:
            source = texts[random.integers(row)]
            dropped, added = random.integers(length // 5 + 2, size=2) * random.integers(2, size=2)
            text = np.append(source[dropped:], text[:added])
        texts.append(text)
    return [" ".join(f"w{word}" for word in text) for text in texts]


def sets_of(texts, analyzer):
    return [dict.fromkeys(analyzer(text), 1.0) for text in texts]


def labels_of(texts, threshold):
    return screening.screen_of(Analyzer().pipeline, texts, threshold).labels


@pytest.mark.parametrize("hash_mask", [screen.HASH_MASK, 0xE0000307, 0])
@pytest.mark.parametrize(
    ("count", "length", "words"), [(200, 9, 25), (120, 40, 300), (40, 330, 3000), (12, 900, 9000)]
)
def test_every_pair_is_linked(count, length, words, hash_mask, cpu_path, monkeypatch):
    monkeypatch.setattr(screen, "HASH_MASK", hash_mask)
    texts = edited_copies(length, count, length, words)
    rows = [set(text.split()) for text in texts]
    scores = np.array([[len(a & b) / max(len(a | b), 1) for b in rows] for a in rows])
    best = np.triu(scores, 1).max(axis=0)
    for threshold in np.quantile(best[best > 0], [0.2, 0.5, 0.7, 1], method="lower"):
        labels, (left, right) = labels_of(texts, threshold), np.nonzero(scores >= threshold)
        assert np.array_equal(labels[left], labels[right])


@pytest.mark.parametrize("size", [5, 10, 45, 200, 255, 260, 315, 320, 1000])
def test_a_pair_at_the_threshold_is_linked_when_its_rarest_terms_differ(size):
    def text(shared, own, letter):
        return " ".join([f"w{n}" for n in range(shared)] + [f"{letter}{n}" for n in range(own)])

    for own, other in (size // 5, 0), (size // 10, size // 5 - size // 10):
        shared = size - own - other
        crowd = [f"{text(shared, 0, '')} {text(0, size, f'r{row}x')}" for row in range(40)]
        labels = labels_of([*crowd, text(shared, own, "a"), text(shared, other, "b")], 0.8)
        assert labels[40] == labels[41]


@pytest.mark.parametrize("length", [20, 600])
def test_rows_that_are_far_apart_are_not_linked(length):
    texts = edited_copies(0, 300, length, 10 * length)
    labels = labels_of(texts, 0.9)
    wide = groups(texts, 0.6, measure="jaccard", linkage="connected").label
    assert np.array_equal(wide[labels], wide) and len(set(wide)) > 100


@pytest.mark.parametrize("most_tests", [0, 3, 40, 300])
def test_crowds_that_are_linked_untested_lose_no_pair(most_tests, set_threads, monkeypatch):
    texts = edited_copies(2, 1500, 12, 18)
    expected = pairs(texts, 0.75, measure="jaccard", keys=[0] * len(texts))  # keys take no screen
    monkeypatch.setattr(screen, "MOST_TESTS", most_tests)
    set_threads(4)
    assert pairs(texts, 0.75, measure="jaccard") == expected


@pytest.mark.parametrize("hash_mask", [screen.HASH_MASK, 0x80000103])
@pytest.mark.parametrize(("largest", "prefixes_from"), [(10**6, 0), (600, -1), (600, np.inf)])
@pytest.mark.parametrize(("analyzer", "threads"), [(Analyzer(), 1), (Analyzer.shingles(3), 3)])
def test_screened_joins_equal_brute_force(
    analyzer, threads, largest, prefixes_from, hash_mask, set_threads, monkeypatch
):
    monkeypatch.setattr(screen, "HASH_MASK", hash_mask)
    monkeypatch.setattr(screening, "LARGEST_COMPONENT", largest)
    monkeypatch.setattr(screening, "CHUNK", 1500)
    monkeypatch.setattr(engine, "PREFIXES_FROM", prefixes_from)
    set_threads(threads)
    texts = ["", *edited_copies(1, 70, 14, 40), ""]
    rows, options = sets_of(texts, analyzer), {"measure": "jaccard", "analyzer": analyzer}
    expected = reference.pairs(rows, 2 / 3, None, "jaccard")
    assert list(pairs(pa.array(texts), 2 / 3, **options)) == expected
    assert [p for batch in iter_pairs(iter(texts), 2 / 3, **options) for p in batch] == expected
    expected = reference.neighbors(rows, 2, 0.25, None, "jaccard")
    assert list(neighbors(texts, 2, 0.25, **options)) == expected
    for linkage in ("center", "connected"):
        found = groups(texts, 0.8, linkage=linkage, **options)
        expected = reference.groups(rows, 0.8, linkage, None, "jaccard")
        assert list(zip(found.label, found.score, strict=True)) == expected


@settings(max_examples=40)
@given(strategies.analyzers(), st.lists(strategies.texts, min_size=2, max_size=4))
def test_the_screen_serves_every_analyzer(analyzer, texts):
    texts += [f"{text} oak" for text in texts]
    expected = reference.pairs(sets_of(texts, analyzer), 0.6, None, "jaccard")
    assert list(pairs(texts, 0.6, measure="jaccard", analyzer=analyzer)) == expected


@pytest.mark.parametrize("row", [0, 7, 16, 32])
def test_a_bad_row_is_named_whether_or_not_it_is_sampled(row):
    with pytest.raises(TypeError, match=f"row {row} is of type int"):
        groups(["tea"] * row + [7] * 40, 0.8, measure="jaccard")


@pytest.mark.parametrize("texts", [["", ""], ["oak", "elm"], ["oak", "elm", "", "oak"]])
@pytest.mark.parametrize("join", [groups, pairs, neighbors])
def test_progress_and_shape_count_the_rows_that_are_set_aside(join, texts):
    calls = []
    found = join(texts, threshold=0.8, measure="jaccard", progress=lambda *call: calls.append(call))
    assert calls[-1] == (len(texts), len(texts))
    assert found == join(texts, threshold=0.8, measure="jaccard", keys=[0] * len(texts))
