import pickle
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfidf_c import passages
from tfidf_c._extract.sentences import sentence_spans, word_count


def texts(*args, **options):
    return [passage.text for passage in passages(*args, **options)]


def test_a_passage_is_as_many_whole_sentences_as_fit():
    text = "Dr. Lee came. She sat down.\n\nThe kettle was boiling. Tea!"
    assert texts(text, 6) == ["Dr. Lee came. She sat down.", "The kettle was boiling. Tea!"]
    assert texts(text) == [text]


@pytest.mark.parametrize("heading", ["## Wasps", "Wasps", "Wasps\n-----", "# Wasps\n## Nests"])
def test_a_heading_goes_with_what_it_heads(heading):
    bees, wasps = "Bees fly far and wide.", f"{heading}\n\nThey sting in late summer."
    assert texts(f"{bees}\n\n{wasps}", 9) == [bees, wasps]


def test_lines_without_stops_fill_their_passages():
    assert texts("Eggs\nMilk\nTea\nJam", 2) == ["Eggs\nMilk", "Tea\nJam"]
    assert texts("# a\n# b\n# c", 4) == ["# a\n# b", "# c"]


def test_overlap_repeats_whole_sentences():
    text = "One two. Three. Four five. Six seven eight nine. Ten."
    assert texts(text, 5, overlap=3) == [
        "One two. Three. Four five.",
        "Six seven eight nine. Ten.",
    ]
    assert texts(text, 7, overlap=3)[1] == "Three. Four five. Six seven eight nine."


def test_only_a_sentence_past_the_limit_is_cut_inside():
    text = "a b c d e f g"
    assert texts("Go! " + text, 3) == ["Go!", "a b c", "d e f", "g"]
    assert texts(text, 3, overlap=1) == ["a b c", "c d e", "e f g"]


@pytest.mark.parametrize("sentence", ["蜜蜂传播花粉。", "図書館が開く。", "यह घर है। "])
def test_other_scripts_are_cut_at_their_own_stops(sentence):
    assert texts(sentence * 4, 7) == [(sentence * 2).strip()] * 2


def test_thai_is_never_cut_before_a_vowel_or_tone_mark():
    found = texts("ผึ้งช่วยผสมเกสรดอกไม้ที่นี่" * 20, 3)
    assert len(found) > 10
    assert all(passage[0].isalpha() for passage in found)


@given(
    st.lists(st.sampled_from([*"aB \n.!。，猫のก้\x1c\ud800", ". "]), max_size=60).map("".join),
    st.integers(1, 8),
    st.integers(0, 7),
)
def test_passages_cover_the_text_within_their_limits(text, words, overlap):
    overlap %= words
    found = passages(text, words, overlap=overlap)
    assert all(it.text == text[it.start : it.end] == it.text.strip() != "" for it in found)
    covered = {at for it in found for at in range(it.start, it.end)}
    assert all(at in covered or text[at].isspace() for at in range(len(text)))
    for a, b in pairwise(found):
        assert a.start < b.start and a.end < b.end
        assert word_count(text[b.start : a.end]) <= overlap
    assert all(word_count(it.text) <= words for it in found)
    for start, end in sentence_spans(text):
        whole = any(it.start <= start and end <= it.end for it in found)
        assert whole == (word_count(text[start:end]) <= words)


@pytest.mark.parametrize("text", ["", " \n", None])
def test_an_empty_text_has_no_passages(text):
    assert passages(text) == []


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="one text"):
        passages(["A text."])
    with pytest.raises(ValueError, match="words must"):
        passages("A text.", 0)
    with pytest.raises(ValueError, match="overlap must be less than words"):
        passages("A text.", 5, overlap=5)


def test_a_passage_pickles():
    assert pickle.loads(pickle.dumps(passages("Tea."))) == [("Tea.", 0, 4)]
