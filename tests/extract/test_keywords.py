import gc
import pickle
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import tfidf_c
from tfidf_c import BM25, Analyzer, TfIdf, keywords
from tfidf_c._extract import tagger


def terms(text, *args, **options):
    return [keyword.term for keyword in keywords(text, *args, **options)]


def fitted(kind, corpus, **options):
    if kind == "vectorizer":
        return tfidf_c.Vectorizer(**options).fit(corpus)
    index = tfidf_c.Index(**options)
    index.add(corpus)
    return index


def test_forms_of_a_phrase_count_together_and_are_shown_as_written():
    text = "A ladder helps. Solar Panels are cheap. The solar panel is on the solar-panel rack."
    found = terms(text)
    assert found[0] == "Solar Panels"
    assert "solar panel" not in found
    assert all(term in text for term in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("state-of-the-art", {"state-of-the-art"}),
        ("on-line and off-line", {"on-line", "off-line"}),
        ("COVID-19 in 2020, 3.5, 1,000, 10-20, 50%", {"COVID-19"}),
        ("3.5mm at R&D with Node.js", {"3.5mm", "R&D", "Node.js"}),
        ("O'Brien's, e.g. I'm, i.e. it's", {"O'Brien"}),
        ("rain.Snow", {"rain", "Snow"}),
        ("コンピュータのソフト", {"コンピュータ", "ソフト"}),
        ("컴퓨터 과학", {"컴퓨터", "과학"}),
        ("किताब, पानी", {"किताब", "पानी"}),
        ("oak\0elm\ud800fir🙂ash", {"oak", "elm", "fir", "ash"}),
    ],
)
def test_keywords_are_whole_words_and_never_bare_numbers(text, expected):
    assert set(terms(text, max_words=1)) == expected


def test_a_phrase_crosses_a_wrapped_line_but_not_a_heading_or_punctuation():
    text = "Garden birds\nWinter was long and hard this year for the poor song\nthrush, robins too."
    for found in (terms(text, 50), [keyword.term for keyword in keywords([text, ""], 50)[0]]):
        assert {"Garden birds", "poor song thrush"} <= set(found)
        assert not any("birds Winter" in term or "thrush robins" in term for term in found)


def test_a_possessive_stays_inside_a_phrase():
    assert terms("Parkinson's disease")[0] == "Parkinson's disease"


def test_near_repeats_do_not_fill_the_list():
    kinds = ["deep", "wide", "sparse", "spiking", "graph", "shallow", "dense", "small"]
    text = " ".join(f"We like a {kind} neural network." for kind in kinds) + " Cats nap."
    found = terms(text)
    assert 1 <= sum("neural" in term for term in found) <= 3
    assert "Cats nap" in found
    assert terms("tea tea tea") == ["tea"]


def test_frequency_outweighs_place_in_a_long_text():
    filler = " ".join(f"The item{i} is by the thing{i}." for i in range(500))
    text = f"Preliminary administrative remarks. {filler} " + "It is about tidal power. " * 30
    assert terms(text, 1) == ["tidal power"]


@pytest.mark.parametrize("kind", ["vectorizer", "index"])
@pytest.mark.parametrize("analyzer", [Analyzer(), Analyzer(cjk="words"), Analyzer.chars(2)])
@pytest.mark.parametrize("text", ["中国，蜜蜂，养殖。" * 3, "中国蜜蜂养殖。" * 3])
def test_a_word_that_the_corpus_has_everywhere_ranks_last(kind, analyzer, text):
    model = fitted(
        kind, ["中国，经济", "中国，历史", "中国，地理", "蜜蜂，养殖"], analyzer=analyzer
    )
    singles = [term for term in terms(text, model=model) if len(term) == 2]
    assert singles == ["蜜蜂", "养殖", "中国"]


@pytest.mark.parametrize("kind", ["vectorizer", "index"])
def test_a_model_reads_words_with_its_own_analyzer(kind):
    def first(corpus, analyzer):
        return terms("Apple, lemon", 1, model=fitted(kind, corpus, analyzer=analyzer))[0]

    assert first(["apple", "apple", "lemon"], Analyzer()) == "lemon"
    assert first(["apple", "apple", "lemon"], Analyzer(lowercase=False)) == "Apple"
    assert first(["apples", "apples", "lemon"], Analyzer(stemmer="english")) == "lemon"
    assert first(["pear", "lemon"], Analyzer(stop_words=["apple"])) == "lemon"
    assert first([["apple"], ["apple"], ["lemon"]], Analyzer(tokens="given")) == "lemon"
    assert first(["apple pie", "apple jam", "lemon tea"], Analyzer(ngrams=(2, 2))) == "Apple"


@pytest.mark.parametrize("weighting", [TfIdf(idf="df_plus_one"), BM25(variant="atire")])
def test_no_idf_gives_a_negative_score_or_loses_a_word(weighting):
    model = fitted("vectorizer", ["tea", "tea cup"], weighting=weighting)
    found = keywords("tea, mug", model=model)
    assert [keyword.term for keyword in found] == ["mug", "tea"]
    assert found[0].score > found[1].score == 0


def test_a_rare_short_word_beats_a_common_long_one():
    model = fitted("vectorizer", ["information"] * 20 + ["bee"])
    assert terms("information, bee", model=model) == ["bee", "information"]


def test_forgetting_spellings_changes_nothing(monkeypatch):
    texts = [f"Painted w{i} boats, w{i + 1} sails and {'long' * 20}s." for i in range(30)]
    expected = list(map(keywords, texts))
    monkeypatch.setattr(tagger, "_MOST_REMEMBERED", 4)
    tagger._cached_tagger.cache_clear()
    assert list(map(keywords, texts)) == expected
    assert len(tagger.taggers(None, None)("")._remembered.grammar) <= 4


def test_many_texts_are_their_own_corpus():
    texts = ["apple, lemon", "apples, melon", None, "apple, mango"]
    assert terms(texts[0], 1) == ["apple"]
    found = keywords(pd.Series(texts, index=[9, 8, 7, 6]), 1)
    assert [[k.term for k in own] for own in found] == [["lemon"], ["melon"], [], ["mango"]]
    model = fitted("vectorizer", texts, analyzer=Analyzer(stemmer="english"))
    assert keywords(iter(texts), 1, model=model) == found


def test_a_list_of_one_text_is_a_lone_text():
    text = "Bees fly. Bees make honey. Wasps do not."
    assert keywords([text]) == [keywords(text)]


def test_traditional_and_mixed_text_need_no_argument():
    assert terms("我們喜歡機器學習。機器學習的歷史很長。", 1) == ["機器學習"]
    assert {"蜜蜂", "honey bees"} <= set(terms("蜜蜂就是 the honey bees。"))


def test_another_language_brings_its_own_analyzer():
    german = Analyzer(stop_words=["die", "der", "und", "mit"], stemmer="german")
    assert terms("Der Hund und die Katzen mit der Katze", analyzer=german) == ["Katzen", "Hund"]
    kept = Analyzer(stop_words="english", keep=["C++", "1984"])
    assert set(terms("C++ isn't in 1984 or 1985", analyzer=kept)) == {"C++", "1984"}


def test_whitespace_tokens_may_hold_anything():
    spaced = Analyzer(tokens="whitespace")
    assert set(terms("蜜\ud800 蜂\0x", max_words=1, analyzer=spaced)) == {"蜜\ud800", "蜂\0x"}


def test_a_function_cuts_words_on_the_callers_thread(set_threads):
    callers = set()

    def cut(text):
        callers.add(threading.get_ident())
        return [*re.findall(r"[a-z/]+", text), "absent"]

    set_threads(4)
    found = keywords(["  tcp/ip;   udp"] * 9000, analyzer=Analyzer(tokens=cut))
    assert [keyword.term for keyword in found[-1]] == ["tcp/ip", "udp"]
    assert callers == {threading.get_ident()}


@pytest.mark.parametrize("text", ["", None, " \n", "the of and", "的，了。", "?!…", "12 3.5"])
def test_a_text_with_no_content_has_no_keywords(text):
    assert keywords(text) == []
    assert keywords([text, text]) == [[], []]
    assert keywords(text, model=fitted("vectorizer", ["tea"])) == []
    assert keywords([text, text], model=fitted("index", [])) == [[], []]


def test_k_is_an_upper_bound():
    text = "Oak, elm, fir and yew trees."
    everything = keywords(text, 10**30)
    assert len(everything) == 6
    assert all(keywords(text, k) == everything[:k] for k in range(8))
    assert keywords([]) == []


def test_results_and_progress_do_not_depend_on_threads(set_threads):
    texts = [f"Batch w{i % 97} of red w{i % 13} valves. 蜜蜂养殖 w{i}." for i in range(4000)]
    set_threads(1)
    expected = keywords(texts)
    set_threads(4)
    calls = []
    assert keywords(texts, progress=lambda *call: calls.append(call)) == expected
    assert len(calls) > 2
    assert calls == sorted(calls)
    assert calls[-1] == (4000, 4000)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(keywords, texts[:400])) == list(map(keywords, texts[:400]))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"k": -1}, ValueError, "k must"),
        ({"max_words": 0}, ValueError, "max_words"),
        ({"max_words": 17}, ValueError, "max_words"),
        ({"model": ["a corpus"]}, TypeError, "Vectorizer or an Index"),
        ({"analyzer": "english"}, TypeError, "Analyzer"),
        ({"analyzer": Analyzer.chars(3)}, ValueError, "need words"),
        ({"text_or_texts": ["tea", 3]}, TypeError, "row 1"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        keywords(**{"text_or_texts": "tea", **arguments})


def test_an_unfitted_model_is_refused():
    with pytest.raises(tfidf_c.NotFittedError):
        keywords("tea", model=tfidf_c.Vectorizer())


def test_the_parts_of_a_web_address_are_not_keywords():
    text = "Plum [jam](https://www.example.org/food/list?id=5), http://example.org/rye bread"
    text += ", www.example.org/oat, jo.lee@example.org"
    for found in keywords(text), keywords([text, "tea"])[0]:
        assert {keyword.term for keyword in found} == {"Plum", "jam", "bread"}


def test_a_number_in_han_numerals_is_not_a_keyword():
    assert [keyword.term for keyword in keywords("一百，二〇一九，蜜蜂")] == ["蜜蜂"]


def test_half_of_a_negation_is_not_a_keyword():
    found = keywords("They won't, and we haven’t. Rovers won. A haven.", max_words=1)
    assert {keyword.term for keyword in found} == {"Rovers", "won", "haven"}
    assert keywords("They won't, and we haven’t.") == []


def test_a_model_of_word_pairs_leaves_the_words_their_weight():
    model = tfidf_c.Vectorizer(Analyzer(ngrams=(2, 2))).fit(["plum jam", "rye bread"])
    assert all(keyword.score > 0 for keyword in keywords("plum jam", model=model))


def test_keywords_are_plain_tuples_that_the_cycle_collector_need_not_visit():
    [found] = keywords(["Plum jam, rye bread"], 2)
    assert len(found) == 2 and not any(map(gc.is_tracked, found))
    assert {*pickle.loads(pickle.dumps(found))} == {tuple(keyword) for keyword in found}


def test_a_model_with_the_rules_of_the_first_release_reads_words_as_they_are_written():
    first_rules = Analyzer(letters="_", fold_variants=False, split_chars=False)
    model = tfidf_c.Vectorizer(first_rules).fit(["kılıç"] * 9 + ["elm"])
    assert terms("kılıç, elm", model=model) == ["elm", "kılıç"]
