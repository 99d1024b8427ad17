"""Reads texts with the pipeline, keeping every word, and says what each may be in a keyword."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from itertools import count, filterfalse

import numpy as np

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.stop_words import STOP_LISTS
from tfidf_c._base import checks
from tfidf_c._extract import blanking, languages, scripts, tokens
from tfidf_c._extract.detection import is_latin, language_of
from tfidf_c._extract.grammar import Grammar, Tags, stop_phrases
from tfidf_c._native.extract import PlacedTokens, TaggedTexts

# The scripts that no dictionary cuts, so that a run of one is a word. Han is one only in Japanese.
_RUN_SCRIPTS = scripts.HIRAGANA, scripts.KATAKANA, scripts.HANGUL, scripts.SOUTHEAST_ASIAN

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
        keeps_measure = any(map(blanking.MEASURE.search, analyzer.keep))
        self._blanks_measures = self.cuts_chinese and not keeps_measure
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

    def tokens(self, texts: Sequence[str], whole_words: bool = True) -> PlacedTokens:
        texts = list(map(blanking.without_code, texts))  # while each is whole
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

    def _tokens(self, texts: Sequence[str], whole_words: bool) -> PlacedTokens:
        texts = [blanking.without_markup(text, self._blanks_negations) for text in texts]
        if callable(self._cutter.tokens):
            return tokens.of_function(self._cutter, texts)
        if not whole_words or self._cutter.tokens != "word" or all(map(str.isascii, texts)):
            return tokens.listed(self._pipeline, texts)
        if self._blanks_measures:
            texts = list(map(blanking.without_measures, texts))
        if not any(map(self._has_run, texts)):
            return tokens.listed(self._pipeline, texts)
        texts = [blanking.thai_words(text, self._cutter.keep) for text in texts]
        found = tokens.listed(self._cutter.pipeline_without_pairs.with_stems(list), texts)
        kept = set(map(self._cutter.fold, self._cutter.keep))
        runs = [it not in kept and self._run_script(it) for it in found.spellings]
        return tokens.with_runs_joined(
            found, np.array([it.lastindex if it else 0 for it in runs], np.uint8)
        )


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


def _tagger(analyzer: Analyzer | None, keep: tuple[str, ...], language: str) -> Tagger:
    analyzer = analyzer or default_analyzer(language)
    return Tagger(analyzer.replace(keep=[*analyzer.keep, *keep]), language)


_cached_tagger = lru_cache(maxsize=len(languages.LANGUAGES))(_tagger)


def default_analyzer(language: str | None = None) -> Analyzer:
    """Return a language's stemmer, stop words and fillers. Chinese mixes with every language."""
    language = checks.one_of("language", language or "english", languages.LANGUAGES)
    own = "english" if languages.LANGUAGES[language] is languages.ENGLISH else language
    stop_words = [*languages.FUNCTION_WORDS[own], *languages.LANGUAGES[own].fillers.split()]
    if language == "japanese":
        stop_words += languages.JAPANESE_FILLERS.split()
    else:
        stop_words += [*STOP_LISTS["chinese"], *languages.CHINESE.fillers.split()]
    # English is quoted everywhere, but many of its function words mean something else in French.
    stop_words += "the of and with".split() if is_latin(own) else STOP_LISTS["english"]
    return Analyzer(stop_words=stop_words, stemmer=own if own in STOP_LISTS else "english")
