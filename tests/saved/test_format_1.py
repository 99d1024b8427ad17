"""Files of each released format version. Every later version opens them: never rewrite one."""

import math
from pathlib import Path

import numpy as np
import pytest

from tfidf_c import BM25, Analyzer, Index, TfIdf, Vectorizer

FORMAT_1 = Path(__file__).parent.parent / "fixtures" / "format-1"
TEXTS = ["The cats ran home", "A cat runs in C++", "小猫喜欢牛奶", "echo " * 300]


def test_a_pruned_vectorizer_of_format_1_opens():
    loaded = Vectorizer.load(FORMAT_1 / "pruned.vectorizer")
    assert loaded.vocabulary_ == {"c++": 0, "cat": 1, "echo": 2, "home": 3}
    assert (loaded.weighting, loaded.max_features) == (TfIdf(tf="log"), 4)
    assert loaded.analyzer("The cats of C++") == ["cat", "c++"]
    assert loaded.idf_ == pytest.approx([1 + math.log(5 / (1 + df)) for df in (1, 2, 1, 1)])


def test_a_vectorizer_of_format_1_with_a_given_vocabulary_opens_and_goes_on():
    loaded = Vectorizer.load(FORMAT_1 / "given.vectorizer").partial_fit(["home"])
    fresh = Vectorizer(weighting=BM25(), vocabulary=["home", "cat"], dtype=np.float32)
    expected = fresh.fit([*TEXTS, "home"]).transform(TEXTS)
    assert loaded.transform(TEXTS).data.tobytes() == expected.data.tobytes()


def test_an_index_of_format_1_opens_with_its_texts_and_metadata():
    loaded = Index.load(FORMAT_1 / "texts.index")
    assert loaded.ids() == ["ran", "runs", "猫", "echo"]
    assert [loaded.get(id).text for id in loaded.ids()] == TEXTS
    assert loaded.get("runs").metadata == {"year": 2024.5, "new": True}
    assert loaded.ids(where={"tag": "pets"}) == ["ran"]
    fresh = Index(loaded.analyzer)
    fresh.add(TEXTS, ids=loaded.ids())
    query = "cats 牛奶 echo c++"
    assert len(loaded.search(query)) == 4
    assert [(hit.id, hit.score) for hit in loaded.search(query)] == [
        (hit.id, hit.score) for hit in fresh.search(query)
    ]


def test_a_cosine_index_of_format_1_opens_and_numbers_on():
    loaded = Index.load(FORMAT_1 / "names.index")
    first_rules = {"letters": "_", "fold_variants": False, "split_chars": False, "simplify": False}
    assert loaded.analyzer == Analyzer.chars(3).replace(**first_rules)
    assert loaded.weighting == TfIdf()
    assert [(hit.id, hit.score) for hit in loaded.search("harbor garage")] == [(1, 1.0)]
    assert loaded.add(["new"]) == [3]
