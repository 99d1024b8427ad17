import pickle
import random
import sys
import unicodedata

import pytest
from hypothesis import given, settings

from tests import strategies
from tfidf_c import Analyzer, Vectorizer, reference
from tfidf_c._analysis import unicode


@settings(max_examples=700)
@given(strategies.any_texts, strategies.analyzers())
def test_terms_are_the_references(cpu_path, text, analyzer):
    assert analyzer(text) == reference.analyze(text, analyzer)


@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer.chars(2)])
def test_every_character_folds_as_in_the_reference(analyzer):
    cased_or_composed = [
        character
        for character in map(chr, range(sys.maxunicode + 1))
        if unicodedata.decomposition(character)
        or character.casefold() != character
        or unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
    ]
    text = " ".join(f"{c} a{c}b {unicodedata.normalize('NFD', c)}" for c in cased_or_composed)
    assert analyzer(text) == reference.analyze(text, analyzer)


@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer(lowercase=False), Analyzer.chars(2)])
def test_text_in_one_alphabet_folds_as_in_the_reference(analyzer):
    draw = random.Random(0)
    for page in range(1, 65):
        text = strategies.in_one_page(draw, page, 3000)
        assert analyzer(text) == reference.analyze(text, analyzer), page


def test_marks_compose_and_change_places_wherever_the_block_ends():
    analyzer = Analyzer()
    for cluster in "न\u093c", "क\u094d\u093c", "কে\u09be", "\u0622\u0655", " \u093e", "।\u094d":
        letter = {"\u0622": "ب", "ক": "ক"}.get(cluster[0], "क")
        for offset in range(70):
            text = f"{letter}{'a' * offset}{letter}{cluster}{letter * 30}"
            assert analyzer(text) == reference.analyze(text, analyzer)


def test_every_character_reaches_the_core_as_it_is(cpu_path):
    codes = [*range(0x21, 0xD800), *range(0xE000, sys.maxunicode + 1, 61), sys.maxunicode - 1]
    characters = [c for c in map(chr, codes) if not c.isspace()]
    random.Random(0).shuffle(characters)
    words = ["".join(characters[at : at + 7]) for at in range(0, len(characters), 7)]
    vectorizer = Vectorizer(
        Analyzer(tokens="whitespace", lowercase=False, fold_variants=False)
    ).fit(words)
    assert list(vectorizer.get_feature_names_out()) == sorted(words)


def test_more_clusters_than_are_kept_fold_rightly_again():
    accents = [*map(chr, range(0x300, 0x320))]
    text = " ".join(letter + a + b for letter in "aeEoyя" for a in accents for b in accents)
    for analyzer in Analyzer(), Analyzer(ngrams=(2, 2)):  # one alphabet, two counters
        assert analyzer(text) == reference.analyze(text, analyzer)


def test_whatever_composes_with_the_character_before_it_is_known_to():
    for character in map(chr, range(0x30000)):
        parts = unicodedata.decomposition(character).split()
        if len(parts) == 2 and unicodedata.is_normalized("NFC", character) and "<" not in parts[0]:
            first, second = (chr(int(part, 16)) for part in parts)
            assert unicode.combines_backward(second)
            assert unicode.is_accent(second) or all(
                map(unicode.composes, first + second + character)
            )


@settings(max_examples=300)
@given(strategies.texts, strategies.analyzers())
def test_spans_give_the_same_terms_inside_the_text(text, analyzer):
    spans = analyzer.spans(text)
    assert [term for term, _, _ in spans] == analyzer(text)
    assert all(0 <= start <= end <= len(text) for _, start, end in spans)


@given(strategies.texts)
def test_a_span_holds_its_term(text):
    analyzer = Analyzer()
    for term, start, end in analyzer.spans(text):
        assert term in analyzer(text[start:end])


@pytest.mark.parametrize(
    ("analyzer", "text", "written"),
    [
        (Analyzer(), "Cre\u0300me co\u00adop 1½", ["Cre\u0300me", "co\u00adop", "1", "½", "½"]),
        (Analyzer(ngrams=(2, 2), stemmer="english"), "é Cats, RAN", ["é Cats", "Cats, RAN"]),
        (Analyzer(keep=["C++"], cjk="words"), "我们用ｃ++", ["我们", "用", "ｃ++"]),
        (Analyzer(tokens=lambda text: text.lower().split()), "The cat the", ["The", "cat", "the"]),
        (Analyzer.chars(3), "é I.B.M", ["é", "I.B", "I.B.M", "B.M"]),
        (Analyzer(tokens=lambda text: text.split("|")), "a b|Cé", ["a b", "Cé"]),
        (
            Analyzer(tokens=str.split, identifiers=True),
            "x  getName",
            ["x", "getName", "get", "Name"],
        ),
        (Analyzer(), "كِتَابٌ \u064e بُّ.", ["كِتَابٌ", "بُّ"]),
        (Analyzer.chars(5), "é A-1/b", ["é", "A-1/b"]),
    ],
)
def test_spans_show_terms_as_they_are_written(analyzer, text, written):
    assert [text[start:end] for _, start, end in analyzer.spans(text)] == written


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("vitamin c", ["vitamin", "c"]),
        ("किताब पानी", ["किताब", "पानी"]),
        ("crème cre\u0300me", ["crème"] * 2),
        ("Straße STRASSE", ["strasse"] * 2),
        ("ＧＰＵ gpu", ["gpu"] * 2),
        ("İzmir izmir I\u0307zmir", ["izmir"] * 3),
        ("co\u00adoperate", ["cooperate"]),
        ("one\u200btwo", ["one", "two"]),
        ("one\0two\ud800three😀four", ["one", "two", "three", "four"]),
        ("Acme™ 1½", ["acme", "1", "1", "2"]),
        ("½\u0345", ["1", "2"]),
        ("\ufe71\u0345", []),
        ("ཀ\u0f76\u0f84ཀ", ["ཀ\u0fb2\u0f84\u0f80ཀ"]),
        ("\u0301a1", ["a1"]),
        ("GPU加速だ", ["gpu", "加", "加速", "速", "速だ", "だ"]),
        ("한국漢", ["한", "한국", "국", "漢"]),
        ("น้ำ๑๒", ["น้\u0e4d", "น้\u0e4dา", "า", "๑๒"]),
        (None, []),
    ],
)
def test_the_default_is_right_in_any_script(cpu_path, text, terms):
    assert Analyzer()(text) == terms


@pytest.mark.parametrize(
    ("options", "text", "terms"),
    [
        ({"stop_words": "english"}, "fire system bill", ["fire", "system", "bill"]),
        ({"stop_words": ["Don't"]}, "I DON'T t", ["i"]),
        ({"stop_words": ["的"]}, "目的", ["目", "目的"]),
        ({"ngrams": (2, 2), "stop_words": ["of"]}, "a, of b猫c d", ["a b", "猫", "c d"]),
        ({"keep": ["C++", "C#"]}, "C++ and C#", ["c++", "and", "c#"]),
        ({"keep": ["Windows"], "stemmer": "english"}, "windows doors", ["windows", "door"]),
        ({"keep": ["New York"]}, "new \n york, new-york", ["new york", "new", "york"]),
        ({"keep": ["2"]}, "½ 2", ["1", "2", "2"]),
        ({"stemmer": "porter"}, "cat's", ["cat", "s"]),
        ({"tokens": "whitespace", "stemmer": "english"}, "\ud800cats cats", ["\ud800cats", "cat"]),
        ({"strip_accents": True}, "и\u0306 ѝ\u0306", ["й", "и"]),
        ({"strip_accents": True}, "Łódź søđ ά ёй कि", ["lodz", "sod", "α", "ей", "कि"]),
        ({"tokens": "whitespace"}, "ＧＰＵ 牛奶, A-b", ["ｇｐｕ", "牛奶,", "a-b"]),
        ({"tokens": "given", "stop_words": ["A b"]}, ["a B", "", "C\0d"], ["c\0d"]),
        ({"tokens": "char", "ngrams": (4, 5)}, "a+I.B", [" a ", " ib "]),
    ],
)
def test_options_do_what_they_say(options, text, terms):
    assert Analyzer(**options)(text) == terms


def test_a_long_row_of_marks_is_ordered_as_unicode_says():
    text = "e" + "\u0301\u0323" * 100
    assert Analyzer()(text) == [unicodedata.normalize("NFKC", text)]


def test_words_are_whole_across_the_slices_of_a_long_text(cpu_path):
    assert set(Analyzer()("Cre\u0301me brûlée " * 30_000)) == {"créme", "brûlée"}


def test_an_analyzer_is_a_value():
    analyzer = Analyzer(stop_words="english", keep={"b", "a"}, ngrams=[1, 2])
    same = Analyzer(stop_words=list(analyzer.stop_list), keep=["a", "b"], ngrams=(1, 2))
    assert analyzer("x") == ["x"]
    assert {analyzer, same, pickle.loads(pickle.dumps(analyzer))} == {analyzer}
    assert repr(analyzer.replace(keep=())) == "Analyzer(ngrams=(1, 2), stop_words='english')"
    with pytest.raises(AttributeError):
        analyzer.lowercase = False


@pytest.mark.parametrize(
    ("options", "error", "says"),
    [
        ({"tokens": "words"}, ValueError, "tokens must be one of 'word'"),
        ({"ngrams": 2}, TypeError, r"such as \(1, 2\)"),
        ({"ngrams": (2, 1)}, ValueError, "longest"),
        ({"ngrams": (1, 1000)}, ValueError, "to 32"),
        ({"stop_words": "the"}, ValueError, "'english', 'chinese'"),
        ({"stop_words": ["english", "chinese"]}, ValueError, "stop_list"),
        ({"stop_words": [1]}, TypeError, "only str"),
        ({"stemmer": "klingon"}, ValueError, "'english'"),
        ({"cjk": "jieba"}, ValueError, "'words'"),
        ({"keep": "C++"}, TypeError, "list"),
        ({"keep": [" "]}, ValueError, "visible"),
        ({"letters": ["_"]}, TypeError, "must be a str"),
        ({"letters": "_ "}, ValueError, "punctuation and symbols, not ' '"),
        ({"lowercase": "no"}, TypeError, "True or False"),
    ],
)
def test_a_wrong_option_says_what_is_allowed(options, error, says):
    with pytest.raises(error, match=says):
        Analyzer(**options)
