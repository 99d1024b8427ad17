"""Names, noun phrases, and keywords in each language with no argument."""

import re
import textwrap
from pathlib import Path

import pytest

from tfidf_c import Analyzer, keywords, summarize
from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._extract.detection import language_of


def terms(text, *args, **options):
    return [keyword.term for keyword in keywords(text, *args, **options)]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("The Bank of England raised rates. The Bank of England is worried.", "Bank of England"),
        ("Windows 11 is new. Windows 11 needs a chip.", "Windows 11"),
        ("A股大跌，A股投资者担心。", "A股"),
        ("She flew in a Boeing 737.", "Boeing 737"),
        ("He is at the University of Cape Town.", "University of Cape Town"),
        ("It is on the New York Stock Exchange.", "New York Stock Exchange"),
        ("We read The Lord of the Rings.", "Lord of the Rings"),
        ("It was John F. Kennedy.", "John F. Kennedy"),
        ("It is for Theresa May.", "Theresa May"),
        ("He is in the U.S. Army.", "U.S. Army"),
        ("The cost of living is up, and the cost of living hurts.", "cost of living"),
        ("Elle est à la Banque de France.", "Banque de France"),
        ("Le pouvoir d'achat est bas, et le pouvoir d'achat baisse.", "pouvoir d'achat"),
        ("Ella está en Los Ángeles.", "Los Ángeles"),
        ("Es ist Otto von Bismarck, und mit Otto von Bismarck auch.", "Otto von Bismarck"),
        ("他是亨利·易卜生。", "亨利·易卜生"),
        ("It has Vitamin A in it.", "Vitamin A"),
        ("It is by Johnson & Johnson.", "Johnson & Johnson"),
        ("It is in St. Louis.", "St. Louis"),
        ("She flew in a Boeing 737 MAX.", "Boeing 737 MAX"),
        ("It is the iPhone 15 Pro.", "iPhone 15 Pro"),
        ("It is on the Radio 4 show.", "Radio 4"),
        ("He has type 2 diabetes, and type 2 diabetes is common.", "type 2 diabetes"),
        ("It runs over TCP/IP.", "TCP/IP"),
        ("It is in max_retry_count.", "max_retry_count"),
    ],
)
def test_a_name_stays_whole(text, first):
    assert terms(text)[0] == first
    assert [keyword.term for keyword in keywords([text, "tea"], 1)[0]] == [first]


def test_a_piece_of_a_name_is_no_keyword_beside_it():
    text = "The Bank of England raised rates. The Bank of England is worried."
    assert not {"Bank", "England", "England raised"} & set(terms(text, 99))


def test_names_may_share_a_word_and_its_connector():
    names = {"Bank of Japan", "Bank of England", "Church of England"}
    assert set(terms("The Bank of Japan, the Bank of England, the Church of England", 3)) == names


@pytest.mark.parametrize("max_words", [1, 2])
def test_below_three_words_no_name_is_longer_than_asked(max_words):
    found = terms("The Bank of England has Windows 11.", max_words=max_words)
    assert max(len(term.split()) for term in found) == max_words


def test_a_number_that_counts_something_is_not_in_a_name():
    assert not re.search(r"\d", " ".join(terms("She told Reuters 20 people own Tesco 5%.", 99)))
    assert not re.search(r"\d", " ".join(terms("In Paris 20 people took Advil 200 mg.", 99)))


def test_a_model_and_its_larger_version_are_both_names():
    assert set(terms("The Pixel 8 is out, and so is the Pixel 8 Pro.")) == {
        "Pixel 8",
        "Pixel 8 Pro",
    }


@pytest.mark.parametrize(
    "text",
    [
        "The [kiln](docs/firing.md) and ![glaze](img/pot.png)",
        'The <b>kiln</b>&nbsp;and <a href="pots.html">glaze</a><br/>',
        "The kiln:\n\n```python\nimport clay\n\nclay.fire()\n```\n\nand the glaze",
        "The kiln¹ and the glaze²³ (Fig. 2)",
        r"The \emph{kiln} at $T_{max} = 2\alpha$ and the glaze \cite{potter} of x",
    ],
)
def test_markup_code_formulas_and_footnote_marks_are_no_keywords(text):
    assert set(terms(text, 99)) == {"kiln", "glaze"}


def test_what_only_looks_like_markup_is_read():
    assert set(terms("$5 for clay, or US$6 for km², as in List<Pot>")) >= {"clay", "km²", "Pot"}
    assert terms("```\nkiln\n```") == ["kiln"]


@pytest.mark.parametrize("newline", ["\n", "\r\n  "])
def test_a_word_that_is_hyphenated_at_the_end_of_a_line_is_whole(newline):
    text = "The chloro-\nphyll is a sea-\ngreen one, as is chlorophyll.".replace("\n", newline)
    assert set(terms(text, 99)) == {"chlorophyll", "sea-green"}


def test_capitals_make_an_acronym_of_a_stop_word_unless_they_shout():
    assert {"US", "WHO"} <= set(terms("The US and the WHO met in May. The US funds the WHO."))
    assert terms("Tell us who it is. You MUST NOT, and it is NOT so. WHO DID IT TO US?") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Farmers must rent the hives.", {"Farmers", "hives"}),
        ("Die Stadt baut eine neue Brücke.", {"Stadt", "neue Brücke", "Brücke"}),
        ("die stadt und die brücke", {"stadt", "brücke"}),
        ("В городе строится школа.", {"городе", "школа"}),
        ("Il faut qu'il boive l'eau.", {"eau"}),
        ("公司销售了1500台拖拉机，并且购买3000吨钢材。", {"公司", "拖拉机", "钢材"}),
        ("Wählen Sie die Farbe.", {"Farbe"}),
        ("他有50匹马和8份报纸。", {"马", "报纸"}),
        ("他们签订了合同。", {"合同"}),
        ("今天是春节，在唐朝也有。", {"春节", "唐朝"}),
        ("在2020台湾", {"台湾"}),
        ("他们买了200万部手机和3只猫。", {"手机", "猫"}),
        ("新しい図書館が開館しました。駐車場は無料です。", {"図書館", "駐車場", "無料"}),
    ],
)
def test_verbs_and_measure_words_are_left_out(text, expected):
    assert set(terms(text, 99)) == expected


def test_a_year_is_no_part_of_a_chinese_keyword():
    found = terms("他1990年出生，2008年入学，2012年毕业，2015年加入腾讯。", 99)
    assert "腾讯" in found[:3]
    assert not any(term.startswith("年") for term in found)


TEA = (Path(__file__).parents[2] / "examples/notes/绿茶.md").read_text("utf-8")


def test_chinese_keywords_are_noun_phrases_and_not_clauses():
    found = terms(TEA, 99)
    assert set(found[:4]) == {"茶叶", "绿茶", "水温", "茶汤"}
    assert max(map(len, found)) == 2
    assert "机器学习" in terms("机器学习是一个分支。")


@pytest.mark.parametrize("width", [9, 12, 20, 33])
@pytest.mark.parametrize("indent", ["", "  "])
def test_wrapping_inside_a_chinese_word_changes_nothing(width, indent):
    text = TEA.strip() + "蜜蜂养殖给农民带来了蜂蜜，蜜蜂养殖的历史很长。"
    wrapped = textwrap.indent(textwrap.fill(text, width), indent)
    assert keywords(wrapped) == keywords(text)
    assert keywords([wrapped, "茶叶"]) == keywords([text, "茶叶"])
    assert [it.score for it in summarize(wrapped)] == [it.score for it in summarize(text)]


NEWS = {
    "german": (
        "Die Stadt will eine Brücke bauen, weil die Brücken über den Rhein alt sind.",
        "Brücke",
    ),
    "french": ("Selon le maire, l'école est fermée et les écoles ne seront pas là.", "école"),
    "spanish": (
        "La sequía es grave, y por eso las sequías son un tema para los pueblos.",
        "sequía",
    ),
    "portuguese": ("A escola não está aberta, mas as escolas são do povo.", "escola"),
    "italian": ("La scuola è chiusa, ma le scuole della città sono per tutti.", "scuola"),
    "dutch": ("De fiets is niet van mij, maar de fietsen zijn er voor het dorp.", "fietsen"),
    "russian": ("Эта школа была у реки, но для школы это не так уж и много.", "школа"),
    "turkish": ("Bu kitaplar çok, ama kitapları ve kitaplardan bir şey için değil.", "kitaplar"),
    "arabic": ("هذه المدرسة في دمشق، وهي من المدرسة التي كانت هناك.", "المدرسة"),
    "hindi": ("यह किताब मेरी है और वह किताब भी घर में है।", "किताब"),
    "english": ("The war in Los Angeles is a war over water.", "war"),
}


@pytest.mark.parametrize("language", NEWS)
def test_a_text_is_read_in_its_own_language(language):
    text, first = NEWS[language]
    assert language_of(text) == language_of(f"{text} " * 300) == language
    found = terms(text, 99)
    assert found[0] == first
    assert found == terms(text, 99, language=language)
    edges = {word.lower() for term in found for word in (term.split()[0], term.split()[-1])}
    assert not edges & set(STOP_LISTS[language])
    assert summarize(text * 2) == summarize(text * 2, language=language)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("هُوَ فِي الْمَكْتَبَةِ الْوَطَنِيَّةِ مَعَ الطَّالِبِ", {"الْمَكْتَبَةِ الْوَطَنِيَّةِ", "الطَّالِبِ"}),
        ("זֶה הַסֵּפֶר שֶׁל הַמּוֹרָה", {"הַסֵּפֶר", "הַמּוֹרָה"}),
        ("این کتابخانه در تهران است", {"کتابخانه", "تهران"}),
    ],
)
def test_function_words_are_known_in_persian_and_through_vowel_marks(text, expected):
    assert set(terms(text, 2)) == expected
    assert all(any(term in whole for whole in expected) for term in terms(text, 99))


def test_each_of_many_texts_has_its_own_language():
    texts, firsts = zip(*[*NEWS.values()] * 2, strict=True)
    assert [own[0].term for own in keywords(texts, 1)] == list(firsts)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Los Angeles weather", "english"),
        ("Die Katze schläft", "german"),
        ("Команда для the list of all the files that it has", "english"),
        ("Это команда для the list of all files", "russian"),
        ("Кошки, собаки", "russian"),
        ("東京タワーの観光", "japanese"),
        ("《龙猫》（となりの）是吉卜力工作室制作的动画电影，讲述两姐妹在乡下的故事。", "english"),
    ],
)
def test_little_evidence_still_gives_the_likelier_language(text, language):
    assert language_of(text) == language


def test_a_language_can_be_named():
    assert terms("die casting", 1) == ["casting"]
    assert terms("die casting", 1, language="english") == ["die casting"]
    assert terms("図書館", language="japanese") == ["図書館"]
    for call in keywords, summarize:
        with pytest.raises(ValueError, match=r"language.*japanese.*german"):
            call("", language="klingon")


def test_no_thai_keyword_is_a_whole_sentence():
    sentences = ["ข้าวเป็นอาหารหลักของคนไทย", "ชาวนาปลูกข้าวในฤดูฝน", "ฝนตกหนักมาก", "แมวกินปลา"]
    found = terms(" ".join(sentences), 99)
    assert {"ข้าว", "อาหารหลัก", "คนไทย"} <= set(found)
    assert not set(found) & set(sentences)
    assert terms("เรียงลำดับรายการบรรณานุกรมของเอกสาร") == ["เอกสาร"]  # ำ folds to two characters


def test_keep_adds_to_the_language():
    text = "The cost of C++ is the cost of the tools."
    assert set(terms(text, keep=["C++"])) == {"cost", "tools", "C++"}
    assert set(terms("Die Kosten für C++ und das Werk", keep=iter(["c++"]))) == {
        "Kosten",
        "C++",
        "Werk",
    }
    assert set(
        terms("C# or C++", analyzer=Analyzer(stop_words=["or"], keep=["C#"]), keep=["C++"])
    ) == {"C#", "C++"}
    assert terms("地铁5号线", 1, keep=["5号线"]) == ["地铁5号线"]
    assert terms("取り扱いについて", keep=["取り扱い"]) == ["取り扱い"]
    with pytest.raises(TypeError, match="keep"):
        keywords(text, keep="C++")


def test_a_stop_phrase_leaves_its_words_alone():
    analyzer = Analyzer(stop_words=["new york", "in"])
    assert set(terms("York in New York, new", analyzer=analyzer)) == {"York", "new"}
