import pickle
from itertools import repeat
from pathlib import Path

import pytest

from tfidf_c import Analyzer, report

PETS = ["the cat sat on mat", "the dog sat on log", "cat dog ate food"]
PETS_REPORT = Path(__file__).with_name("pets_report.txt").read_text("utf-8")


def test_the_pets_report_is_right_to_the_character(cpu_path):
    assert report(PETS) == PETS_REPORT


def test_a_vocabulary_that_holds_every_token_adds_no_section():
    vocabulary = dict.fromkeys(" ".join(PETS).split())
    assert report(iter(PETS), vocabulary) == PETS_REPORT


def test_tokens_outside_a_given_vocabulary_are_counted_last():
    page = report(PETS, ["dog", "cat", "ate"])
    assert "          dog    cat    ate\nD0          0      1      0\n" in page
    assert page.endswith(
        "=== Out-of-Vocabulary Tokens ===\n  D0: 4 tokens\n  D1: 4 tokens\n  D2: 1 token\n"
    )


def test_the_interpretation_follows_the_texts():
    page = report(["oak elm fir", "fir elm oak oak", "yew", None])
    assert "D0-D1: share common words (oak, elm, fir) -> high similarity\n" in page
    assert "D1-D2: share no words -> low similarity\n" in page
    assert '  D3: ""\n' in page


def test_long_documents_and_long_lists_of_shared_words_are_cut():
    text = " ".join(f"w{number}" for number in range(100))
    page = report([text, text, "other"])
    assert f'D0: "{text[:197]}..."\n' in page
    assert "w18, w19 and 80 more) -> high similarity" in page


def test_a_huge_token_does_not_widen_the_tables():
    assert len(report(["x" * 1_000_000, "y"])) < 2000


def test_an_analyzer_takes_the_place_of_tokenize():
    texts = ["The CAT!", "cats, too", "小猫"]
    assert "D0-D1: share no words" in report(texts)
    assert "D0-D1: share only 'cat'" in report(texts, analyzer=Analyzer(stemmer="english"))


def test_an_analyzer_folds_the_vocabulary_like_the_texts():
    assert "        paris\nD0          2\n" in report(
        ["PARIS, paris"], ["Paris"], analyzer=Analyzer()
    )


def test_control_characters_are_spelled_out():
    page = report(["\x1b[2J one\ntwo", "\x1b[2J"])
    assert "\x1b" not in page
    assert r'D0: "\x1b[2J one\ntwo"' in page


def test_one_empty_text_still_has_a_report():
    page = report([""])
    assert "N = 1 document\n" in page
    assert page.endswith("D0     0.0000\n")


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([], "at least one"),
        (repeat("a"), "at most 500 documents"),
        ([" ".join(map(str, range(10_001)))] * 500, "at most 5,000,000 documents × terms"),
    ],
    ids=["none", "documents", "cells"],
)
def test_a_report_of_the_wrong_size_is_refused(texts, message):
    with pytest.raises(ValueError, match=message):
        report(texts)


def test_given_tokens_and_a_lazy_analyzer_report_like_their_texts():
    expected = report(["red apple", "", "sky"])
    assert report([["red", "apple"], None, ("sky",)], analyzer=Analyzer("given")) == expected
    assert report(["red apple", "", "sky"], analyzer=lambda text: iter(text.split())) == expected
    with pytest.raises(TypeError, match="analyzer's result must be a list"):
        report(["red apple"], analyzer=str.lower)


def test_a_vocabulary_that_maps_terms_to_columns_gives_their_order():
    assert report(["a b b"], {"b": 1, "a": 0}) == report(["a b b"], ["a", "b"])


def test_two_equal_texts_are_told_why_their_cosine_is_zero():
    assert "every document has an IDF of 0" in report(["red apple", "red apple"])
    assert "every document" not in report(["red apple", "red apple", "sky"])


def test_a_notebook_shows_the_report_as_text_and_it_pickles_as_a_str():
    page = report(["<b>red</b> $1 or $2", "green"])
    shown = page._repr_html_()
    assert "&lt;b&gt;red&lt;/b&gt;" in shown and "<b>" not in shown
    assert shown.count("\n") == page.count("\n")
    again = pickle.loads(pickle.dumps(page))
    assert (type(again), again) == (str, page)
