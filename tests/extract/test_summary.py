import pytest

import tfidf_c
from tfidf_c import summarize

BEES = (
    "Good morning to you all. Bees carry pollen between flowers in the orchard. "
    "My car is blue. Without pollen, the orchard bears no fruit. "
    "Farmers rent hives of bees to get more fruit. Lunch is at noon."
)


def texts(*args, **options):
    return [sentence.text for sentence in summarize(*args, **options)]


def test_a_summary_is_the_central_sentences_in_document_order():
    summary = summarize(BEES)
    assert [sentence.text.split()[0] for sentence in summary] == ["Bees", "Without", "Farmers"]
    assert all(BEES[start:end] == text and score > 0 for text, start, end, score in summary)


def test_chinese_needs_no_argument():
    text = "大家早上好！蜜蜂在果园里传播花粉。我的车是蓝色的。他说：“没有花粉，果园就不结果。”"
    assert texts(text, 2) == ["蜜蜂在果园里传播花粉。", "他说：“没有花粉，果园就不结果。”"]


def test_near_duplicates_are_left_out():
    text = (
        "The storm closed the harbour on Monday. The storm closed the harbour on Monday. "
        "On Monday a big storm closed the harbour. Boats wait outside the harbour. So it is. "
        "So it is."
    )
    assert texts(text, 9) == [
        "The storm closed the harbour on Monday.",
        "Boats wait outside the harbour.",
        "So it is.",
    ]


def test_sentences_that_differ_in_their_numbers_are_not_duplicates():
    assert len(summarize("Sales: 10 in 2020. Sales: 30 in 2021.")) == 2


@pytest.mark.parametrize("words", range(0, 45, 4))
def test_words_caps_the_total(words):
    chosen = texts(BEES, None, words=words)
    spare = words - sum(len(sentence.split()) for sentence in chosen)
    assert spare >= 0
    assert all(len(other.split()) > spare for other in set(texts(BEES, None)) - set(chosen))


def test_chinese_words_are_counted_as_words():
    text = "蜜蜂传播花粉。农民喜欢蜜蜂。"
    assert [len(summarize(text, words=words)) for words in (2, 3, 5, 6)] == [0, 1, 1, 2]


def test_a_long_text_is_summarised_from_beyond_its_first_lines():
    sentences = [f"Item{i} and part{i} lie near dam{i % 40}." for i in range(400)]
    sentences[60] = "Water flows past " + ", ".join(f"dam{i}" for i in range(40)) + "."
    assert texts(" ".join(sentences), 1) == [sentences[60]]


def test_a_model_says_which_words_matter():
    text = "Tea is hot. Gin is cold. We sell tea. We pour gin."
    for common, other in (("tea", "Gin"), ("gin", "Tea")):
        model = tfidf_c.Vectorizer().fit([common] * 20 + ["tea gin hot cold sell pour"])
        assert texts(text, 1, model=model)[0].startswith(other)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (None, []),
        (" \n ", []),
        ("... ?!", []),
        ("It is what it is.", ["It is what it is."]),
        ("one sentence only", ["one sentence only"]),
        ("今天下雨。明天放晴", ["今天下雨。", "明天放晴"]),
        ("Dr. Lee paid $3.50. It rained.", ["Dr. Lee paid $3.50.", "It rained."]),
        ("»Es regnet.« Wir bleiben.", ["»Es regnet.«", "Wir bleiben."]),
        ("Oak\0elm \ud800 🙂. Fir.", ["Oak\0elm \ud800 🙂.", "Fir."]),
    ],
)
def test_a_short_text_gives_what_there_is(text, expected):
    assert texts(text, 10**30, words=10**30) == expected
    assert summarize(text, 0) == []


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="one text"):
        summarize(["A text."])
    with pytest.raises(ValueError, match="sentences"):
        summarize("A text.", -1)
    with pytest.raises(TypeError, match="words"):
        summarize("A text.", words=2.5)


NOTE = """# Bees make honey

Bees visit flowers. They make honey in summer.

| Bees make honey? Yes | honey bees |
|---|---|

```python
bees.make(honey)

Honey = bees.honey
```
"""


@pytest.mark.parametrize("limit", [{"sentences": 2}, {"sentences": None, "words": 40}])
def test_markdown_s_headings_tables_and_code_give_way_to_prose(limit):
    found = [sentence.text for sentence in summarize(NOTE, **limit)]
    assert found == ["Bees visit flowers.", "They make honey in summer."]


def test_a_heading_is_given_where_prose_runs_short():
    assert [sentence.text for sentence in summarize("# Bees\n\nIt rained.")] == [
        "# Bees",
        "It rained.",
    ]


PAPER = """Bounds on Cache Misses

The cache misses are bounded by a constant
C
that depends on the cache. Misses cost time.

C

Cache misses
We count the misses of the cache.
"""


def test_a_summary_of_a_paper_has_whole_sentences_only():
    assert texts(PAPER) == [
        "The cache misses are bounded by a constant\nC\nthat depends on the cache.",
        "Misses cost time.",
        "We count the misses of the cache.",
    ]
    assert "C" not in texts(PAPER, None)


def test_japanese_is_summarised_and_counted_in_words():
    text = "今日は晴れです。図書館が開館しました。図書館には本が多い。本は図書館で借りる。"
    assert "図書館" in texts(text, 1)[0]
    assert [len(summarize("図書館が開く。", words=words)) for words in (2, 3)] == [0, 1]
