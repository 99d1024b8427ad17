"""Hypothesis inputs: texts that mix scripts, marks and odd characters, and every option."""

import unicodedata

from hypothesis import strategies as st

from tfidf_c import BM25, Analyzer, TfIdf
from tfidf_c._weighting import DEFAULT_DELTA, IDF_NAMES, NORMS, TF_NAMES

PIECES = [
    *"a b I the The cats running RUN don't x_1 42 C++ c# New York of I.B.M. , - + . _".split(),
    *[" ", " ", " ", " ", "  ", "\n", "\t", "\0", "\x1c", "\xa0", "\u3000", "\u200b"],
    *"é e\u0301 É ß İ I\u0307 ı ł Ø ǅ ǰ ﬁ ™ ½ ² ⑴ ŀ ＧＰＵ ＋ ﷺ Å ẛ ¨".split(),
    *"\u0301 \u0323 \u0307 \u0306 \u0316 \u0345 \u0344 \u00ad \u200d \ufe0f".split(),
    *"Σ ΟΔΟΣ ς ᾳ ά и й Й ё Москва достопримечательность".split(),
    *"किताब न \u093c \u094d क़ ा ে া ো ெ ா".split(),
    *"小猫 牛奶 的 我们 林俊杰 臺灣 𠮷 々 。 か \u3099 カー ｶ ﾞ ㈱ 한국 ᄒ ᅡ ᆫ ㄱ".split(),
    *"น้ำ ก ุ ่ ๑ ລາວ ខ្មែរ မြန် مَرحبا 😀 \ud800".split(),
    *"HTTP Ok URLs s ' ’ 、 ٣ ३ ㍿ ㅠ \U0010ffff".split(),
    *"ا أ \u0654 و ی ـ \u064e \ufe71 ל \u05b6 שׁ".split(),
]
KEPT = "C++", "c#", "New York", "林俊杰", "俊", "é", "the cats", "2", "株式会社"
STOP_WORDS = "É", "牛奶", "的", "don't", "a b", "b a the", "new york", "小猫 牛奶", "I.B.M. 42"

# Around the lengths of a hash key, a vector and a block.
long_words = st.builds(
    str.__mul__,
    st.sampled_from("aZя"),
    st.sampled_from([6, 7, 8, 12, 13, 16, 17, 25, 31, 32, 33, 63, 64, 65]),
)
pieces = st.sampled_from(PIECES)
texts = st.lists(st.one_of(pieces, pieces, pieces, long_words), max_size=25).map("".join)
any_texts = st.one_of(texts, texts, st.text(st.characters(exclude_categories=["Cn", "Co"])))


def in_one_page(draw, page, length):
    """Text from 128 neighbouring code points and some ASCII, which is folded by the block."""
    characters = [*map(chr, range(128 * page, 128 * page + 128))]
    plain = [c for c in characters if c.isalpha() and c == c.casefold()] or ["a"]
    marks = [c for c in characters if unicodedata.category(c)[0] == "M"] or plain
    composed = [unicodedata.normalize("NFD", c) for c in characters]
    kinds = draw.choices([plain, marks, " ,aZ", characters, composed], [20, 5, 6, 1, 1], k=length)
    return "".join(map(draw.choice, kinds))


few_words = st.sampled_from("oak elm fir ash yew 猫 牛奶 é the".split())
sentences = st.lists(few_words, max_size=8).map(" ".join)
corpora = st.lists(sentences, min_size=1, max_size=8)

ngram_ranges = st.sampled_from([(1, 1), (1, 1), (1, 2), (2, 2), (3, 3), (2, 4), (5, 6)])


def analyzers(tokens=("word", "word", "char", "shingle", "whitespace", str.split), keep=True):
    stop_words = [None, None, "english", "chinese", STOP_WORDS]
    return st.builds(
        Analyzer,
        tokens=st.sampled_from(tokens),
        ngrams=ngram_ranges,
        lowercase=st.booleans(),
        strip_accents=st.booleans(),
        stop_words=st.sampled_from(stop_words),
        stemmer=st.sampled_from([None, None, "english", "russian", "turkish"]),
        cjk=st.sampled_from(["grams", "grams", "words"]),
        keep=st.sampled_from([(), KEPT] if keep else [()]),
        letters=st.sampled_from(["", "", "_", "-+.'"]),
        fold_variants=st.booleans(),
        simplify=st.booleans(),
        identifiers=st.booleans(),
        split_chars=st.booleans(),
    )


norms = st.sampled_from(NORMS)
weightings = st.one_of(
    st.builds(
        TfIdf,
        tf=st.sampled_from(TF_NAMES),
        idf=st.sampled_from(IDF_NAMES),
        norm=norms,
        log_base=st.sampled_from([2, 10, 2.718281828459045]),
    ),
    st.builds(
        BM25,
        k1=st.sampled_from([0, 1.2, 5]),
        b=st.sampled_from([0, 0.75, 1]),
        variant=st.sampled_from(list(DEFAULT_DELTA)),
        norm=norms,
    ),
    st.builds(BM25, variant=st.sampled_from(["bm25l", "bm25plus"]), delta=st.floats(0, 3)),
)
