import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_c import Analyzer, top_terms
from tfidf_c.reference import extract as reference


def words(found):
    return {label: {keyword.term for keyword in own} for label, own in found.items()}


def mails(header, topics, shared, gap):
    """Every text has the header, and one label's texts are ten times as long as another's."""
    generator = random.Random(1)
    texts, labels = [], []
    for (label, own), length in zip(topics.items(), (2, 8, 20), strict=True):
        for _ in range(60):
            body = generator.choices(own, k=length) + generator.choices(shared, k=length)
            texts.append(header + gap.join(body))
            labels.append(label)
    return texts, labels


@pytest.mark.parametrize(
    ("header", "topics", "shared", "gap"),
    [
        (
            "From: mailer\nSubject: digest\nOrganization: University\nLines: 12\n\n",
            {
                "space": ["orbit", "rockets"],
                "food": ["berries", "cheese"],
                "law": ["jury", "judges"],
            },
            ["people", "thing"],
            " and the ",
        ),
        (
            "来源：新华社。责任编辑：王明。\n",
            {"体育": ["足球", "冠军"], "财经": ["股票", "银行"], "科技": ["芯片", "软件"]},
            ["问题", "社会"],
            "的",
        ),
    ],
)
def test_each_label_gets_its_own_words_and_no_boilerplate(header, topics, shared, gap):
    texts, labels = mails(header, topics, shared, gap)
    found = words(top_terms(texts, labels))
    assert list(found) == list(topics)
    assert all(set(own) <= found[label] <= {*own, *shared} for label, own in topics.items())
    assert words(top_terms(texts, labels, 2)) == {label: set(own) for label, own in topics.items()}
    assert not any(keyword.term in header.lower() for keyword in top_terms(texts, k=6))


def test_a_stem_is_shown_as_its_commonest_word_in_the_label():
    texts = ["Studies, studies, study, tea", "Die Straßen und die Straße mit der Straße", "tea"]
    assert words(top_terms(texts, [1, 2, 3], 1)) == {1: {"studies"}, 2: {"straße"}, 3: {"tea"}}


def test_turkish_capitals_are_lowered_as_turkish():
    assert words(top_terms(["IŞIK ve bir şey", "İNCİ ve bu"], [1, 2])) == {1: {"ışık"}, 2: {"inci"}}


def test_the_stem_of_a_japanese_verb_is_no_term():
    assert {keyword.term for keyword in top_terms(["猫を呼びます。犬が見ています。"])} == {
        "猫",
        "犬",
    }


def test_a_header_is_one_word_in_texts_of_two_languages():
    texts = ["Organization: the cat and the dog", "Organization: der Hund und die Maus"]
    assert words(top_terms(texts, "en de".split())) == {
        "en": {"cat", "dog"},
        "de": {"hund", "maus"},
    }


@given(
    st.lists(st.tuples(st.lists(st.sampled_from("abcdef")), st.integers(0, 2)), max_size=12),
    st.integers(0, 7),
)
def test_top_terms_equal_the_reference(rows, k):
    texts, labels = [" ".join(own) for own, _ in rows], [label for _, label in rows]
    found = top_terms(texts, labels, k, analyzer=Analyzer())
    expected = reference.top_terms([own for own, _ in rows], labels, k)
    assert found.keys() == expected.keys()
    for label, own in found.items():
        assert [term for term, _ in own] == [term for term, _ in expected[label]]
        assert dict(own) == pytest.approx(dict(expected[label]), rel=1e-12)


def test_results_do_not_depend_on_threads_or_chunks(set_threads):
    rows = [[f"w{i % 97}", f"w{i % 13}", f"v{i % 5}", f"u{i}"] for i in range(6000)]
    for labels in [0] * 6000, [i % 5 for i in range(6000)]:
        expected = reference.top_terms(rows, labels, 5)
        for count in 1, 4:
            set_threads(count)
            found = top_terms(map(" ".join, rows), labels, 5)
            assert all(dict(found[it]) == pytest.approx(dict(expected[it])) for it in expected)


def test_columns_serve_and_a_text_without_a_label_is_among_the_rest():
    texts = pd.Series(["plum jam", None, "rye jam"], index=[7, 8, 9])
    assert words(top_terms(texts, pd.Series(["a", "b", None]))) == {"a": {"plum"}, "b": set()}
    assert [type(label) for label in top_terms(texts, np.array([1, 1, 2]))] == [int, int]


def test_no_words_give_empty_results():
    assert top_terms([]) == top_terms(["the", None]) == []
    assert top_terms([], []) == {}
    assert top_terms(["", "12"], [1, 2]) == {1: [], 2: []}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"labels": [1]}, ValueError, "1 labels for 2 texts"),
        ({"labels": "ab"}, TypeError, "labels must"),
        ({"labels": 5}, TypeError, "labels must"),
        ({"labels": [[1], [2]]}, TypeError, "labels must"),
        ({"texts": "tea"}, TypeError, "single str"),
        ({"k": -1}, ValueError, "k must"),
        ({"language": "klingon"}, ValueError, "german"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        top_terms(**{"texts": ["tea", "gin"], **arguments})
