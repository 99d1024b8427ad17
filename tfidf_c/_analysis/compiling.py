"""From an analyzer's settings to its pipeline."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import Stemmer

from tfidf_c._analysis import chinese, unicode
from tfidf_c._analysis.foldings import TokenFolding, WordFolding, alphabet
from tfidf_c._analysis.pipeline import Pipeline
from tfidf_c._native.text import PADDED_CHARACTER_GRAMS, WORD_GRAMS, Rules

if TYPE_CHECKING:
    from tfidf_c._analysis.analyzer import Analyzer

_SURROGATE = re.compile(rb"\xed[\xa0-\xbf]")


def folding_of(analyzer: Analyzer) -> WordFolding | TokenFolding:
    tokens, lowercase, accents = analyzer.tokens, analyzer.lowercase, analyzer.strip_accents
    if tokens in ("word", "char"):
        return WordFolding(lowercase, accents, tokens == "char", analyzer.cjk == "words")
    return TokenFolding(lowercase, accents, split=tokens == "whitespace")


def compile_analyzer(analyzer: Analyzer, run_pairs: bool = True) -> Pipeline:
    folding = keep_folding = folding_of(analyzer)
    keep = {folding.fold(entry) for entry in analyzer.keep}
    given = isinstance(folding, TokenFolding) and not folding.split
    if isinstance(folding, WordFolding):
        keep_folding = WordFolding(folding.lowercase, folding.strip_accents, keep_symbols=True)
    if not given:
        keep = {" ".join(entry.split()) for entry in keep}
    stop_words = stop_words_of(analyzer)
    rules = Rules(
        alphabet(folding),
        keep=keep,
        keep_alphabet=alphabet(keep_folding) if keep else None,
        segment=chinese.cut,
        stop_words=stop_words,
        stop_grams=any(unicode.run_script(word[0]) for word in stop_words),
        stem=partial(stems_of, analyzer.stemmer) if analyzer.stemmer else None,
        grams=PADDED_CHARACTER_GRAMS if analyzer.tokens == "char" else WORD_GRAMS,
        lengths=analyzer.ngrams,
        run_pairs=run_pairs,
    )
    return Pipeline(rules, given, analyzer.tokens if callable(analyzer.tokens) else None)


def stop_words_of(analyzer: Analyzer) -> list[str]:
    """Return the words that the stop list's entries would be in a text."""
    entries, folding = analyzer.stop_list, folding_of(analyzer)
    if not entries:
        return []
    given = isinstance(folding, TokenFolding) and not folding.split
    if isinstance(folding, WordFolding):
        folding = replace(folding, segment_han=False)
    words = Pipeline(Rules(alphabet(folding), whole_runs=True), given)
    return words.listing([entries] if given else entries).terms.tolist()


def stems_of(language: str, words: list[bytes]) -> list[bytes]:
    # A stemmer serves one thread, and needs no cache of its own: C asks about each word once.
    stemmer = Stemmer.Stemmer(language, 0)
    try:
        stems: list[bytes] = stemmer.stemWords(words)
    except UnicodeError:  # a word with a lone surrogate stays as it is
        stems = [b"" if _SURROGATE.search(word) else stemmer.stemWord(word) for word in words]
    return stems if all(stems) else [stem or word for stem, word in zip(stems, words, strict=True)]
