"""Reads texts with the pipeline, keeping every word, and says what each may be in a keyword."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import chain, count, filterfalse

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._base import checks, text_input
from tfidf_c._extract import languages, scripts, tokens
from tfidf_c._extract.detection import is_latin, language_of
from tfidf_c._extract.grammar import Grammar, Tags, stop_phrases
from tfidf_c._native.extract import TaggedTexts, Tokens

# No stop list can hold these without losing the verb "won" or the noun "haven".
_NEGATION = re.compile(r"(?:[Ww]on|[Hh]aven|[Aa]in|shan|mustn|needn)['’]t")
_ADDRESS = re.compile(r"(?:https?://|ftp://|www\.)[\w\-.~:/?#@!$&*+,;=%]+", re.ASCII)
_MAIL_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
# jieba does not see a number, so it would join its measure word to what follows: 部手机, 年入.
_MEASURE = re.compile(
    rf"([0-9０-９])([万亿千萬億多余餘]*(?:{'|'.join(languages.CHINESE_MEASURES)}))"
)

# The scripts that no dictionary cuts, so that a run of one is a word. Han is one only in Japanese.
_RUN_SCRIPTS = scripts.HIRAGANA, scripts.KATAKANA, scripts.HANGUL, scripts.SOUTHEAST_ASIAN
_SOUTHEAST_ASIAN = re.compile(f"[{scripts.SOUTHEAST_ASIAN}]+")
# A function word is no part of a syllable: no vowel is written before it, and none after it.
_THAI_FUNCTION_WORD = "(?<![เแโใไั])(?:{})(?![ะ-ฺๅ็-๎])".format(
    "|".join(sorted(languages.THAI_FUNCTION_WORDS, key=len, reverse=True))
)
_LONGEST_LONE_RUN = 6  # characters of Thai between spaces: more are a sentence, or may be

# Characters of spellings kept between calls: more spare time on varied text, and hold more memory.
_MOST_REMEMBERED = 500_000
_LEARNT_AT_ONCE = 20_000  # spellings, so that Ctrl-C is noticed


class Tagger:
    """An analyzer in two halves: one finds every word, and one stops and stems each spelling."""

    def __init__(self, analyzer: Analyzer, language: str) -> None:
        if analyzer.tokens in ("char", "shingle", "given"):
            raise ValueError(
                f"keywords and summaries need words and their places, which tokens="
                f'{analyzer.tokens!r} does not give: use "word", "whitespace" or a function'
            )
        self.analyzer = analyzer
        self.cuts_chinese = language != "japanese"
        self._cutter = analyzer.replace(
            ngrams=(1, 1),
            stop_words=None,
            cjk="words" if self.cuts_chinese else "grams",
            keep=[*analyzer.keep, *stop_phrases(analyzer)],  # as one token, a phrase can be stopped
            identifiers=False,
            # The Turkish stemmer stays for its casing, and ``with_stems`` leaves it nothing to do.
            stemmer="turkish" if analyzer.stemmer == "turkish" else None,
        )
        self._pipeline = self._cutter.pipeline.with_stems(list)
        self._grammar = Grammar(analyzer, language)
        self._blanks_negations = "don't" in analyzer.stop_list
        self._blanks_measures = self.cuts_chinese and not any(map(_MEASURE.search, analyzer.keep))
        run_scripts = _RUN_SCRIPTS if self.cuts_chinese else (*_RUN_SCRIPTS, scripts.HAN)
        self._run_script = re.compile("|".join(f"([{it}]+)" for it in run_scripts)).fullmatch
        self._has_run = re.compile(f"[{''.join(run_scripts)}]").search
        self._remembered, self._characters = Tags({}, {}), 0

    def read(
        self, texts: Sequence[str], breaks: Sequence[Sequence[int]], whole_words: bool = True
    ) -> TaggedTexts:
        """Read some texts, whose sentences start at ``breaks``.

        Without ``whole_words``, a script that no dictionary cuts gives its characters and pairs.
        """
        found = self.tokens(texts, whole_words)
        stems, grammar = self.tags(found.spellings)
        firsts: dict[str, int] = {}
        terms = list(map(firsts.setdefault, stems, count()))
        return TaggedTexts(texts, breaks, found, grammar, terms, stems, scripts.character_classes())

    def tokens(self, texts: Sequence[str], whole_words: bool = True) -> Tokens:
        if len(texts) == 1 and len(texts[0]) > tokens.PIECE and not callable(self.analyzer.tokens):
            return tokens.in_pieces(partial(self._tokens, whole_words=whole_words), texts[0])
        return self._tokens(texts, whole_words)

    def tags(self, spellings: list[str]) -> tuple[list[str], list[int]]:
        """Return each spelling's stem, and each one's kind with its traits."""
        grammar, stems = self._remembered
        new = list(filterfalse(grammar.__contains__, spellings))
        for start in range(0, len(new), _LEARNT_AT_ONCE):
            learnt = self._grammar.tags(new[start : start + _LEARNT_AT_ONCE])
            stems |= learnt.stems  # first, since another thread goes by the grammar
            grammar |= learnt.grammar
        self._characters += sum(map(len, new))
        if self._characters > _MOST_REMEMBERED:
            self._remembered, self._characters = Tags({}, {}), 0
        return list(map(stems.get, spellings, spellings)), list(map(grammar.__getitem__, spellings))

    def _tokens(self, texts: Sequence[str], whole_words: bool) -> Tokens:
        texts = list(map(self._blanked, texts))
        if callable(self._cutter.tokens):
            return tokens.of_function(self._cutter, texts)
        if not whole_words or self._cutter.tokens != "word" or all(map(str.isascii, texts)):
            return tokens.listed(self._pipeline, texts)
        if self._blanks_measures:
            texts = [it if it.isascii() else _MEASURE.sub(_number_alone, it) for it in texts]
        if not any(map(self._has_run, texts)):
            return tokens.listed(self._pipeline, texts)
        texts = [_SOUTHEAST_ASIAN.sub(self._thai_words, text) for text in texts]
        found = tokens.listed(self._cutter.pipeline_without_pairs.with_stems(list), texts)
        kept = set(map(self._cutter.fold, self._cutter.keep))
        runs = [it not in kept and self._run_script(it) for it in found.spellings]
        return tokens.with_runs_joined(
            found, np.array([it.lastindex if it else 0 for it in runs], np.uint8)
        )

    def _blanked(self, text: str) -> str:
        """Blank out what would be cut into false words. All else keeps its place."""
        if "://" in text or "www." in text:
            text = _ADDRESS.sub(_blank, text)
        if "@" in text:
            text = _MAIL_ADDRESS.sub(_blank, text)
        if self._blanks_negations and ("n't" in text or "n’t" in text):
            text = _NEGATION.sub(_blank, text)
        return text

    def _thai_words(self, run: re.Match[str]) -> str:
        """Leave only what function words set apart, for want of a dictionary."""
        if any(entry in run[0] for entry in self._cutter.keep):
            return run[0]
        words, stopped = re.subn(_THAI_FUNCTION_WORD, _blank, run[0])
        return words if stopped or len(words) <= _LONGEST_LONE_RUN else _blank(run)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _number_alone(measure: re.Match[str]) -> str:
    return measure[1].ljust(len(measure[0]))


def taggers(
    language: str | None, analyzer: Analyzer | None, keep: Iterable[str] = ()
) -> Callable[[str], Tagger]:
    """Check these arguments, and return the function from a text to its tagger."""
    if language is not None:
        checks.one_of("language", language, languages.LANGUAGES)
    kept = tuple(checks.strings("keep", keep))
    make: Callable[[str], Tagger] = partial(_cached_tagger, None, kept)
    if analyzer is not None:
        checks.instance("analyzer", analyzer, Analyzer)
        if analyzer.stemmer != "english" and analyzer.stemmer in languages.LANGUAGES:
            language = language or analyzer.stemmer
        # A function may be unhashable, and no cache should keep it alive after the call.
        make = cache(
            partial(_tagger if callable(analyzer.tokens) else _cached_tagger, analyzer, kept)
        )
    if language or analyzer or kept:
        tagger = make(language or "english")  # what is wrong is told even if there is no text
        if language:
            return lambda _: tagger
    return lambda text: make(language_of(text))


def by_tagger(
    texts: list[str], tagger_of: Callable[[str], Tagger]
) -> tuple[list[int], list[tuple[Tagger, list[str]]]]:
    """Return the texts in chunks that each have one tagger, after the rows that they come from."""
    rows: dict[Tagger, list[int]] = {}
    for row, text in enumerate(texts):
        rows.setdefault(tagger_of(text), []).append(row)
    chunks = [
        (tagger, chunk.rows)
        for tagger, own in rows.items()
        for chunk in text_input.chunks([texts[row] for row in own])
    ]
    return list(chain.from_iterable(rows.values())), chunks


def _tagger(analyzer: Analyzer | None, keep: tuple[str, ...], language: str) -> Tagger:
    analyzer = analyzer or default_analyzer(language)
    return Tagger(analyzer.replace(keep=[*analyzer.keep, *keep]), language)


_cached_tagger = lru_cache(maxsize=len(languages.LANGUAGES))(_tagger)


def default_analyzer(language: str | None = None) -> Analyzer:
    """Return a language's stemmer, stop words and fillers. Chinese mixes with every language."""
    language = checks.one_of("language", language or "english", languages.LANGUAGES)
    own = "english" if languages.LANGUAGES[language] is languages.ENGLISH else language
    stop_words = [*STOP_LISTS[own], *languages.LANGUAGES[own].fillers.split()]
    if language == "japanese":
        stop_words += languages.JAPANESE_FILLERS.split()
    else:
        stop_words += [*STOP_LISTS["chinese"], *languages.CHINESE.fillers.split()]
    # English is quoted everywhere, but many of its function words mean something else in French.
    stop_words += "the of and with".split() if is_latin(own) else STOP_LISTS["english"]
    return Analyzer(stop_words=stop_words, stemmer=own)
