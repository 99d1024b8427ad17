"""The words that a prefix or a misspelt word reaches."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from tfidf_c._analysis import Analyzer
from tfidf_c._analysis.unicode import run_script
from tfidf_c._native.query import KEY_END, PREFIX, Lexicon, expand, merge_terms
from tfidf_c._native.search import Scorer
from tfidf_c._native.strings import Strings
from tfidf_c._native.text import WEIGHTLESS
from tfidf_c._search.query.syntax import UnsupportedQuery
from tfidf_c._search.snapshot import Snapshot

LETTERS_FOR_EDITS = 5, 9  # how long a word must be for typos=True to allow one edit, and two
MOST_STOPPABLE = 10  # each doubles the ways to look for a phrase in any order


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
    analyzer = snapshot.settings.analyzer
    if edits == PREFIX and analyzer.stemmer == "turkish" and analyzer.fold_variants:
        terms = _with_either_i(lexicons(snapshot), word)
    else:
        terms = expand(lexicons(snapshot), word, edits)
    if snapshot.settings.weighting.norm and (terms or not corrects):
        raise UnsupportedQuery(f"{name!r}: prefixes and typos need a weighting without a norm")
    return Expansion(name, word, edits, terms, *merge_terms(scorer, name, terms, alone), corrects)


def _with_either_i(words: list[Lexicon], prefix: str) -> bytes:
    """Turkish words keep their dotless i for the stemmer, though as terms it meets the dotted."""
    first, *pieces = prefix.replace("ı", "i").split("i")
    starts = [first]
    for piece in pieces:
        longer = (start + letter + piece for start in starts for letter in "iı")
        starts = [start for start in longer if expand(words, start, PREFIX)]
    terms = {term for start in starts for term in expand(words, start, PREFIX).split(KEY_END)[:-1]}
    return b"".join(term + KEY_END for term in sorted(terms))


def corrections(
    snapshot: Snapshot, scorer: Scorer, text: str, lacking: set[str], alone: bool
) -> dict[str, Expansion]:
    """Return the nearest words for some of a text's terms, which the index lacks."""
    lacking = {term for term in lacking if " " not in term}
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


def stopped_variants(
    snapshot: Snapshot, text: str, terms: list[str], in_order: bool
) -> list[list[str]]:
    """Return the other terms that a phrase may have in a document, because of stop phrases."""
    analyzer = snapshot.settings.analyzer
    if (
        not (terms and analyzer.stop_words)
        or callable(analyzer.tokens)
        or not _stop_phrases(analyzer)
    ):
        return []
    words, stops = _bare(analyzer).pipeline.phrase(text), _stop_phrases(analyzer)
    if len(words) != len(terms):  # an identifier was split
        return []
    if in_order:
        return _stopped_edges(words, terms, stops)
    stoppable = set(chain.from_iterable(stops))
    slots = [
        sorted({*snapshot.pipeline.phrase(word), WEIGHTLESS + word})
        if word in stoppable
        else [term]
        for word, term in zip(words, terms, strict=True)
    ]
    if sum(len(slot) > 1 for slot in slots) > MOST_STOPPABLE:
        raise ValueError(f"a phrase with ~ has at most {MOST_STOPPABLE} words of stop phrases")
    return [list(each) for each in product(*slots) if list(each) != terms]


def _stopped_edges(words: list[str], terms: list[str], stops: list[list[str]]) -> list[list[str]]:
    """Return a phrase's terms as they stand where a stop phrase overlaps its start or its end."""
    cuts = [(stop[:at], stop[at:]) for stop in stops for at in range(1, len(stop))]
    heads = {min(len(end), len(words)) for _, end in cuts if end[: len(words)] == words[: len(end)]}
    tails = {len(start) for start, _ in cuts if words[-len(start) :] == start}
    return [
        [
            term if head <= at < len(terms) - tail else WEIGHTLESS + words[at]
            for at, term in enumerate(terms)
        ]
        for head in sorted({0, *heads})
        for tail in sorted({0, *tails})
    ][1:]


@lru_cache(maxsize=8)
def _stop_phrases(analyzer: Analyzer) -> list[list[str]]:
    return [_bare(analyzer).pipeline.phrase(entry) for entry in analyzer.stop_list if " " in entry]


@lru_cache(maxsize=8)
def _bare(analyzer: Analyzer) -> Analyzer:
    return analyzer.replace(stemmer=None, stop_words=None, ngrams=(1, 1), identifiers=False)
