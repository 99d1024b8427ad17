"""Prefixes and the edit-distance automaton."""

import random

import pytest

from tfidf_c._native.query import PREFIX, Lexicon, expand, split_keys
from tfidf_c._native.strings import Strings
from tfidf_c.reference.queries import edits


def finder(words):
    lexicons = [Lexicon(Strings.of(words), None)]
    return lambda typed, most: split_keys(expand(lexicons, typed, most))


@pytest.mark.parametrize(
    ("letters", "start"), [("abc", ""), ("a\0é蜜😀", ""), ("ab", "long" * 8), ("abcdefghijk", "")]
)
def test_prefixes_and_edits_reach_the_words_that_brute_force_does(letters, start):
    generator = random.Random(0)

    def word():
        return start + "".join(generator.choices(letters, k=generator.randint(1, 6)))

    words = sorted({word() for _ in range(40 if start else 300)})
    find = finder(words)
    for typed in (word() for _ in range(25)):
        distances = {each: edits(typed, each) for each in words}
        for most in range(3):
            assert find(typed, most) == [each for each in words if distances[each] <= most]
        assert find(typed, PREFIX) == [each for each in words if each.startswith(typed)]


def test_no_cap_limits_the_words_within_an_edit():
    words = [f"a{chr(code)}" for code in range(0x400, 0x800)]
    assert finder(words)("ab", 1) == words
    assert finder([])("ab", 2) == []


def test_an_ngram_is_not_a_word():
    assert finder(["red", "red a", "reds"])("red", PREFIX) == ["red", "reds"]
