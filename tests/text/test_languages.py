"""Spellings that readers take for one word meet, and the options that say otherwise."""

import json
import pickle
import pickletools
import subprocess
import sys

import pytest

from tfidf_c import Analyzer, Index, Vectorizer, match, pairs, verify
from tfidf_c._analysis import analyzer_from_json, analyzer_to_json
from tfidf_c._analysis.stop_words import STOP_LISTS

FIRST_RULES = {"letters": "_", "fold_variants": False, "split_chars": False}


@pytest.mark.parametrize(
    ("analyzer", "document", "query"),
    [
        (Analyzer(), "Use _fresh_ yeast", "fresh"),
        (Analyzer(), "Set MAX_RETRY_COUNT", "retry"),
        (Analyzer(), "לֶחֶם טָרִי", "לחם"),
        (Analyzer(), "كتـــاب", "كتاب"),
        (Analyzer(), "كِتَاب", "کتاب"),
        (Analyzer(), "ایران", "إيران"),
        (Analyzer(), "۱۴۰۲", "١٤٠٢"),
        (Analyzer(), "١٤٠٢", "1402"),
        (Analyzer(), "IRMAK", "ırmak"),
        (Analyzer(stemmer="turkish"), "KIZLAR", "kız"),
        (Analyzer.language("turkish"), "KİTAPLARI", "kitap"),
        (Analyzer.language("turkish"), "LINUX", "linux"),
        (Analyzer.language("arabic"), "الأَطْفَال", "اطفال"),
        (Analyzer.language("chinese"), "數據庫", "数据库"),
        (Analyzer.language("chinese", cjk="words"), "数据库", "數據庫"),
        (Analyzer(stop_words=["new york"]), "York Minster tours", "york"),
        (Analyzer(identifiers=True), "call parseHTTPResponse", "http"),
    ],
)
def test_a_query_finds_its_document(analyzer, document, query):
    index = Index(analyzer)
    index.add([document, "something else"])
    assert [hit.id for hit in index.search(query, require_all=True)] == [0]


@pytest.mark.parametrize(
    ("query", "same", "other"),
    [
        ("AYDIN KILIÇ", "Aydın Kılıç", "Aylin Kaya"),
        ("اياد اسعد", "إياد أسعد", "زياد اسعد"),
        ("Berg_Noa", "Noa Berg", "Bergnoa"),
        ("Coca-Cola", "Coca Cola", "Cocacola"),
        ("I.B.M.", "IBM", "I B M"),
        ("O’Brien", "OBrien", "Brien"),
        ("PS-LX350H", "PSLX350H", "PS LX350H"),
        ("周曉嵐", "周晓岚", "周小岚"),
    ],
)
def test_names_that_read_alike_match_at_one(query, same, other):
    found = match([query], [other, same])
    assert (found.right.tolist(), found.score.tolist()) == ([1], [pytest.approx(1)])


def test_a_chinese_name_with_one_other_character_is_matched():
    assert match(["周晓岚"], ["陈志远", "周小岚"]).right.tolist() == [1]


def test_a_row_of_underscores_makes_no_pair():
    texts = [f"{text} {'_/ ' * 30}" for text in ("Selling my bike", "Cake recipe wanted")]
    assert not len(pairs(texts, 0.8))


@pytest.mark.parametrize(
    ("options", "text", "terms"),
    [
        ({"letters": "_-"}, "a_b x-ray, c+d", "a_b x-ray c d"),
        ({"fold_variants": False}, "KIZ kız كتـاب", "kiz kız كتـاب"),
        ({"lowercase": False}, "Kız", "Kız"),
        ({"stemmer": "turkish"}, "KIZLAR kızlar", "kiz kiz"),
        ({"simplify": True}, "臺灣", "台 台湾 湾"),
        ({"identifiers": True}, "parseHTTPResponse", "parsehttpresponse parse http response"),
        ({"identifiers": True}, "URLs utf8Decode LX350H", "urls utf8decode utf8 decode lx350h"),
        ({"identifiers": True}, "caféÉclair", "cafééclair café éclair"),
        ({"identifiers": True, "letters": "_"}, "_max_Size __", "_max_size max size __"),
        ({"stop_words": ["new york"]}, "New York is new to York", "is new to york"),
        ({"stop_words": ["a b", "b c"]}, "a b c b", "b"),
        ({"stop_words": ["new york"], "keep": ["York"]}, "new york", "new york"),
    ],
)
def test_each_rule_is_an_option(options, text, terms):
    assert Analyzer(**options)(text) == terms.split()


def test_character_grams_split_at_punctuation_and_into_pairs_unless_told_not_to():
    assert Analyzer.chars(4)("a-b c-1 牛奶 ไก่") == [
        " a ",
        " b ",
        " c1 ",
        "牛",
        "牛奶",
        "奶",
        " ไก่",
        "ไก่ ",
    ]
    assert Analyzer.chars(4).replace(**FIRST_RULES)("a_b 牛奶") == [" ab ", " 牛奶 "]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("a b, c d", ["a b c", "b c d"]),
        ("Two words", ["two words"]),
        ("蜜蜂", ["蜜蜂"]),
        ("蜜蜂，养殖GPU", ["蜜蜂养", "蜂养殖", "养殖 gpu"]),
        ("...", []),
    ],
)
def test_shingles_are_runs_of_words_or_characters(text, terms):
    assert Analyzer.shingles(3)(text) == terms


@pytest.mark.parametrize("language", STOP_LISTS)
def test_a_language_stops_its_function_words_in_either_case(language):
    analyzer = Analyzer.language(language, cjk="words")
    words = [word for word in STOP_LISTS[language] if language != "chinese" or len(word) == 1]
    text = " ".join(words)
    capitals = (text.replace("i", "İ") if language == "turkish" else text).upper()
    assert analyzer(f"{text} {capitals} 42") == ["42"]


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'english', 'chinese'.*'german'.*not 'klingon'"):
        Analyzer.language("klingon")


@pytest.mark.parametrize("text", ["½c#", "c#½", "⑴c#", "c#ㅠ", "㍿ㅠ", "éㅠ c#\u0345"])
def test_kept_spellings_verify_beside_characters_that_fold_into_several(text):
    assert verify([text, "c"], analyzer=Analyzer(keep=["c#", "1", "é", "株式会社"])).ok


@pytest.mark.parametrize(
    ("tokens", "stop_words", "text", "terms"),
    [
        ("word", ["new york"], "york a_b ı", ["a_b", "ı"]),
        ("word", ["german"], "german die", ["die"]),
        ("given", ["new york"], ["york", "new york"], ["york"]),
    ],
)
def test_options_of_format_1_keep_their_meaning(tokens, stop_words, text, terms):
    saved = {"tokens": tokens, "ngrams": [1, 1], "lowercase": True, "strip_accents": False}
    saved |= {"stop_words": stop_words, "stemmer": None, "cjk": "grams", "keep": []}
    analyzer = analyzer_from_json(saved)
    assert analyzer(text) == terms
    assert analyzer_from_json(json.loads(json.dumps(analyzer_to_json(analyzer)))) == analyzer


def test_a_pickle_names_only_the_public_path():
    analyzer = Analyzer.language("german", identifiers=True, letters="-")
    words = [word for _, word, _ in pickletools.genops(pickle.dumps(analyzer))]
    assert [word for word in words if "tfidf_c" in str(word)] == ["tfidf_c"]
    assert pickle.loads(pickle.dumps(analyzer)) == analyzer


def test_a_file_in_the_working_folder_has_no_say_in_chinese(tmp_path):
    for name in "t2s.json", "TSCharacters.txt":
        (tmp_path / name).write_text("{}")
    check = "assert Analyzer(simplify=True, cjk='words')('數據庫') == ['数据库']"
    program = f"import os; from tfidf_c import Analyzer; os.chdir({str(tmp_path)!r}); {check}"
    subprocess.run([sys.executable, "-X", "utf8", "-c", program], check=True)


WITHOUT_PYSTEMMER = """
import pickle, sys
sys.modules["Stemmer"] = None
import snowballstemmer
from tfidf_c import Analyzer, Vectorizer
from tfidf_c._analysis import stems
assert stems._library_behind(snowballstemmer.stemmer) is None
languages, text = pickle.load(sys.stdin.buffer)
analyzers = [Analyzer(tokens="whitespace", stemmer=language) for language in languages]
fitted = Vectorizer(Analyzer.language("english")).fit([text] * 300)
pickle.dump(([analyzer(text) for analyzer in analyzers], fitted), sys.stdout.buffer)
"""


def test_stemmers_in_python_give_what_those_in_c_give():
    languages = "english", "porter", "german", "russian", "turkish", "arabic", "greek", "hindi"
    text = f"cats s on'\ud800 naïvely {'x' * 99}ing Häuser книгами KIZLAR الكتاب λόγοι लड़कों " * 3
    program = [sys.executable, "-c", WITHOUT_PYSTEMMER]
    found, fitted = pickle.loads(
        subprocess.check_output(program, input=pickle.dumps((languages, text)))
    )
    assert found == [Analyzer(tokens="whitespace", stemmer=name)(text) for name in languages]
    assert found[1][:3] == ["cat", "s", "on'\ud800"]
    here = Vectorizer(Analyzer.language("english")).fit([text])
    assert list(fitted.get_feature_names_out()) == list(here.get_feature_names_out())
