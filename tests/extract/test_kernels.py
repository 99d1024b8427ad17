import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tfidf_c import Analyzer
from tfidf_c._extract.idf import FORMULA
from tfidf_c._extract.sentences import sentence_spans
from tfidf_c._extract.tagger import taggers
from tfidf_c._native.extract import Kind, Trait, mean_weights
from tfidf_c.reference import extract as reference
from tfidf_c.reference.extract_words import KINDS

TRAITS = """clitic elided connector loose_connector before_verb after_verb after_noun unit bound
acronym proper capital_if_noun kept""".split()
SHAPES = "~aA0字 -&/',.?%"  # in the order of C's classes
WORDS = [
    *["cat", "Cats", "dog", "Elm", "e", "g", "s", "the", "of", "12", "½", "painted", "quickly"],
    *[
        "蜜蜂",
        "养殖",
        "进行",
        "的",
        "ソフト",
        "の",
        "과학",
        "ﬁne",
        "a\u00adb",
        "股",
        "购买",
        "是",
        "了",
    ],
    *["US", "WHO", "A", "U.S.", "Ann F. Lee", "May", "must", "Bank of the", "Elm 12", "C++"],
    *["St. Elm", "Oak & Ash", "the Elm 12 dog", "Elm 12 Oak", "12 mg", "Sie", "了合同"],
    *["Oak Elm Fir Ash", "cat of dog", "l'eau", "de la", "von", "neue", "baut", "学习", "图書き"],
    ", ".join(f"w{i}" for i in range(70)),  # term numbers of more than one byte
]
GAPS = [" "] * 20 + [*"-'.,&/%。\t\0\n", "", "", "", ". ", ": ", ". The ", "\n\n"]
languages = st.sampled_from(["english", "english", "french", "german", "japanese"])
texts = st.randoms(use_true_random=True).map(lambda random: some_text(random))


def some_text(random):
    words = random.sample(WORDS, random.randint(1, 12))  # so few that pairs recur
    count = random.randint(0, 70)
    return "".join(random.choice(words) + random.choice(GAPS) for _ in range(count))


def read(some, language="english", whole_words=True):
    breaks = [[start for start, _ in sentence_spans(text)] for text in some]
    return taggers(language, None, ["C++"])("").read(some, breaks, whole_words)


def idf_for(tagged, seed):
    if seed is not None:
        return np.random.default_rng(seed).integers(0, 9, len(tagged.terms)) / 2


def tokens_of(tagged, row, idf):
    listing = tagged.tokens
    own = slice(*listing.starts[row : row + 2])
    return [
        reference.Token(
            *place,
            tagged.stems[i],
            KINDS[tagged.grammar[i] & Kind.BITS],
            frozenset(it for it in TRAITS if tagged.grammar[i] & getattr(Trait, it.upper())),
            None if idf is None else idf[i],
        )
        for i, place in zip(listing.ids[own].tolist(), listing.places[own].tolist(), strict=True)
    ]


seeds = st.none() | st.integers(0, 99)


@settings(max_examples=200)
@given(
    st.lists(texts, min_size=1, max_size=3), st.integers(0, 99), st.integers(1, 5), seeds, languages
)
@example(["cat'과학 rock'e'roll, e. Cat's-dog, cat-dog"], 9, 2, None, "english")
def test_keywords_equal_the_reference(cpu_path, some, k, max_words, seed, language):
    tagged = read(some, language)
    idf = idf_for(tagged, seed)
    shapes = ["".join(SHAPES[tagged.classes[ord(it)]] for it in text) for text in some]
    expected = [
        reference.keywords(shape, tokens_of(tagged, row, idf), tagged.breaks[row], k, max_words)
        for row, shape in enumerate(shapes)
    ]
    assert tagged.keywords(FORMULA, idf, k, max_words) == (
        list(map(len, expected)),
        [
            (" ".join(text[start:end].split()), score)
            for text, own in zip(some, expected, strict=True)
            for start, end, score in own
        ],
    )


@settings(max_examples=200)
@given(texts, st.integers(0, 9), st.integers(0, 30), seeds)
def test_summaries_equal_the_reference(cpu_path, text, most, most_length, seed):
    tagged = read([text], whole_words=False)
    idf, breaks = idf_for(tagged, seed), tagged.breaks[0]
    limits = most, [start % 7 for start in breaks], most_length
    found = tagged.summary(FORMULA, idf, [True] * len(breaks), *limits)
    expected = reference.summarize(tokens_of(tagged, 0, idf), breaks, *limits)
    assert dict(found) == pytest.approx(dict(expected), abs=1e-11)


@given(st.lists(st.lists(st.sampled_from("abcd"))), st.lists(st.integers(-3, 9), min_size=4))
def test_a_word_has_the_mean_weight_of_its_terms_and_never_less_than_none(rows, weights):
    listing = Analyzer().pipeline.listing(list(map(" ".join, rows)))
    weight = dict(zip("abcd", map(float, weights), strict=False))
    found = mean_weights(np.array([weight[term] for term in listing.terms.tolist()]), listing)
    assert found.tolist() == [max(sum(map(weight.get, row)) / (len(row) or 1), 0) for row in rows]
