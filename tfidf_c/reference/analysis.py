"""Text to terms, a step at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import snowballstemmer

from tfidf_c._native.text import WEIGHTLESS
from tfidf_c.reference.characters import SCRIPTS, fold, with_marks
from tfidf_c.reference.words import Word, plain_words, takes_tokens, words_with_kept

if TYPE_CHECKING:
    from tfidf_c import Analyzer

__all__ = ["analyze", "analyze_all", "fold", "phrase", "positions"]

Term = tuple[str, int, bool]  # its spelling, its position, and whether it has weight


def analyze(text: Any, analyzer: Analyzer) -> list[str]:
    """Return a text's terms, in order."""
    return next(analyze_all([text], analyzer))


def analyze_all(texts: list[Any], analyzer: Analyzer) -> Iterator[list[str]]:
    """Yield each text's terms."""
    for terms in _terms_of_all(texts, analyzer):
        yield [term for term, _, has_weight in terms if has_weight]


def positions(text: Any, analyzer: Analyzer) -> list[tuple[str, int]]:
    """Return a text's terms with their positions, and among them those that have no weight."""
    terms = next(_terms_of_all([text], analyzer))
    return [(term if has_weight else WEIGHTLESS + term, at) for term, at, has_weight in terms]


def phrase(text: Any, analyzer: Analyzer) -> list[str]:
    """Return the shortest term at each position."""
    found: dict[int, list[str]] = {}
    for term, at in positions(text, analyzer):
        found.setdefault(at, []).append(term)
    return [min(terms, key=lambda t: len(t.removeprefix(WEIGHTLESS))) for terms in found.values()]


def _terms_of_all(texts: list[Any], analyzer: Analyzer) -> Iterator[list[Term]]:
    stop, phrases = _stop_words_and_phrases(analyzer)
    for text in texts:
        if callable(analyzer.tokens):
            text = list(analyzer.tokens(text)) if text else []
        words = words_with_kept(text, analyzer)
        if analyzer.tokens == "shingle":
            words = [part for word in words for part in _characters_if_run(word)]
        stopped = _in_phrases(words, phrases) | {
            number
            for number, (kind, word) in enumerate(words)
            if kind in ("word", "whole", "character") and word in stop
        }
        words = [
            (
                kind,
                _stem(word, analyzer) if kind in ("word", "whole") and n not in stopped else word,
            )
            for n, (kind, word) in enumerate(words)
        ]
        grams = _character_grams if analyzer.tokens == "char" else _word_grams
        yield list(grams(words, stopped, stop, analyzer))


def _stop_words_and_phrases(analyzer: Analyzer) -> tuple[set[str], list[list[str]]]:
    whole = analyzer.replace(cjk="grams", identifiers=False, stop_words=None)
    stop, phrases = set(), []
    for entry in analyzer.stop_list:
        words = [word for _, word in plain_words([entry] if takes_tokens(whole) else entry, whole)]
        if len(words) > 1 and len(entry.split()) > 1:
            phrases.append(words)
        else:
            stop.update(words)
    return stop, phrases


def _in_phrases(words: list[Word], phrases: list[list[str]]) -> set[int]:
    """Return the numbers of the words that are part of a phrase."""
    numbers = [number for number, (kind, _) in enumerate(words) if kind != "whole"]
    spelled = [None if kind == "kept" else word for kind, word in words if kind != "whole"]
    return {
        number
        for wanted in phrases
        for at in range(len(spelled))
        if spelled[at : at + len(wanted)] == wanted
        for number in numbers[at : at + len(wanted)]
    }


def _characters_if_run(word: Word) -> list[Word]:
    kind, text = word
    return [("character", letter) for letter in with_marks(text)] if kind in SCRIPTS else [word]


def _stem(word: str, analyzer: Analyzer) -> str:
    if analyzer.stemmer is None:
        return word
    if not re.search("[\ud800-\udfff]", word):
        word = snowballstemmer.stemmer(analyzer.stemmer).stemWord(word) or word
    dotted = analyzer.stemmer == "turkish" and analyzer.lowercase and analyzer.fold_variants
    return word.replace("ı", "i") if dotted else word


def _run_grams(run: str, start: int, stopped: bool, stop: set[str]) -> Iterator[Term]:
    letters = with_marks(run)
    for at, letter in enumerate(letters):
        yield letter, start + at, not stopped and letter not in stop
        pair = "".join(letters[at : at + 2])
        if pair != letter and not stopped and pair not in stop:
            yield pair, start + at, True


def _word_grams(
    words: list[Word], stopped: set[int], stop: set[str], analyzer: Analyzer
) -> Iterator[Term]:
    shortest, longest = analyzer.ngrams
    widths = (len(with_marks(w)) if kind in SCRIPTS else kind != "whole" for kind, w in words)
    starts = list(accumulate(widths, initial=0))
    chain = [word for n, word in enumerate(words) if n not in stopped and word[0] != "whole"]
    fewest = min(shortest, len(chain)) if analyzer.tokens == "shingle" else shortest
    first = 0  # in the chain
    for number, (kind, word) in enumerate(words):
        at, counts = starts[number], number not in stopped
        if kind == "whole":
            yield from [(word, at, True)] * counts
            continue
        if kind in SCRIPTS:
            yield from _run_grams(word, at, not counts, stop)
        elif not counts or shortest > 1:
            yield word, at, False
        for n in range(fewest, longest + 1) if counts else ():
            gram = chain[first : first + n]
            if len(gram) == n and not any(kind in SCRIPTS for kind, _ in gram):
                yield _joined(gram), at, True
        first += counts


def _joined(words: list[Word]) -> str:
    text, last = "", None
    for kind, word in words:
        text += word if last is None or last == kind == "character" else " " + word
        last = kind
    return text


def _character_grams(
    words: list[Word], stopped: set[int], stop: set[str], analyzer: Analyzer
) -> Iterator[Term]:
    """These have no positions."""
    shortest, longest = analyzer.ngrams
    for kind, word in (word for number, word in enumerate(words) if number not in stopped):
        padded = f" {word} "
        if kind == "kept":
            yield word, 0, True
        elif kind in SCRIPTS and analyzer.split_chars:
            yield from _run_grams(word, 0, False, stop)
        elif len(padded) < shortest:
            yield padded, 0, True
        else:
            for n in range(shortest, longest + 1):
                yield from ((padded[at : at + n], 0, True) for at in range(len(padded) - n + 1))
