"""The words that a prefix or a misspelt word reaches."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.unicode import run_script
from tfidf_c._native.query import PREFIX, Lexicon, expand, merge_terms
from tfidf_c._native.search import Scorer
from tfidf_c._native.strings import Strings
from tfidf_c._search.query.syntax import UnsupportedQuery
from tfidf_c._search.snapshot import Snapshot

LETTERS_FOR_EDITS = 5, 9  # how long a word must be for typos=True to allow one edit, and two


class Expansion(NamedTuple):
    """Terms that count as one."""

    name: str  # as it is typed
    word: str
    edits: int  # or PREFIX
    terms: bytes  # a list of keys
    key: bytes
    df: int
    corrects: bool  # whether it comes from typos=True


def lexicons(snapshot: Snapshot) -> list[Lexicon]:
    """Return the words of an index. With a stemmer, its own lists lack the kept spellings."""
    analyzer = snapshot.settings.analyzer
    if not (analyzer.stemmer and analyzer.keep):
        return snapshot.lexicons()
    kept = Strings.of(sorted(set(map(analyzer.fold, analyzer.keep))))
    return [*snapshot.lexicons(), Lexicon(kept, None)]


def has_words(analyzer: Analyzer) -> bool:
    return analyzer.tokens not in ("char", "shingle") and analyzer.ngrams[0] == 1


def expanded(
    snapshot: Snapshot, scorer: Scorer, word: str, edits: int, alone: bool, corrects: bool = False
) -> Expansion:
    """``alone`` says that it is the whole query, and that only its best few hits are wanted."""
    name = word + ("*" if edits == PREFIX else "~" if corrects else f"~{edits}")
    terms = expand(lexicons(snapshot), word, edits)
    if snapshot.settings.weighting.norm and (terms or not corrects):
        raise UnsupportedQuery(f"{name!r}: prefixes and typos need a weighting without a norm")
    return Expansion(name, word, edits, terms, *merge_terms(scorer, name, terms, alone), corrects)


def corrections(
    snapshot: Snapshot, scorer: Scorer, text: str, terms: Sequence[str], alone: bool
) -> dict[str, Expansion]:
    """Return the nearest words for those of a text's terms that the index lacks."""
    df = snapshot.df(Strings.of(terms)).tolist()
    lacking = {term for term, count in zip(terms, df, strict=True) if not count and " " not in term}
    analyzer, found = snapshot.settings.analyzer, {}
    lacking.difference_update(map(analyzer.fold, analyzer.keep))
    tried = set()
    for term, start, end in snapshot.pipeline.spans(text) if lacking else ():
        if (
            term not in lacking
            or term in found
            or (word := analyzer.fold(text[start:end])) in tried
        ):
            continue
        tried.add(word)
        if re.search(r"\d", word) or run_script(word[0]):
            continue
        for edits, letters in enumerate(LETTERS_FOR_EDITS, 1):
            if (
                len(word) >= letters
                and (near := expanded(snapshot, scorer, word, edits, alone, True)).df
            ):
                found[term] = near
                break
    return found


def last_word(text: str, analyzer: Analyzer) -> tuple[str, str]:
    """Return what comes before a text's last word, and that word, folded but not stemmed.

    The word is empty if there is none, or it is in a run whose characters are the terms.
    """
    if callable(analyzer.tokens) or (text.isascii() and text.isalpha()):
        return "", analyzer.fold(text)
    spans = _bare(analyzer).spans(text)
    word, start, end = spans[-1] if spans else ("", 0, 0)
    if analyzer.stemmer == "turkish" and word:  # whose words keep their dotless i
        word = analyzer.fold(text[start:end])
    in_run = word and run_script(word[0]) and analyzer.tokens == "word" and analyzer.cjk == "grams"
    return text[:start], "" if in_run else word


@lru_cache(maxsize=8)
def _bare(analyzer: Analyzer) -> Analyzer:
    return analyzer.replace(stemmer=None, stop_words=None, ngrams=(1, 1), identifiers=False)
