"""What an index takes from the pipeline: positions, weightless terms, and each word's stem."""

import collections

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import strategies
from tests.corpus import zipf_texts
from tfidf_c import Analyzer, Vectorizer
from tfidf_c._analysis.compiling import compile_options
from tfidf_c._analysis.stems import lookup_in
from tfidf_c._native.base import copied, lib
from tfidf_c._native.counter import KEEP_ROWS, KEEP_STEMS, LIST, LIST_POSITIONS
from tfidf_c._native.strings import Strings
from tfidf_c._native.text import WEIGHTLESS
from tfidf_c.reference import analysis

ENGLISH = Analyzer.language("english")
WITH_POSITIONS = strategies.analyzers(tokens=("word", "word", "shingle", "whitespace"))


def shown(terms):
    return " ".join(f"{term.replace(WEIGHTLESS, '~')}@{at}" for term, at in terms)


@pytest.mark.parametrize(
    ("analyzer", "text", "terms"),
    [
        (ENGLISH, "Out of memories", "~out@0 ~of@1 memori@2"),
        (ENGLISH, "be beings", "~be@0 be@1"),
        (Analyzer(stop_words="chinese"), "a目的b", "a@0 目@1 目的@1 ~的@2 b@3"),
        (ENGLISH.replace(ngrams=(2, 2)), "cups of tea", "~cup@0 cup tea@0 ~of@1 ~tea@2"),
        (Analyzer(keep=["New York"]), "in New York now", "in@0 new york@1 now@2"),
        (Analyzer(identifiers=True), "a getName b", "a@0 getname@1 get@1 name@2 b@3"),
    ],
)
def test_each_word_and_character_takes_one_position(analyzer, text, terms):
    assert shown(analyzer.pipeline.positions(text)) == terms


@settings(max_examples=100)
@given(st.lists(strategies.texts, min_size=1, max_size=3), WITH_POSITIONS)
def test_positions_are_the_references(cpu_path, texts, analyzer):
    pipeline = analyzer.pipeline
    expected = [pair for text in texts for pair in analysis.positions(text, analyzer)]
    counter = pipeline.borrow(texts, LIST_POSITIONS)
    listing, contents = counter.listing(), lib.tfidf_counter_contents(counter.c)
    positions = [at for size in np.diff(listing.starts) for at in range(size)]
    if contents.positions:
        positions = copied(contents.positions, len(positions), np.uint32).tolist()
    assert list(zip(listing.spelled_out(), positions, strict=True)) == expected
    phrase = analysis.phrase(texts[0], analyzer)
    assert pipeline.phrase(texts[0]) == phrase
    assert [term for term, _, _ in pipeline.phrase_spans(texts[0])] == phrase


@pytest.mark.parametrize("options", [KEEP_ROWS, LIST, LIST_POSITIONS])
@pytest.mark.parametrize("ngrams", [(1, 1), (2, 2)])
def test_a_counter_gives_the_stems_of_just_the_words_since_its_start(options, ngrams):
    pipeline = ENGLISH.replace(ngrams=ngrams, keep=["Windows"]).pipeline
    pipeline.give_back(pipeline.borrow(["earlier words"], options))
    counter = pipeline.borrow(["The cats ran", "Windows 牛奶 running cats"], options | KEEP_STEMS)
    found = sorted(zip(*(side.tolist() for side in counter.stems()), strict=True))
    assert found == [("cats", "cat"), ("ran", "ran"), ("running", "run")]


def test_saved_stems_win_and_leave_the_plain_pipeline_as_it_was():
    saved = lookup_in(Strings.of(["university", "the"]), Strings.of(["univers", "x"]))
    plain = ENGLISH.pipeline.phrase("the university runs")
    assert ENGLISH.pipeline.with_stems(saved).phrase("the university runs")[1:] == [
        "univers",
        "run",
    ]
    assert ENGLISH.pipeline.phrase("the university runs") == plain


def test_a_counter_that_is_used_again_lists_no_term_of_earlier_texts():
    pipeline = compile_options(ENGLISH)
    for text in "cats 猫", "dogs", "birds dogs", "cats":
        assert sorted(pipeline.listing([text]).terms.tolist()) == sorted(ENGLISH(text))


def test_texts_that_wait_for_stems_keep_their_places_among_those_that_do_not():
    endings = ["s", "ing the", "ed 猫", "", "\u1e9e"]
    texts = [text + endings[row % 5] for row, text in enumerate(zipf_texts(600))]
    vectorizer = Vectorizer(ENGLISH).fit(texts[::2])
    names, rows = vectorizer.get_feature_names_out(), vectorizer.transform(texts)
    expected = list(analysis.analyze_all(texts, ENGLISH))
    known = collections.Counter(term for terms in expected[::2] for term in terms)
    assert list(names) == sorted(known)
    assert [set(names[row.indices]) for row in rows] == [known.keys() & row for row in expected]
