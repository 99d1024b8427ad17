import pytest

from tfidf_c import BM25, Analyzer, Index, TfIdf


def built(texts, *settings):
    index = Index(*settings)
    index.add(texts)
    return index


def ranking(hits):
    return [(hit.id, round(hit.score, 6)) for hit in hits]


def ids(hits):
    return [hit.id for hit in hits]


CONCERT = ["林俊杰", "2019", "演唱会", "行程"]


def page(*counts):
    words = [word for word, count in zip(CONCERT, counts, strict=True) for _ in range(count)]
    return " ".join(words + ["其他"] * (100 - len(words)))


def concert(idf, others=()):
    index = Index(Analyzer(tokens="whitespace"), TfIdf(tf="frequency", idf=idf, norm=None))
    index.add([page(2, 1, 1, 1), page(1, 1, 1, 1), page(1, 2, 1, 2)], ids=["a", "b", "c"])
    index.add(others, ids=[f"other {n}" for n in range(len(others))])
    return ranking(index.search(" ".join(CONCERT), require_all=True))


def test_concert_pages_rank_by_summed_frequency():
    assert concert("none") == [("c", 0.06), ("a", 0.05), ("b", 0.04)]


def test_concert_pages_rank_by_rare_terms_once_idf_counts():
    others = [page(0, 1, 0, 1)] * 12 + [page(0, 0, 0, 0)] * 5
    assert concert("df_plus_one", others) == [("a", 0.052746), ("c", 0.041115), ("b", 0.036652)]


@pytest.mark.parametrize("query", ["牛奶", "猫"])
def test_chinese_is_found_by_word_and_by_character(query):
    assert ids(built(["小猫喜欢牛奶", "今天下雨"]).search(query)) == [0]


def test_a_chinese_stop_word_leaves_longer_terms_alone():
    index = built(["目的"], Analyzer(stop_words="chinese"))
    assert ids(index.search("目的")) == ids(index.search("目的", require_all=True)) == [0]


def test_require_all_asks_for_characters_but_not_their_pairs():
    index = built(["小猫喜欢牛奶", "牛奶", "猫牛奶"])
    assert ids(index.search("猫牛奶", require_all=True)) == [2, 0]


@pytest.mark.parametrize("texts", [[], ["", None, "?!"]])
def test_an_index_without_terms_builds_saves_loads_and_finds_nothing(texts, weighting, tmp_path):
    built(texts, Analyzer(), weighting).save(tmp_path / "index")
    index = Index.load(tmp_path / "index")
    assert len(index) == len(texts)
    assert index.search("plum") == index.search("") == []
    assert len(index.search_many(["plum", ""])) == 0
    assert not texts or index.similar(0) == []


def test_bm25_gives_the_textbook_scores():
    assert ranking(built(["plum jam", "rye bread"]).search("plum")) == [(0, 0.277259)]
    hits = built(["tea tea", "tea cup", "tea cup"]).search("tea")
    assert ranking(hits) == [(0, 0.076304), (1, 0.053413), (2, 0.053413)]


def test_nothing_pads_the_hits_and_filters_come_before_k():
    index = built(["plum jam", "rye bread", "plum tart"])
    assert ids(index.search("plum", k=10)) == [0, 2]
    assert ids(index.search("plum", k=1, ids=[2])) == [2]
    assert index.search("zinc") == index.search("") == []


def test_a_query_is_never_syntax():
    assert ids(built(["pump error valve"]).search("error: pump (valve")) == [0]


def test_a_count_of_70000_is_exact_through_merges_and_files(tmp_path):
    raw = TfIdf(idf="none", norm=None)
    index = built(["echo " * 254, "echo " * 70_000 + "x " * 300], Analyzer(), raw)
    index.add(["echo " * 255, "echo " * 65_536, "echo " * 256])
    index.delete([0])
    index.save(tmp_path / "index")
    for each in (index, Index.load(tmp_path / "index")):
        assert ranking(each.search("echo")) == [(1, 70_000), (3, 65_536), (4, 256), (2, 255)]
        assert ranking(each.similar(2, k=1)) == [(1, 255 * 70_000)]


def test_unknown_terms_count_in_a_cosine_querys_length():
    index = built(["maple bakery", "harbor garage"], Analyzer(), TfIdf())
    assert ranking(index.search("maple bakery equipment leasing")) == [(0, 0.556451)]
    assert index.search("bakery maple", min_score=1)[0].score == 1


def test_a_hit_with_a_zero_or_negative_score_is_still_a_hit():
    texts = ["tea cup", "tea pot", "tea"]
    zero = built(texts, Analyzer(), BM25(variant="robertson")).search("tea")
    assert ranking(zero) == [(0, 0), (1, 0), (2, 0)]
    negative = built(texts, Analyzer(), TfIdf(tf="frequency", idf="df_plus_one", norm=None))
    assert ranking(negative.search("tea")) == [(0, -0.143841), (1, -0.143841), (2, -0.287682)]
