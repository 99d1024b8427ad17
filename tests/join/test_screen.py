"""The screen for high Jaccard thresholds leaves rows out, and never changes a result."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import strategies
from tfidf_c import Analyzer, groups, iter_pairs, neighbors, pairs
from tfidf_c._base import text_input
from tfidf_c._join import screening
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


def passed(texts, threshold):
    pipeline = Analyzer().pipeline
    rows = screening.screened_sets(pipeline, list(pipeline.chunks(texts)), threshold)
    return set(np.flatnonzero(np.diff(rows.starts)).tolist())


@pytest.mark.parametrize("hash_mask", [screen.HASH_MASK, 0xE0000307, 0])
@pytest.mark.parametrize(
    ("count", "length", "words"), [(200, 9, 25), (120, 40, 300), (40, 330, 3000), (12, 900, 9000)]
)
def test_every_row_with_a_partner_passes(count, length, words, hash_mask, cpu_path, monkeypatch):
    monkeypatch.setattr(screen, "HASH_MASK", hash_mask)
    texts = edited_copies(length, count, length, words)
    rows = [set(text.split()) for text in texts]
    best = [max(len(a & b) / len(a | b) for b in rows if b is not a) if a else 0 for a in rows]
    for threshold in np.quantile(
        [score for score in best if score], [0.2, 0.5, 0.7, 1], method="lower"
    ):
        wanted = {row for row, score in enumerate(best) if score >= threshold}
        assert wanted <= passed(texts, threshold)


@pytest.mark.parametrize("size", [5, 10, 45, 200, 255, 260, 315, 320, 1000])
def test_a_pair_at_the_threshold_passes_when_its_rarest_terms_differ(size):
    def text(shared, own, letter):
        return " ".join([f"w{n}" for n in range(shared)] + [f"{letter}{n}" for n in range(own)])

    for own, other in (size // 5, 0), (size // 10, size // 5 - size // 10):
        shared = size - own - other
        crowd = [f"{text(shared, 0, '')} {text(0, size, f'r{row}x')}" for row in range(40)]
        assert passed([*crowd, text(shared, own, "a"), text(shared, other, "b")], 0.8) >= {40, 41}


@pytest.mark.parametrize("length", [20, 600])
def test_few_rows_without_a_partner_pass(length):
    texts = edited_copies(0, 300, length, 10 * length)
    found = pairs(texts, 0.6, measure="jaccard")
    assert passed(texts, 0.9) <= {*found.left.tolist(), *found.right.tolist()} < set(range(300))


@pytest.mark.parametrize("most_tests", [screening.MOST_TESTS, 2])
@pytest.mark.parametrize("hash_mask", [screen.HASH_MASK, 0x80000103])
@pytest.mark.parametrize(("analyzer", "threads"), [(Analyzer(), 1), (Analyzer.shingles(3), 3)])
def test_screened_joins_equal_brute_force(
    analyzer, threads, hash_mask, most_tests, set_threads, monkeypatch
):
    monkeypatch.setattr(screen, "HASH_MASK", hash_mask)
    monkeypatch.setattr(screening, "MOST_TESTS", most_tests)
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
