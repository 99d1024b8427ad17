"""Token patterns that are one repeated class run in C, and give what scikit-learn gives."""

import random
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from tests import strategies
from tfidf_c.sklearn._reading import ReadingCache

WITHIN_W = r"\w \d [a-z] [a-zA-Z] [A-Za-z0-9_] [^\W\d_] [α-ωa-f] [^\Wς] [一-龥]".split()
OTHERS = [*r"\S \D \W . [\w'-] [^\s.,] [^,] []a\]] [^]a] [\u0300-\u036fe]".split(), "[a-z ]"]
OTHERS += r"\s [kſİ] [^ß\d] [\b\x00\\] [\ud800-\udfff\U0010ffff] [-^a] [ก-๙]".split()


@st.composite
def patterns(draw):
    edge = draw(st.sampled_from(["", r"\b"]))
    one = draw(st.sampled_from(WITHIN_W if edge else WITHIN_W + OTHERS))
    repeated = draw(st.sampled_from(["@+", "@@+", "@@*", "@{1,}", "@{3,}", "@@{2,}", "(@+)"]))
    flags = draw(st.sampled_from(["", "(?u)"] if edge else ["", "(?i)", "(?ai)", "(?s)", "(?a)"]))
    return flags + edge + repeated.replace("@", one) + edge


def features_in_c(estimator, texts):
    reading = ReadingCache().reading(estimator)
    assert not reading.takes_features
    return [sorted(features) for features in reading.features(reading.rows(texts))]


def their_features(estimator, texts):
    return [sorted(features) for features in map(estimator.build_analyzer(), texts)]


@settings(max_examples=150)
@given(
    patterns(),
    st.lists(st.one_of(strategies.texts, st.text(st.characters())), max_size=4),
    st.booleans(),
    st.sampled_from([None, None, "ascii", "unicode"]),
    st.sampled_from([(1, 1), (1, 2)]),
)
def test_a_repeated_class_gives_their_features(cpu_path, pattern, texts, lower, accents, ngrams):
    estimator = CountVectorizer(
        token_pattern=pattern, lowercase=lower, strip_accents=accents, ngram_range=ngrams
    )
    assert features_in_c(estimator, texts) == their_features(estimator, texts)


@pytest.mark.parametrize(
    "options",
    [
        {"token_pattern": r"\b[^\W\d_]{2,}\b"},
        {"token_pattern": r"(?ai)\b[a-z]+\b", "lowercase": False},
        {"tokenizer": str.split, "token_pattern": None},
    ],
)
def test_characters_from_all_of_unicode_are_read_as_they_read_them(options):
    characters = map(chr, [*range(0x3100), *range(0x3100, sys.maxunicode + 1, 257)])
    texts = [" ".join(f"a{c}b {c}{c} aΣ{c} {c}Σ" for c in characters)]
    estimator = CountVectorizer(**options)
    assert features_in_c(estimator, texts) == their_features(estimator, texts)


@pytest.mark.parametrize("analyzer", ["word", "char"])
def test_sigma_is_final_where_python_makes_it_so(cpu_path, analyzer):
    draw = random.Random(0)
    texts = ["".join(draw.choices("ΣΣΟa .'\u0301ʰ1", k=draw.randrange(60))) for _ in range(200)]
    estimator = CountVectorizer(analyzer=analyzer)
    assert features_in_c(estimator, texts) == their_features(estimator, texts)


@pytest.mark.parametrize(
    "pattern",
    r"\b[\w-]+\b \b\w+ \w+\b \w* \w{0,} \w{2,5} \w+? [a-z]\w+ (\w)+ \w+|\S (?a)\b[é]+\b".split(),
)
def test_any_other_pattern_runs_in_python(pattern):
    assert ReadingCache().reading(CountVectorizer(token_pattern=pattern)).takes_features
