"""Reads texts with the pipeline, keeping every word, and says what each may be in a keyword."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain, compress, count, islice
from operator import not_

import numpy as np

from tfidf_c._analysis import Analyzer, chinese
from tfidf_c._analysis.compiling import stems_of, stop_words_of
from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._base import checks
from tfidf_c._native.counter import Listing
from tfidf_c._native.extract import CONTENT, MODIFIER, NUMBER, STOP, WEAK, Passages
from tfidf_c._native.strings import Strings, Table, decode, encode

# Words that a search may need, so that the stop lists keep them, but that never name a subject.
_FILLERS = """
say says said saying tell tells told ask asked get gets got getting go goes went gone going
make makes made take takes took taken give gives gave given come comes came become becomes became
see seen seem seems know knew known think want wants uses used using shows showed shown found
include includes included including like one ones two three mr mrs ms dr et al etc
now still even ever never often always already almost rather quite well less least enough
something anything nothing everything someone anyone everyone
说 认为 表示 表明 显示 发现 提出 指出 给出 介绍 探讨 进行 具有 采用 使用 利用 得到
成为 包括 存在 出现 需要 开始 主要 不同 一定 目前 相关 有关 方面 本文 结果 结论
說 認為 顯示 發現 給出 介紹 探討 進行 採用 成為 出現 開始 相關 有關
結果 結論
"""
# No stop list can hold these without losing the verb "won" or the noun "haven".
_NEGATIONS = [
    f"{verb}{apostrophe}t"
    for verb in ("won", "Won", "haven", "Haven", "ain", "Ain", "shan", "mustn", "needn")
    for apostrophe in "'’"
]
# jieba's tags for adjectives; then for verbs, adverbs, numerals, pronouns, conjunctions,
# prepositions, words of place and time, and particles.
_MODIFIER_TAGS = "a", "b"
_WEAK_TAG = re.compile("v|ad|[dmrcpftu].*")
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]+")
_ADDRESS = re.compile(r"(?:https?|ftp)://[\w\-.~:/?#@!$&*+,;=%]+", re.ASCII)
_HIRAGANA = re.compile("[\u3041-\u309f]")  # Japanese writes its grammar in it

# What is remembered between calls: more spares time on varied text, and holds more memory.
_MOST_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 40


class Reader:
    """An analyzer in two halves: one finds every word, and one stops and stems each spelling."""

    def __init__(self, analyzer: Analyzer) -> None:
        if analyzer.tokens in ("char", "given"):
            raise ValueError(
                f"keywords and summaries need words and their places, which tokens="
                f'{analyzer.tokens!r} does not give: use "word", "whitespace" or a function'
            )
        self._cutter = analyzer.replace(ngrams=(1, 1), stop_words=None, stemmer=None, cjk="words")
        self._stop_words = set(stop_words_of(analyzer))
        self._kept = {" ".join(analyzer.fold(entry).split()) for entry in analyzer.keep}
        self._language = analyzer.stemmer
        self._remembered: dict[str, tuple[str, int]] = {}

    def read(self, texts: Sequence[str], breaks: Sequence[Sequence[int]]) -> Passages:
        """Read some texts, whose sentences start at ``breaks``."""
        tokens = self._tokens(list(map(self._blanked, texts)))
        spellings = tokens.terms.tolist()
        entries = list(map(self._remembered.get, spellings))
        if not all(entries):
            new = self._learn(compress(spellings, map(not_, entries)))
            entries = list(map(new.get, spellings, entries))
        stems, kinds = zip(*entries, strict=True) if entries else ((), ())
        firsts: dict[str, int] = {}
        terms = np.fromiter(map(firsts.setdefault, stems, count()), np.uint32, len(stems))
        return Passages(texts, breaks, tokens, bytes(kinds), terms, stems, spellings)

    def folds_like(self, other: Analyzer) -> bool:
        """Whether the other reads a spelling as it does the word that was written."""
        mine = self._cutter
        return (
            mine.tokens == other.tokens == "word"
            and mine.lowercase == other.lowercase
            and mine.strip_accents == other.strip_accents
        )

    def _blanked(self, text: str) -> str:
        """Blank out what would be cut into false words. All else keeps its place."""
        if "://" in text:
            text = _ADDRESS.sub(lambda address: " " * len(address[0]), text)
        if "t" in self._stop_words and ("n't" in text or "n’t" in text):
            for negation in _NEGATIONS:
                text = text.replace(negation, " " * len(negation))
        return text

    def _tokens(self, texts: Sequence[str]) -> Listing:
        if not callable(self._cutter.tokens):
            return self._cutter.pipeline.listing(texts, places=True)
        # Only ``spans`` finds a function's tokens in the text. Those not there cannot be shown.
        rows = [[span for span in self._cutter.spans(text) if span[1] < span[2]] for text in texts]
        table = Table()
        ids = table.add(Strings.of([span[0] for span in chain(*rows)])).view(np.uint32)
        places = np.array([span[1:] for span in chain(*rows)], np.uint32).reshape(-1, 2)
        return Listing(table.strings(), ids, places, np.array([0, *accumulate(map(len, rows))]))

    def _learn(self, spellings: Iterable[str]) -> dict[str, tuple[str, int]]:
        """Return each spelling's stem and kind."""
        new, han, others = {}, [], []
        for spelling in spellings:
            if spelling in self._kept:
                new[spelling] = spelling, CONTENT
            elif spelling in self._stop_words:
                new[spelling] = spelling, STOP
            elif spelling.isnumeric():  # in Han numerals too
                new[spelling] = spelling, NUMBER
            elif _HAN.fullmatch(spelling):
                han.append(spelling)
            else:
                others.append(spelling)
        if han:
            kinds = map(_kind_of_tag, chinese.parts_of_speech(han))
            new.update(zip(han, zip(han, kinds, strict=True), strict=True))
        stems: Iterable[str] = others
        if self._language and others:
            stems = map(decode, stems_of(self._language, list(map(encode, others))))
        for spelling, stem in zip(others, stems, strict=True):
            new[spelling] = stem, self._kind(spelling, stem)
        if len(self._remembered) + len(new) > _MOST_REMEMBERED:
            self._remembered = {}
        short = (item for item in new.items() if len(item[0]) <= _LONGEST_REMEMBERED)
        self._remembered.update(islice(short, _MOST_REMEMBERED))
        return new

    def _kind(self, spelling: str, stem: str) -> int:
        if not any(map(str.isalpha, spelling)):
            return NUMBER if any(map(str.isalnum, spelling)) else STOP
        if not spelling.isascii() and _HIRAGANA.search(spelling):
            return STOP
        # The stemmer knows an ending from a root: "used" and "quickly", not "speed" or "family".
        if self._language in ("english", "porter") and spelling.endswith(("ed", "ly")):
            return CONTENT if stem.endswith(("ed", "li", "ly")) else MODIFIER
        return CONTENT


@cache
def _kind_of_tag(tag: str) -> int:
    if tag in _MODIFIER_TAGS:
        return MODIFIER
    return WEAK if _WEAK_TAG.fullmatch(tag) else CONTENT


def reader_for(analyzer: Analyzer | None) -> Reader:
    if analyzer is None:
        return _default_reader()
    checks.instance("analyzer", analyzer, Analyzer)
    # A function may be unhashable, and the cache should not keep it alive.
    return Reader(analyzer) if callable(analyzer.tokens) else _cached_reader(analyzer)


_cached_reader = lru_cache(maxsize=4)(Reader)


def default_analyzer() -> Analyzer:
    stop_words = [*STOP_LISTS["english"], *STOP_LISTS["chinese"], *_FILLERS.split()]
    return Analyzer(stop_words=stop_words, stemmer="english")


@cache
def _default_reader() -> Reader:
    return Reader(default_analyzer())
