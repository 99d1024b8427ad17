"""Chinese words, kept spellings and the Chinese stop list, wherever an analyzer goes."""

import multiprocessing

import pytest
import rjieba
from hypothesis import given
from hypothesis import strategies as st

import tfidf_c
from tfidf_c import Analyzer
from tfidf_c._analysis.chinese import cut

WORDS = Analyzer(cjk="words", stop_words="chinese", keep=["C++", "蜂王浆茶"])
TEXTS = ["蜜蜂的蜂王浆茶", "我们的目的是学习C++", "我們學習C語言", "蜜蜂和蜂王浆茶"]


def test_traditional_text_is_cut_where_simplified_text_is():
    simplified = cut("我们在图书馆阅读关于经济学的书籍\n选举结果已经公布")
    traditional = cut("我們在圖書館閱讀關於經濟學的書籍\n選舉結果已經公佈")
    assert list(map(len, traditional)) == list(map(len, simplified))
    assert {"圖書館", "經濟學", "\n", "已經"} <= set(traditional)


@given(
    st.text(
        st.sampled_from("\n蜜蜂學習乾隆々〇𠀀\ufe00")
        | st.characters(min_codepoint=0x3400, max_codepoint=0x9FFF)
    )
)
def test_the_pieces_add_up_to_the_text(text):
    pieces = cut(text)
    assert "".join(pieces) == text
    assert pieces.count("\n") == text.count("\n")


@pytest.mark.skipif(not hasattr(rjieba, "add_word"), reason="this rjieba cannot be changed")
def test_other_users_of_rjieba_do_not_change_the_words():
    rjieba.add_word("蜜蜂养殖", 10**6, "n")
    assert rjieba.cut("蜜蜂养殖") == ["蜜蜂养殖"]
    assert cut("蜜蜂养殖") == ["蜜蜂", "养殖"]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_words_are_cut_after_a_fork():
    expected = cut("蜜蜂養殖")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(cut, ["蜜蜂養殖"]).get(60) == expected


def test_kept_spellings_stay_whole():
    assert Analyzer(keep=["C++", "C#"])("C++ and C#") == ["c++", "and", "c#"]
    assert WORDS("我们的蜂王浆茶") == ["蜂王浆茶"]


def test_the_english_list_holds_function_words_only():
    assert Analyzer(stop_words="english")("the fire system won't bill") == [
        *["fire", "system", "won", "bill"]
    ]


@pytest.mark.parametrize("cjk", ["grams", "words"])
def test_a_chinese_stop_word_leaves_longer_words_alone(cjk):
    index = tfidf_c.Index(Analyzer(stop_words="chinese", cjk=cjk))
    index.add(["目的", "我的"])
    assert [hit.id for hit in index.search("目的")] == [0]
    assert index.search("的") == []


def test_a_vectorizer_keeps_its_words_through_a_file(tmp_path):
    vectorizer = tfidf_c.Vectorizer(WORDS).fit(TEXTS)
    names = {"c", "c++", "蜜蜂", "蜂王浆茶", "目的", "学习", "學習", "語言"}
    assert set(vectorizer.get_feature_names_out()) == names
    vectorizer.save(tmp_path / "model")
    loaded = tfidf_c.Vectorizer.load(tmp_path / "model")
    assert loaded.analyzer == WORDS
    assert (loaded.transform(TEXTS) != vectorizer.transform(TEXTS)).nnz == 0


def test_an_index_keeps_its_words_through_a_file(tmp_path):
    index = tfidf_c.Index(WORDS)
    index.add(TEXTS)
    index.save(tmp_path / "index")
    for it in (index, tfidf_c.Index.load(tmp_path / "index")):
        queries = ["c++", "c", "蜂王浆茶", "蜂王浆", "我們的", "語言"]
        found = [[hit.id for hit in it.search(query)] for query in queries]
        assert found == [[1], [2], [0, 3], [], [], [2]]


def test_the_joins_compare_the_same_words():
    found = tfidf_c.pairs(TEXTS, 0.01, analyzer=WORDS)
    assert (found.left.tolist(), found.right.tolist(), found.score.tolist()) == ([0], [3], [1.0])
    assert tfidf_c.neighbors(TEXTS, 1, analyzer=WORDS).right.tolist() == [3, 0]
    assert tfidf_c.groups(TEXTS, 0.9, analyzer=WORDS).label.tolist() == [0, 1, 2, 0]
    assert tfidf_c.match(["C++的", "C的"], TEXTS, analyzer=WORDS).right.tolist() == [1, 2]
