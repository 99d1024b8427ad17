import itertools

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tfidf_c._extract.idf import FORMULA
from tfidf_c._extract.reader import reader_for
from tfidf_c._extract.sentences import sentence_spans
from tfidf_c._native import extract as native
from tfidf_c.reference import extract as reference

KIND_NAMES = "content", "modifier", "weak", "number", "stop"
KINDS = {getattr(native, name.upper()): name for name in KIND_NAMES}
WORDS = [
    *["cat", "Cats", "dog", "Elm", "e", "g", "s", "the", "of", "12", "½", "painted", "quickly"],
    *["蜜蜂", "养殖", "进行", "的", "ソフト", "の", "과학", "ﬁne", "a\u00adb"],
    ", ".join(f"w{i}" for i in range(70)),  # term numbers of more than one byte
]
GAPS = [" "] * 8 + ["", "-", "'", ".", ",", "&", ". ", ". The ", "\n", "\n\n", "。", "\t", "\0"]
texts = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)), max_size=70).map(
    lambda pairs: "".join(itertools.chain(*pairs))
)


def read(some):
    breaks = [[start for start, _ in sentence_spans(text)] for text in some]
    return reader_for(None).read(some, breaks)


def idf_for(passages, seed):
    if seed is not None:
        return np.random.default_rng(seed).integers(0, 9, len(passages.terms)) / 2


def tokens_of(passages, row, idf):
    listing = passages.tokens
    own = slice(*listing.starts[row : row + 2])
    return [
        reference.Token(
            *place, passages.stems[i], KINDS[passages.kinds[i]], None if idf is None else idf[i]
        )
        for i, place in zip(listing.ids[own].tolist(), listing.places[own].tolist(), strict=True)
    ]


seeds = st.none() | st.integers(0, 99)


@settings(max_examples=200)
@given(st.lists(texts, min_size=1, max_size=3), st.integers(0, 40), st.integers(1, 5), seeds)
@example(["cat'과학 rock'e'roll, e. Cat's-dog, cat-dog"], 9, 2, None)
def test_keywords_equal_the_reference(cpu_path, some, k, max_words, seed):
    passages = read(some)
    idf = idf_for(passages, seed)
    expected = [
        reference.keywords(text, tokens_of(passages, row, idf), passages.breaks[row], k, max_words)
        for row, text in enumerate(some)
    ]
    assert passages.keywords(FORMULA, idf, k, max_words) == (
        list(map(len, expected)),
        [
            text[start:end]
            for text, own in zip(some, expected, strict=True)
            for start, end, _ in own
        ],
        [score for own in expected for *_, score in own],
    )


@settings(max_examples=200)
@given(texts, st.integers(0, 9), st.integers(0, 30), seeds)
def test_summaries_equal_the_reference(cpu_path, text, most, most_length, seed):
    passages = read([text])
    idf, breaks = idf_for(passages, seed), passages.breaks[0]
    limits = most, [start % 7 for start in breaks], most_length
    found = passages.summary(FORMULA, idf, [True] * len(breaks), *limits)
    expected = reference.summarize(tokens_of(passages, 0, idf), breaks, *limits)
    assert dict(found) == pytest.approx(dict(expected), abs=1e-11)


@pytest.mark.parametrize(
    "job",
    [
        lambda passages: passages.keywords(FORMULA, None, 5, 3),
        lambda passages: passages.summary(FORMULA, None, [True] * 300, 3, [0] * 300, 0),
    ],
)
def test_running_out_of_memory_anywhere_leaks_nothing(fail_each_allocation, job):
    passages = read([" ".join(f"Red w{i} valves leak." for i in range(300))])
    fail_each_allocation(lambda: None, lambda _: job(passages))
